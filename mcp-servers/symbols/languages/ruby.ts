import { posix } from "node:path";
import type { SgNode } from "@ast-grep/napi";
import { escapeRegex } from "../../../util/index.js";
import { plainStem } from "../paths.js";
import type { Workspace } from "../resolve/workspace.js";
import { partner, skipSpace } from "../source/brackets.js";
import type { Declaration } from "../source/declarations.js";
import { anyLetters, isSmallName } from "../source/letters.js";
import type { Parameter } from "../source/parameters.js";
import type { SourceFile } from "../source/source-file.js";
import { never } from "./facts/calls.js";
import { type CheckFacts, isMarkedPrivate, ofKind } from "./facts/checks.js";
import type { Facts } from "./facts/index.js";
import type { Shape } from "./facts/syntax.js";

const makesConstants = "const_set|const_missing";

const argumentsOf = (call: SgNode, method: RegExp) =>
  method.test(call.field("method")?.text() ?? "") ? (call.field("arguments")?.namedChildren() ?? []) : [];

const parents = (node: SgNode) => [
  ...(node.field("body")?.namedChildren() ?? []).flatMap((call) => argumentsOf(call, /^(include|extend|prepend)$/)),
  ...(node.field("superclass")?.namedChildren() ?? []),
];

const type: Shape = { kind: "type", name: "name/name|name", bases: parents };
const accessors = (call: SgNode) =>
  argumentsOf(call, /^(attr_\w+|delegate|alias_method)$/).filter((n) => n.is("simple_symbol"));

/** A method in `Other.class_eval do … end` belongs to no type that the file shows. */
const ownName = (method: SgNode) =>
  method.ancestors().some((up) => up.is("call") && /_eval$/.test(up.field("method")?.text() ?? ""))
    ? []
    : method.fieldChildren("name");

const checks: CheckFacts = {
  rulePacks: ["ruby"],
  spacingMatters: false,
  // Its many forms of literal hold brackets that need no partner.
  syntaxFaults: [],
  imports: undefined,
  locals: { assignment: (node) => ofKind(node.field("left"), "identifier") },
  readsLocals: /\beval\(|\bbinding\b/,
  isPrivate: isMarkedPrivate,
  naming: { functions: "snake_case" },
  keyedLiteral: "hash",
  routes: [],
};

/** What follows a colon is a default value, and plain parameters can follow `*rest`. */
function amendParameter(read: Parameter, head: string): Parameter | undefined {
  if (head.startsWith("&")) return undefined;
  if (anyLetters(/^\w+:/).test(head))
    return { ...read, type: "", optional: read.optional || !!read.type.trim(), role: "named" };
  return read.role === "named" ? { ...read, role: "plain" } : read;
}

async function mayOutlive(workspace: Workspace, { kind, name, file }: Declaration): Promise<boolean> {
  // It was declared only where the system has none of its own.
  if (anyLetters(`\\bdefined\\?\\W*\\b${escapeRegex(name)}\\b`).test(file.code)) return true;
  // A type in a file of another name may only have reopened a library's.
  if (kind === "type" && plainStem(file.path) !== plainStem(name)) return true;
  return new RegExp(`\\b(${makesConstants}|define_method)\\b`).test(await workspace.text(file.path));
}

/** No argument starts with one of these words, and each ends the arguments before it. */
const clause = /^ (if|unless|while|until|do|and|or|then|else|elsif|when|in|rescue|ensure|end)\b(?!:)/;

/** Whether a statement goes on past a line end: after an operator, or before a dot. */
const goesOnAt = (file: SourceFile, at: number) =>
  /([^,\s] ([-+*?:]|&&|\|\|)|\.)\s*$/.test(file.codeBefore(at)) || /^\s*&?\./.test(file.code.slice(at, at + 200));

/** `pay 3, fast: true`: the arguments run to the end of the statement. */
function argumentsEnd(file: SourceFile, start: number): number | undefined {
  const rest = file.code.slice(start, start + 2000);
  // A line that a backslash continues is not read.
  if (/^(:(?!:)|\s*(\|\||\+)?=[^=~>]|.*\\\n)/.test(rest)) return undefined;
  if (anyLetters(/(\b(alias|undef) [\w ?!]+|(?<!:):\w+[?!]?)$/).test(file.codeBefore(start, 120))) return undefined;
  // A sign with a space only before it opens an argument: `-1`, `%w[a]`, `<<~SQL`.
  const opensArgument = anyLetters(/^ +([\w@$"'`[(]|[:*&]+\w|<<[~-]?[A-Z"']|[-!%/][^\s=~])/);
  const takesArguments = opensArgument.test(file.text.slice(start, start + 200));
  let end = start;
  for (; takesArguments && end < file.code.length; end++) {
    const here = file.code.slice(end, end + 10);
    if (/^[([{]/.test(here)) end = Math.max(partner(file.code, end), end);
    else if (here[0] === "," || (here[0] === "\n" && goesOnAt(file, end))) end = skipSpace(file.code, end + 1) - 1;
    else if (/^[\n;)\]}]/.test(here) || clause.test(here)) break;
  }
  return end;
}

export const ruby: Facts = {
  grammar: "@ast-grep/lang-ruby",
  extensions: ["rb", "rake"],
  family: "ruby",
  functionKeyword: "def",
  declarations: {
    method: { kind: "function", name: ownName },
    singleton_method: { kind: "function" },
    class: type,
    module: type,
    call: { kind: "field", name: accessors, when: accessors },
    alias: { kind: "field" },
    assignment: { kind: "variable", name: "left", value: "right" },
    block_parameters: { kind: "variable", name: "*", whole: "..", binds: true },
  },
  comments: ["comment"],
  literals: ["string_content", "heredoc_content", "escape_sequence"],
  imports: {},
  loads: {
    pattern: /^[ \t]*require_relative\s*\(?["']([^"'#\n]+)["']/gm,
    target: async (_, { path }, { name }) => posix.join(posix.dirname(path), name).replace(/(\.rb)?$/, ".rb"),
  },
  generates: {
    inModule: new RegExp(`\\b(${makesConstants})\\b.*`, "g"),
    inType: new RegExp(
      String.raw`\b(define_(singleton_)?method|${makesConstants}|(class|module|instance)_(eval|exec)|method_missing|def_delegators?|delegate\w*|enum|Struct\.new|Data\.define)\b.*`,
      "g",
    ),
  },
  implicitMembers: /^(new|class|name|send|tap|then|dup|clone|freeze|hash|inspect|methods?|to_s|nil\?|is_a\?)$/,
  extensible: true,
  modules: "namespace",
  separators: ["&.", "::", "."],
  parameterOrder: "name: type",
  self: ["self"],
  parent: [],
  builtins: `__dir__ __method__ _1 caller exit freeze it lambda loop private proc protected puts raise rand
    ArgumentError Array Data Dir File Float Hash IO IOError Integer Kernel KeyError LoadError Module Mutex
    NotImplementedError Numeric Object Queue Range RuntimeError Set String Symbol Time TypeError`,
  maySupply: ({ name, called }) => called || /^\p{Lu}/u.test(name),
  constructorName: "initialize",
  namedArgument: anyLetters(/^:?(\w+)(?::(?!:)|\s*=>)/),
  implicitSelf: true,
  dynamic: true,
  catchAll: /^method_missing$/,

  functionScope: true,
  bareCalls: {
    word: /(?<![\w@$])[\p{L}_][\p{L}\p{N}_]*(?:[?!](?!=))?/gu,
    // `empty?` and `save!` are other names than `empty` and `save`.
    goesOn: /^[?!](?!=)/,
    isMethodName: ({ file, name, at }) => isSmallName(name) && file.code[at - 1] !== ":",
    argumentsEnd,
  },
  scopeSigns: ["::"],
  isLocal: ({ shape, name }) => shape.kind === "variable" && isSmallName(name),
  mayOutlive,
  // A symbol names a method only where a callback or a visibility is set.
  onlyMentions: (lead) =>
    anyLetters(/(?<![:\w]):$/).test(lead)
      ? !/^\s*((before|after|around)_\w+|validate|helper_method|private|module_function) /.test(lead)
      : undefined,
  manifests: /\.gemspec$|^Gemfile$/,
  otherParts: (workspace, { name, file }) => workspace.declared(name, file),
  marksOverrides: false,
  overrideTakes: "any",
  amendParameter,
  hidesParameters: never,
  // Pairs with any key fold into one hash, and a here-document's text lies outside the brackets.
  hidesArguments: (text) => anyLetters(/=>|["']:|<<[~-]?\w|:$|\.\.\./).test(text),
  foldsNamedArguments: true,
  constructsAfter: (after) => /^\.new\b/.exec(after)?.[0],
  checks,
};
