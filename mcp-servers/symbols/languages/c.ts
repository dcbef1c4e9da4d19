import type { SgNode } from "@ast-grep/napi";
import { escapeRegex } from "../../../util/index.js";
import { endingIn } from "../paths.js";
import type { Occurrence } from "../resolve/occurrences.js";
import type { Workspace } from "../resolve/workspace.js";
import type { Declaration } from "../source/declarations.js";
import { offsetsOf } from "../source/expressions.js";
import { anyLetters } from "../source/letters.js";
import { kindOf } from "../source/nodes.js";
import { capturesOf } from "../source/words.js";
import { cExtensions, cppExtensions, cppFragments, cppHeaders } from "./c-extensions.js";
import { startsWithThis } from "./facts/calls.js";
import { type CheckFacts, ofKind } from "./facts/checks.js";
import type { Facts } from "./facts/index.js";
import { importOfPath } from "./facts/modules.js";
import type { Shape } from "./facts/syntax.js";

const innerDeclarator = (node: SgNode) =>
  node.field("declarator") ??
  (/^(reference|parenthesized)_declarator$/.test(kindOf(node)) ? node.namedChildren().at(-1) : undefined);

const pointsToFunction = (node: SgNode) => node.field("declarator")?.is("parenthesized_declarator");

/** The names inside `*p, a[2] = {}, (*callback)(int)`. Functions are left to their own shape. */
const variableNames = (node: SgNode): SgNode[] => node.fieldChildren("declarator").flatMap(nameIn);

function nameIn(declarator: SgNode): SgNode[] {
  if (declarator.is("function_declarator") && !pointsToFunction(declarator)) return [];
  const inner = innerDeclarator(declarator);
  return inner ? nameIn(inner) : [declarator];
}

/** The word before the parameters. Macros such as calling conventions often stand where the grammar expects the name. */
function functionName(node: SgNode): SgNode[] {
  if (pointsToFunction(node)) return [];
  let name = node.field("parameters")?.prev() ?? undefined;
  while (name && ["ERROR", "qualified_identifier", "template_function"].includes(kindOf(name))) {
    name = name.field("name") ?? name.namedChildren().at(-1);
  }
  return name ? [name] : [];
}

function functionOwner(node: SgNode): SgNode[] {
  let scope: SgNode | null = null;
  for (let name = node.field("declarator"); name?.is("qualified_identifier"); name = name.field("name")) {
    scope = name.field("scope");
  }
  return scope ? [scope] : [];
}

function wholeFunction(node: SgNode): SgNode[] {
  let whole = node.parent();
  while (whole && /_declarator$/.test(kindOf(whole))) whole = whole.parent();
  return whole && /^(function_definition|(field_)?declaration)$/.test(kindOf(whole)) ? [whole] : [node];
}

const ofWhole = (field: string) => (node: SgNode) => wholeFunction(node).flatMap((whole) => whole.fieldChildren(field));
const record: Shape = {
  kind: "type",
  when: "body",
  name: "name|../declarator",
  bases: "base_class_clause/type_identifier+base_class_clause/template_type+base_class_clause/qualified_identifier",
};

/** The best-known functions of some standard headers. */
const headers: Record<string, RegExp> = {
  "assert.h": /^assert$/,
  "ctype.h": /^(is(alnum|alpha|digit|lower|space|upper)|to(lower|upper))$/,
  "math.h": /^(ceil|fabs|floor|fmod|isnan|pow|round|sqrt)$/,
  "stdio.h": /^(v?(f|sn?)?printf|[fs]?scanf|f(close|flush|gets|open|puts|read|write)|perror|puts)$/,
  "stdlib.h": /^(abort|abs|ato[fil]|(c|m|re)alloc|exit|free|getenv|mkstemp|qsort|strtou?ll?)$/,
  "string.h": /^(mem(chr|cmp|cpy|move|set)|strn?(cat|cmp|cpy|dup|len)|str(r?chr|error|str))$/,
};

/** Headers outside the repository are not read, but they declare few variables. */
function mayBeIncluded({ name, called }: { name: string; called: boolean }, text: string): boolean {
  const included = capturesOf(text, /^\s*#\s*include\s*[<"](.*?)[>"]/gm);
  const home = Object.keys(headers).find((header) => headers[header]?.test(name));
  if (home && included.every((header) => header in headers)) return included.includes(home);
  return included.length > 0 && (called || /^[A-Z_]|_t$|^(bool|errno|std(in|out|err)?)$/.test(name));
}

/** In C++ an object of class type may exist for its constructor and destructor alone. */
function plainLocals(node: SgNode): SgNode[] {
  if (/extern|volatile|unused|UNUSED|__attribute/.test(node.text())) return [];
  return node.fieldChildren("declarator").flatMap((declarator) => {
    const inner = declarator.is("init_declarator") ? declarator.field("declarator") : declarator;
    if (inner?.is("pointer_declarator")) return ofKind(inner.field("declarator"), "identifier");
    return node.field("type")?.is("primitive_type") ? ofKind(inner, "identifier") : [];
  });
}

const header = endingIn(["h", ...cppHeaders, ...cppFragments], "i");

const checks: CheckFacts = {
  rulePacks: ["c"],
  spacingMatters: false,
  syntaxFaults: ["bracket"],
  imports: undefined,
  locals: { declaration: plainLocals },
  isPrivate: ({ file, owner, prefix }) =>
    !header.test(file.path) &&
    owner === undefined &&
    /\bstatic\b/.test(prefix) &&
    // A macro can paste a name together, and included code can use it.
    !/##|#\s*include "[^"]+\.(c|inc|inl)"/.test(file.text),
  macros: /^\s*#\s*define(?:.*\\\n)*.*/gm,
  // A function's prefix is the name of its module.
  naming: { functions: "camelCase", hasStyle: ({ syntax }) => syntax === "preproc_def" },
  routes: [],
};

function isLinked({ file, prefix, kind, shape, syntax, start, owner }: Declaration): boolean {
  if (header.test(file.path) || owner !== undefined) return true;
  // An indented variable is a local whose function the grammar lost in a conditional.
  const isGlobal = shape.kind === "variable" && (start === 0 || file.text[start - 1] === "\n");
  return (kind === "function" || isGlobal) && !syntax.startsWith("preproc") && !/\bstatic\b/.test(prefix);
}

async function mayOutlive(workspace: Workspace, { name, kind, file }: Declaration, use: Occurrence): Promise<boolean> {
  // It was declared only where the system has none of its own.
  if (anyLetters(`#\\s*if.*\\b${escapeRegex(name)}\\b`).test(file.code)) return true;
  if (kind === "function" || use.file.path === file.path) return false;
  // It may be declared now in a way that the grammar cannot read.
  const home = await workspace.headFile(file.path);
  return !!home && offsetsOf(home, name).some((at) => !home.functionAt(home.lineAt(at)));
}

export const c: Facts = {
  grammar: "@ast-grep/lang-c",
  extensions: cExtensions,
  family: "c",
  declarations: {
    function_declarator: {
      kind: "function",
      name: functionName,
      when: functionName,
      owner: functionOwner,
      whole: wholeFunction,
      type: ofWhole("type"),
      body: ofWhole("body"),
    },
    preproc_function_def: { kind: "function", body: "value" },
    preproc_def: { kind: "constant" },
    struct_specifier: record,
    union_specifier: record,
    enum_specifier: record,
    type_definition: { kind: "type", name: variableNames, bases: "type/name|type" },
    enumerator: { kind: "constant" },
    field_declaration: { kind: "field", name: variableNames },
    declaration: { kind: "variable", name: variableNames, value: "declarator/value" },
  },
  comments: ["comment"],
  literals: ["string_literal", "char_literal", "system_lib_string"],
  imports: { preproc_include: () => [] },
  loads: { pattern: /^[ \t]*#\s*include\s*"([^"\n]+)"/gm, searchPath: true },
  generates: {
    inModule: /^#\s*include\s*<.*|^[A-Z][A-Z\d_]+\(.*/gm,
    inType: /^[ \t]+[A-Z][A-Z\d_]+(\(.*|;?$)/gm,
  },
  // A macro from a header that is out of view can stand for any name.
  extensible: true,
  modules: "namespace",
  separators: ["->", "::", "."],
  parameterOrder: "type name",
  self: [],
  parent: [],
  builtins: `__FILE__ __LINE__ __func__ _Bool`,
  maySupply: mayBeIncluded,
  scopeSigns: ["::"],
  manifests: /\.cmake$|^(vcpkg\.json|CMakeLists\.txt)$/,
  isExported: isLinked,
  // The members of an enum are named without their type.
  isUnqualified: ({ syntax, parent }) =>
    (syntax === "enumerator" || syntax.startsWith("preproc")) && !/\bclass\b/.test(parent?.prefix ?? ""),
  prototypes: true,
  mayOutlive,
  // The grammar does not look inside a directive, so its texts and comments are still there.
  onlyMentions: (lead) =>
    /^\s*#\s*(if|elif|undef|pragma|error|warning)|\/[/*]|^([^"]*"[^"]*")*[^"]*"[^"]*$/.test(lead) || undefined,
  implicitMembers: undefined,
  marksOverrides: false,
  overrideTakes: "same",
  amendParameter: (read, head) => (head === "void" ? undefined : read),
  // Empty brackets say nothing of the parameters.
  hidesParameters: ({ kind, header }) => kind !== "function" || anyLetters(/^\w+\s*\(\s*\)/).test(header),
  // A macro can stand for several arguments, and `Cart cart(1)` declares a variable.
  hidesArguments: (text, _, { file, at }) =>
    /#|\b[A-Z][A-Z\d_]{2,}\b/.test(text) ||
    anyLetters(/[\w*&>](?<!\breturn|\belse)\s+$|[*&~]$/).test(file.codeBefore(at, 40)),
  checks,
};

export const cpp: Facts = {
  ...c,
  grammar: "@ast-grep/lang-cpp",
  extensions: cppExtensions,
  claims: { extension: "h", text: /^\s*(class\s+\w|namespace\s+\w|template\s*<|public:)/m },
  declarations: {
    ...c.declarations,
    class_specifier: record,
    alias_declaration: { kind: "type", bases: "type" },
    namespace_definition: { kind: "namespace" },
    lambda_expression: { kind: "function", parameters: "declarator/parameters" },
    for_range_loop: { kind: "variable", name: variableNames, each: "right", binds: true },
  },
  literals: [...c.literals, "raw_string_literal"],
  imports: {
    ...c.imports,
    using_declaration: (text) => {
      const [, all, path] = anyLetters(/using\s+(namespace\s+)?([\w:]+)/).exec(text) ?? [];
      return path ? [importOfPath(all ? `${path}::*` : path)] : [];
    },
  },
  self: ["this"],
  outerNamespaces: true,
  implicitSelf: true,
  overloads: true,
  openTypes: true,
  isPureVirtual: ({ kind, file, nameAt, end }) =>
    kind === "function" && /=\s*0\s*;$/.test(file.code.slice(nameAt, end)),
  neverMade: /\b(using|typedef)\s/,
  unmarkedAbstract: true,
  objectParameter: { matches: startsWithThis },
  hidesParameters: ({ kind }) => kind !== "function",
  // `Cart cart(…);`, unless that declares a function.
  constructsAfter: (after, { file, line }) =>
    file.functionAt(line)?.line === line ? undefined : anyLetters(/^ \w+(?=\(.*\);)/).exec(after)?.[0],
  checks: { ...checks, rulePacks: ["c", "cpp"] },
};
