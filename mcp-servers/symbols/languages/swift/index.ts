import { posix } from "node:path";
import { foldersAbove, someAsync, unique } from "../../../../util/index.js";
import type { Occurrence } from "../../resolve/occurrences.js";
import type { Workspace } from "../../resolve/workspace.js";
import type { Declaration } from "../../source/declarations.js";
import { anyLetters } from "../../source/letters.js";
import { isDistinctive } from "../../source/words.js";
import { type CheckFacts, ofKind, saysPrivate } from "../facts/checks.js";
import type { Facts } from "../facts/index.js";
import { calls } from "./calls.js";
import { syntax } from "./syntax.js";

const isPrivate = ({ prefix }: Pick<Declaration, "prefix">) => /\b(file)?private\b(?!\()/.test(prefix);

/** The extensions of a type, with those that the change took members from. */
async function extensionsOf(workspace: Workspace, type: Declaration): Promise<Declaration[]> {
  const lines = await workspace.mentionsIn(syntax.family, `extension ${type.qualifiedName}`);
  const paths = unique([type.file.path, ...(isPrivate(type) ? [] : lines.map(({ path }) => path))]);
  const files = await workspace.files(paths);
  const emptied = [...workspace.leftovers.values()].flatMap(({ declarations }) =>
    declarations.map(({ parent }) => parent),
  );
  const all = [...files.flatMap((file) => file.scopes.declarations), ...emptied];
  return all.filter((one): one is Declaration => one?.shape.kind === "block" && one.name === type.name);
}

/** What the compiler writes for a type that conforms to a standard protocol, or what that protocol has by default. */
const synthesized =
  /^(self|Type|Protocol|init|id|ID|rawValue|RawValue|allCases|hashValue|hash|encode|CodingKeys|stringValue|intValue|description|localizedDescription|errorDescription|objectWillChange|Body|Element|Iterator|makeIterator|count|isEmpty)$/;

function isProvided({ isConstructor, parameters = [], prefix, name, owner, parent }: Declaration): boolean {
  if (/\b(override|required)\b/.test(prefix)) return true;
  if (!isConstructor) return owner !== undefined && synthesized.test(name) && !!parent?.part("bases").length;
  return (
    !parameters.length ||
    (parameters.length === 1 && /^(from|rawValue|stringValue|intValue)$/.test(parameters[0]?.label ?? ""))
  );
}

/** Whether the change gives a file an import, or a package above it a dependency. */
async function gainsLibrary({ symbols }: Workspace, path: string): Promise<boolean> {
  const manifests = foldersAbove(path).map((folder) => posix.join(folder, "Package.swift"));
  const gains = async (file: string) => {
    const [before, after] = await Promise.all([symbols.file(file, "base"), symbols.file(file)]);
    const lines = after?.text.match(/\bimport \w+|\.package\(.*/g) ?? [];
    return !!before && lines.some((line) => !before.text.includes(line));
  };
  return someAsync([path, ...manifests], gains);
}

/** An import brings in all of a library's names, and a declaration of the same name hides them without a word. */
async function mayOutlive(workspace: Workspace, gone: Declaration, { file, call }: Occurrence): Promise<boolean> {
  const { name, kind, parent } = gone;
  // A property and a method can share their name.
  if (!isDistinctive(name) && (!parent || (kind === "function") !== !!call)) return true;
  // An extension of a library's type often stands in for what a newer version has.
  const owners = parent?.shape.kind === "block" && (await workspace.declared(parent.name, gone.file));
  if (owners && !owners.some((one) => one.kind === "type")) return true;
  const module = /(?:^|\/)Sources\/([^/]+)\//.exec(gone.file.path);
  const home = module && gone.file.path.slice(0, module.index + module[0].length);
  const isForeign = home && /(^|\/)Sources\//.test(file.path) && !file.path.startsWith(home);
  if (isForeign && !parent && !file.imports.some((item) => item.module === module[1])) return true;
  // What the grammar lost may still be there.
  if ((await workspace.file(gone.file.path))?.root.find({ rule: { kind: "ERROR" } })) return true;
  // Objective-C, C and Core Data models declare names too.
  const lines = await workspace.mentions(name);
  if (lines.some(({ path }) => /\.h$|\.xcdatamodel\/contents$/.test(path))) return true;
  return gainsLibrary(workspace, file.path);
}

const calledByCompiler =
  /^(callAsFunction|dynamicallyCall|append(Literal|Interpolation)|build((Partial)?Block|Expression|Optional|Either|Array|FinalResult|LimitedAvailability))$/;

/** A stored property can be there to be encoded, compared or kept alive, and a `fileprivate` method to suit a protocol. */
const isUsedOnlyByName = ({ kind, name, prefix, owner }: Declaration) =>
  kind === "function" &&
  (owner === undefined ? isPrivate({ prefix }) : saysPrivate(prefix)) &&
  !/\boverride\b/.test(prefix) &&
  !calledByCompiler.test(name);

const checks: CheckFacts = {
  rulePacks: ["swift"],
  // `a -b` is not `a - b`, and a line end can end a statement.
  spacingMatters: true,
  syntaxFaults: ["bracket"],
  imports: undefined,
  locals: {
    property_declaration: (node) =>
      // An `async let` starts work, and a wrapper is used under another name.
      node.parent()?.is("statements") && /^(let|var) /.test(node.text())
        ? node.fieldChildren("name").flatMap((name) => ofKind(name.field("bound_identifier"), "simple_identifier"))
        : [],
  },
  isPrivate: isUsedOnlyByName,
  naming: { functions: "camelCase", hasStyle: ({ kind }) => kind === "function" },
  parameterTag: anyLetters(/- [Pp]arameter (?<name>\w+):/),
  routes: [],
};

export const swift: Facts = {
  ...syntax,
  ...calls,
  // Every file of a module sees all its names, and only the build says which files those are.
  modules: "namespace",
  imports: {
    import_declaration: (text) => [{ local: "", module: /([\w]+)[\w.]*\s*$/.exec(text)?.[1] ?? "" }],
  },
  manifests: /^Package\.(swift|resolved)$|^(Pod|Cart)file$|^project\.pbxproj$/,
  isExported: (declaration) => !isPrivate(declaration),
  self: ["self", "Self"],
  parent: ["super"],
  builtins: `abs assert assertionFailure dump error fatalError max min newValue oldValue precondition preconditionFailure
    print stride swap type zip Any Array Bool Character Dictionary Double Duration Error Float Int Optional Range
    Result Sendable Set String Task Void any async didSet get open set some willSet`,
  maySupply: () => true,
  generates: {
    inModule: /^#(?!if|else|endif|Preview)\w+.*/gm,
    inType:
      /@(?!(MainActor|Observable|objc\w*|available|frozen|usableFromInline|_\w+)\b)\w+(?=(\(.*\))?\s+(\w+ )*(class|struct|enum|actor) )/g,
  },
  mayOutlive,
  // The label of a parameter, a trailing closure or a loop, or a word of a directive.
  onlyMentions: (lead, after) =>
    (/(^|[(,])\s*$/.test(lead) && anyLetters(/^ +\w+:/).test(after)) ||
    (/\}\s*$/.test(lead) && /^:/.test(after)) ||
    /^\s*#(if|elseif)\b|\b(break|continue) $/.test(lead) ||
    undefined,
  implicitSelf: true,
  implicitMembers: synthesized,
  isProvided,
  extensible: true,
  extensionBlocks: true,
  otherParts: extensionsOf,
  isInterface: ({ syntax }) => syntax === "protocol_declaration",
  requiresField: ({ name }) => !synthesized.test(name),
  extendsClass: ({ prefix }) => /\bclass\s+$/.test(prefix),
  marksOverrides: true,
  overrideTakes: "same",
  checks,
};
