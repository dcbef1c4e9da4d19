import { posix } from "node:path";
import { memoize } from "../../../util/index.js";
import { perWorkspace } from "../resolve/manifests.js";
import type { Workspace } from "../resolve/workspace.js";
import { type Declaration, simpleTypeName } from "../source/declarations.js";
import { anyLetters } from "../source/letters.js";
import { capturesOf } from "../source/words.js";
import { never, startsWithThis } from "./facts/calls.js";
import { type CheckFacts, isMarkedPrivate, ofKind } from "./facts/checks.js";
import type { Facts } from "./facts/index.js";
import { importOfPath } from "./facts/modules.js";
import type { Shape } from "./facts/syntax.js";
import { saysInterface } from "./facts/types.js";

const manifests = /\.(csproj|props)$/;

const type: Shape = { kind: "type", bases: "base_list/*", parameters: "parameter_list" };
const method: Shape = { kind: "function", type: "returns|type" };

const checks: CheckFacts = {
  rulePacks: ["csharp"],
  aliases: ["c#"],
  spacingMatters: false,
  syntaxFaults: ["bracket"],
  imports: undefined,
  locals: {
    variable_declarator(node) {
      const [statement] = ofKind(node.parent()?.parent(), "local_declaration_statement");
      return statement && !/^(using|await)/.test(statement.text()) ? ofKind(node.field("name"), "identifier") : [];
    },
  },
  isPrivate: isMarkedPrivate,
  naming: { functions: "camelCase", byVisibility: true },
  catchClause: "catch_clause",
  routes: [{ pattern: /(?:\[Http|\.Map)VERB\(\s*PATH/ }, { pattern: /(?:\[Route|\.MapGroup)\(\s*PATH/, open: true }],
  wireName: /\[JsonProperty(?:Name)?\("(?<name>\w[\w-]*)/g,
};

/** The namespaces that a project imports for all the files in a folder. */
const globalUsings = perWorkspace((workspace) => {
  const inFolder: (folder: string) => Promise<string[]> = memoize(async (folder) => {
    const settings = (await workspace.filesIn(folder)).filter(
      (path) => manifests.test(path) || /(Usings|Imports)\.cs$/.test(path),
    );
    const text = (await Promise.all(settings.map((path) => workspace.text(path)))).join("\n");
    const own = capturesOf(text, anyLetters(/(?:global using |<Using Include=")([\w.]+)[;"]/g));
    return folder === "." ? own : [...own, ...(await inFolder(posix.dirname(folder)))];
  });
  return inFolder;
});

/** The parts of `Cart` are in files such as `Cart.Totals.cs` beside it. */
async function otherParts(workspace: Workspace, { prefix, file, name, qualifiedName }: Declaration) {
  if (!/\bpartial\b/.test(prefix)) return [];
  const isPart = new RegExp(`^${qualifiedName.replace(/\..*/, "")}[._]`);
  const beside = await workspace.filesIn(posix.dirname(file.path));
  return workspace.declaredIn(
    beside.filter((path) => isPart.test(posix.basename(path))),
    name,
  );
}

export const csharp: Facts = {
  grammar: "@ast-grep/lang-csharp",
  extensions: ["cs"],
  family: "csharp",
  declarations: {
    namespace_declaration: { kind: "namespace" },
    file_scoped_namespace_declaration: { kind: "namespace" },
    class_declaration: type,
    struct_declaration: type,
    record_declaration: type,
    interface_declaration: type,
    enum_declaration: type,
    delegate_declaration: { kind: "type" },
    method_declaration: method,
    constructor_declaration: method,
    local_function_statement: method,
    lambda_expression: { kind: "function" },
    accessor_declaration: { kind: "function", name: () => [] },
    property_declaration: { kind: "field", body: "accessors|value" },
    event_declaration: { kind: "field", body: "accessors" },
    enum_member_declaration: { kind: "constant" },
    variable_declarator: { kind: "variable", name: "name|tuple_pattern", type: "../type", value: "=", whole: "../.." },
    foreach_statement: { kind: "variable", name: "left", each: "right", binds: true },
    declaration_expression: { kind: "variable" },
    declaration_pattern: { kind: "variable" },
    catch_declaration: { kind: "variable" },
  },
  comments: ["comment"],
  literals: ["string_literal", "verbatim_string_literal", "raw_string_literal", "string_content", "character_literal"],
  imports: {
    using_directive: (text) => {
      const [, alias, path] =
        anyLetters(/using\s+(?:static\s+)?(?:(\w+)\s*=\s*)?(?:global::)?([\w.]+)/).exec(text) ?? [];
      return path ? [importOfPath(alias ? path : `${path}.*`, alias)] : [];
    },
  },
  // Source generators add to partial types, and attributes tell them what.
  generates: { inType: /\bpartial\s.*|^[ \t]*\[\w(?<=\bpartial\b[\s\S]*).*|\[.*\](?=[\s\w]*\bpartial\b)/gm },
  implicitMembers:
    /^(ToString|(Reference)?Equals|GetHashCode|GetType|MemberwiseClone|Deconstruct|HasFlag|CompareTo|(Begin|End|Dynamic)?Invoke)$/,
  extensible: true,
  modules: "namespace",
  separators: ["?.", "."],
  parameterOrder: "type name",
  self: ["this"],
  parent: ["base"],
  builtins: `_ dynamic nameof value`,
  // A project can import namespaces for all its files.
  maySupply: ({ name }) => /^\p{Lu}/u.test(name),
  namedArgument: anyLetters(/^@?(\w+)\s*:(?!:)/),
  implicitSelf: true,
  overloads: true,
  outerNamespaces: true,
  typeFiles: "mostly",
  constantMark: /\bconst\b/,
  // Top-level statements are the body of the main method.
  isLocal: ({ parent, shape }) => !parent && shape.kind !== "type",
  manifests,
  alsoInView: (workspace, { path }) => globalUsings(workspace)(posix.dirname(path)),
  // In `using A.B` only `static` makes the last part a type.
  typeInImport: (module, { text }) => (text.includes(`static ${module};`) ? module.lastIndexOf(".") : -1),
  extensionFunctions: {
    line: /\bstatic\b/,
    typeOf: ({ parameters }) => (parameters?.[0]?.role === "self" ? parameters[0].type : undefined),
    objectsOnly: true,
  },
  otherParts,
  isInterface: saysInterface,
  requiresField: ({ body }) => /^\{\s*(\w+;\s*)+\}$/.test(body),
  extendsClass: (_, parent) => !/^I[A-Z]/.test(simpleTypeName(parent)),
  marksOverrides: true,
  overridable: /\b(virtual|abstract|override)\b/,
  overrideTakes: "same",
  objectParameter: { matches: startsWithThis, isPassed: (receiver, { owner }) => !receiver || receiver.name === owner },
  hidesParameters: never,
  // A query can list several keys to order by.
  hidesArguments: (text) => /\borderby\s/.test(text),
  seesAllCallees: ({ file }) => !/^using static .*\.[A-Z]\w*[a-z]\w*;/m.test(file.code),
  constructs: "new",
  hidesConstructors: ({ prefix }, call) =>
    /\b(partial|record)\b/.test(prefix) || (/\bstruct\b/.test(prefix) && !call.arguments.length),
  constructsAfter: (after) => anyLetters(/^\s+\w+\s*=\s*new(?=\()/).exec(after)?.[0],
  constructorWords: ["base", "this"],
  checks,
};
