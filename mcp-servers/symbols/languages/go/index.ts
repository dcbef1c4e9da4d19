import { posix } from "node:path";
import type { SgNode } from "@ast-grep/napi";
import { isWithin } from "../../../../util/index.js";
import { manifestsAbove, packageFolders } from "../../resolve/manifests.js";
import { outside } from "../../resolve/meaning.js";
import type { Workspace } from "../../resolve/workspace.js";
import { anyLetters } from "../../source/letters.js";
import type { Parameter } from "../../source/parameters.js";
import type { Load, SourceFile } from "../../source/source-file.js";
import { never } from "../facts/calls.js";
import { type CheckFacts, statementOf } from "../facts/checks.js";
import type { Facts } from "../facts/index.js";
import { vendorFolder } from "../facts/libraries.js";
import { implicitInterfaces } from "./interfaces.js";
import { fetchedModules, goReplacements, goRequirements } from "./libraries.js";
import { isCalledOnType } from "./method-expressions.js";

/** Embedded structs and interfaces lend their members as parents do. */
const embedded = (node: SgNode): SgNode[] =>
  (node.field("type")?.namedChildren() ?? [])
    .flatMap((child) => (child.is("field_declaration_list") ? child.namedChildren() : [child]))
    .flatMap((member) => {
      if (member.is("type_elem")) return [member];
      return member.is("field_declaration") && !member.field("name") ? member.fieldChildren("type") : [];
    });

const standardLibrary =
  /^(archive|bufio|bytes|cmp|compress|container|context|crypto|database|embed|encoding|errors|flag|fmt|hash|html|image|io|iter|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|testing|text|time|unicode|unsafe)(\/|$)/;

const checks: CheckFacts = {
  rulePacks: ["go"],
  aliases: ["golang"],
  spacingMatters: false,
  syntaxFaults: ["bracket"],
  // Outside the standard library, a package's name need not be the end of its path.
  imports: {
    usedInFile: (imported, source) =>
      !standardLibrary.test(imported.module) && !/^\w/.test(statementOf(imported, source)),
    refusesRepeats: true,
    whenRemoved: {
      usedBefore: /\./,
      maySupply: (_, base, head) =>
        head.imports.some(
          (item) => /^[^/]*\./.test(item.module) && !base.hasImport(item) && !head.code.includes(`${item.local}.`),
        ),
    },
  },
  locals: {
    short_var_declaration: (node) => node.field("left")?.namedChildren() ?? [],
    var_spec: (node) => node.fieldChildren("name"),
  },
  isPrivate: undefined,
  refusesUnused: {
    import: "Go does not compile a file with an unused import.",
    variable: "Go does not compile a function with an unused variable.",
  },
  naming: { functions: "camelCase", hasStyle: ({ kind }) => kind === "function" },
  docsOpenWithName: true,
  routes: [
    { pattern: /(?<!client|request|req|http|header|\(\))\.(?:VERB|Any|Handle|HandleFunc)\(\s*(?=.\/)PATH\s*,/ },
    { pattern: /\.Handle(?:Func)?\(\s*"VERB (?<name>\/[^"\s]*)"/ },
    { pattern: /\.(?:Group|Route|Mount|PathPrefix)\(\s*PATH/, open: true },
  ],
  wireName: /\bjson:"(?<name>\w[\w-]*)/g,
};

const modules = packageFolders("go.mod", (text) => /^module\s+"?([^\s"]+)/m.exec(text)?.[1]);

async function folderOf(workspace: Workspace, specifier: string): Promise<string | undefined> {
  const found = [...(await modules(workspace))]
    .filter(([name]) => isWithin(specifier, name))
    .sort(([a], [b]) => b.length - a.length)[0];
  return found && posix.join(found[1], specifier.slice(found[0].length));
}

/** A module that is required, and not replaced by a folder, is fetched, even if its name is the repository's. */
async function places(workspace: Workspace, _: SourceFile, load: Load, from: string): Promise<string[]> {
  const folder = await folderOf(workspace, load.name);
  if (!folder) return [];
  const [text = ""] = await manifestsAbove(workspace, from, "go.mod");
  const local = goReplacements(text).filter(({ target }) => target.startsWith("."));
  const isFetched = goRequirements(text).some(
    ({ name }) => isWithin(load.name, name) && !local.some((one) => one.name === name),
  );
  return isFetched ? [] : [folder];
}

/** `a, b int` gives both the type; in `int, error` the words are types, not names. */
function shareTypes(parameters: Parameter[]): void {
  const named = parameters.some(({ name, type }) => name && type);
  let shared = "";
  for (const parameter of parameters.toReversed()) {
    if (named) parameter.type ||= shared;
    else Object.assign(parameter, { type: parameter.type || parameter.name, name: "" });
    shared = parameter.type;
  }
}

const generateLine = /^\/\/go:generate .*/gm;

export const go: Facts = {
  grammar: "@ast-grep/lang-go",
  extensions: ["go"],
  family: "go",
  functionKeyword: "func",
  declarations: {
    function_declaration: { kind: "function", type: "result" },
    method_declaration: { kind: "function", type: "result", owner: "receiver/*/type", receiver: "receiver" },
    method_elem: { kind: "function", type: "result" },
    func_literal: { kind: "function" },
    type_spec: { kind: "type", bases: embedded, body: "struct_type/*|interface_type/{" },
    type_alias: { kind: "type", bases: "type" },
    field_declaration: { kind: "field" },
    const_spec: { kind: "constant", value: "value/*" },
    var_spec: { kind: "variable", value: "value/*" },
    short_var_declaration: { kind: "variable", name: "left/*", value: "right/*" },
    range_clause: { kind: "variable", name: "left/*", each: "right" },
    type_switch_statement: { kind: "variable", name: "alias/*", value: () => [], binds: true },
  },
  comments: ["comment"],
  literals: ["interpreted_string_literal", "raw_string_literal", "rune_literal"],
  imports: {
    import_spec: (text) => {
      const [, alias, module = ""] = /^(\S+)?\s*["`](.*)["`]$/.exec(text) ?? [];
      const local = alias === "." ? "*" : (alias ?? module.replace(/[/.]v\d+$/, "").replace(/.*[/-]/, ""));
      return [{ local, module }];
    },
  },
  loads: { pattern: anyLetters(/^(?:import)?[ \t]*(?:[\w.]+ )?"([^"\n]+)"(?=[ \t]*(?:\/\/.*)?$)/gm), places },
  generates: {
    inModule: generateLine,
    inType: generateLine,
    uncommitted: /^[^#!].*(\*.*|gen\w*|pb)\.go$/m,
  },
  modules: "folder",
  separators: ["."],
  parameterOrder: "name type",
  self: [],
  parent: [],
  builtins: `_ any append bool byte cap clear close comparable complex complex64 complex128 copy delete error float32
    float64 imag int int8 int16 int32 int64 len make max min new panic print println real recover rune
    string uint uint8 uint16 uint32 uint64 uintptr`,
  openTypes: true,
  argumentTypes: { enforced: true, nominal: true, exact: anyLetters(/^\w+\s+struct\b/) },
  manifests: /^go\.mod$/,
  libraries: [vendorFolder, fetchedModules],
  async locate(workspace, _, specifier) {
    const folder = await folderOf(workspace, specifier);
    return folder ? { is: "namespace", name: folder } : outside;
  },
  staysInFolder: ({ name, file }) => !/^\p{Lu}/u.test(name) || file.path.endsWith("_test.go"),
  implicitMembers: undefined,
  isInterface: ({ syntax, header }) => syntax === "type_spec" && /\binterface\s*$/.test(header),
  implicitInterfaces,
  marksOverrides: false,
  overrideTakes: "same",
  objectParameter: { isCalledOnType },
  amendParameters: shareTypes,
  hidesParameters: never,
  // The results of one call can fill several parameters.
  hidesArguments: (text, call) => call.arguments.length === 1 && text.endsWith(")"),
  squareTypeArguments: true,
  seesAllCallees: ({ file }) => !file.importsAs("*").length,
  checks,
};
