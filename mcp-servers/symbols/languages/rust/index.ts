import { smallInitial } from "../../source/letters.js";
import { kindOf } from "../../source/nodes.js";
import { type Range, rangeOf } from "../../source/parts.js";
import type { SourceFile } from "../../source/source-file.js";
import { type CheckFacts, ofKind, statementOf } from "../facts/checks.js";
import type { Facts } from "../facts/index.js";
import type { Shape } from "../facts/syntax.js";
import { modStatement, modules } from "./modules.js";

const callable: Shape = { kind: "function", type: "return_type" };
const pattern: Shape = { kind: "variable", name: "pattern" };

/** Well-known macros and derives that neither declare a name nor need an import. */
const plainMacros = [
  ...["e?print(ln)?", "write(ln)?", "format", "vec", "matches", "(debug_)?assert\\w*"],
  ...["panic", "todo", "unreachable", "unimplemented", "bail", "trace", "debug", "info", "warn", "error"],
].join("|");
const plainDerives = "Debug|Clone|Copy|Default|Hash|(Partial)?(Eq|Ord)";

/** Macros that stand where items do, and derives and attributes, other than those that are known to add no name. */
const macros = new RegExp(
  [
    String.raw`^( {4})?(?!macro_rules|ensure|${plainMacros})[\w:]+!\s*[({[].*`,
    String.raw`\b(?=[A-Z])(?<=#\[derive\([^)]{0,400})(?!(${plainDerives}|(Des|S)erialize|Error)\b)[A-Z]\w*`,
    String.raw`#\[(?!derive|cfg|allow|warn|deny|expect|doc|test|inline|must_use|serde|repr|non_exhaustive|deprecated|default|error|from|source|track_caller|macro_|tokio::|async_trait)[\w:]+`,
  ].join("|"),
  "gm",
);

/** A trait is used without being named, and only these capitalised names are known not to be traits. */
const knownTypes =
  /^((Hash|BTree)(Map|Set)|VecDeque|Arc|Rc|Mutex|RwLock|Cow|Path|PathBuf|Duration|Instant|File|RefCell)$/;
/** Any other macro may expand to code that needs the import. */
const otherMacro = new RegExp(
  [
    String.raw`\b(?!(${plainMacros}|dbg|anyhow|if|while|return)!)[a-z_]\w*!\s*[([{\w]`,
    String.raw`#\[(?!cfg|test|allow|inline|doc|must_use|repr|derive\(((${plainDerives}),? ?)+\))`,
  ].join("|"),
);

const checks: CheckFacts = {
  rulePacks: ["rust"],
  spacingMatters: false,
  syntaxFaults: ["bracket"],
  imports: {
    usedInFile: (imported, source) =>
      !statementOf(imported, source).startsWith("use") ||
      // One import can build on the name that another brought in.
      source.imports.some(({ start, module }) => start !== imported.start && module.split(".")[0] === imported.local) ||
      // The modules below see a private import too.
      source.code.search(modStatement) >= 0 ||
      otherMacro.test(source.code) ||
      !(smallInitial.test(imported.local) || (imported.module.startsWith("std") && knownTypes.test(imported.local))),
    // Its attribute would pass to the next item.
    holdsFileTogether: (imported, _, source) =>
      source.importsAlone(imported) && /(^|\n)[ \t]*#\[.*\n.*$/.test(source.text.slice(0, imported.start)),
  },
  locals: { let_declaration: (node) => ofKind(node.field("pattern"), "identifier") },
  isPrivate: undefined,
  naming: { functions: "snake_case" },
  routes: [
    { pattern: /(?:#\[VERB|\.route|web::resource)\(\s*PATH/ },
    { pattern: /(?:\.nest|\.mount|web::scope)\(\s*PATH/, open: true },
  ],
  wireName: /serde\(.*\brename = "(?<name>\w[\w-]*)/g,
};

export const testAttribute = /#\[(cfg\((all\()?|(\w+::)*(rs)?)test\b/;

/** From each such attribute to the end of the item that it stands on. */
function markedAsTests(file: SourceFile): Range[] {
  if (!testAttribute.test(file.code)) return [];
  return file.root.findAll({ rule: { kind: "attribute_item", regex: testAttribute.source } }).map((attribute) => {
    let item = attribute;
    for (let next = item.next(); next && /attribute_item|comment/.test(kindOf(item)); next = item.next()) item = next;
    return { start: rangeOf(attribute).start, end: rangeOf(item).end };
  });
}

export const rust: Facts = {
  grammar: "@ast-grep/lang-rust",
  extensions: ["rs"],
  family: "rust",
  functionKeyword: "fn",
  declarations: {
    function_item: callable,
    function_signature_item: callable,
    closure_expression: callable,
    macro_definition: { kind: "function", body: "{" },
    struct_item: { kind: "type" },
    enum_item: { kind: "type" },
    union_item: { kind: "type" },
    trait_item: { kind: "type", bases: "bounds/*" },
    type_item: { kind: "type", bases: "type" },
    impl_item: { kind: "block", name: "type", bases: "trait" },
    mod_item: { kind: "namespace", when: "body" },
    const_item: { kind: "constant" },
    static_item: { kind: "constant" },
    enum_variant: { kind: "constant" },
    field_declaration: { kind: "field" },
    let_declaration: pattern,
    let_condition: pattern,
    for_expression: { ...pattern, each: "value", binds: true },
    match_arm: {
      ...pattern,
      name: "pattern/tuple_struct_pattern|pattern/struct_pattern",
      value: () => [],
      binds: true,
    },
  },
  comments: ["line_comment", "block_comment"],
  literals: ["string_literal", "raw_string_literal", "char_literal"],

  generates: { inModule: macros, inType: macros },
  implicitMembers: /^(await|clone|default|(try_)?(from|into)|to_(string|owned)|as_(ref|mut)|eq|ne|cmp|fmt|hash)$/,
  extensible: true,

  separators: ["::", "."],
  parameterOrder: "name: type",
  self: ["self", "Self"],
  parent: [],
  builtins: `alloc core std assert assert_eq assert_ne cfg concat debug_assert debug_assert_eq drop env eprintln
    format matches panic print println todo unimplemented unreachable vec write writeln AsRef Box Clone Copy
    Default Drop Eq Err Fn FnMut FnOnce From Into IntoIterator Iterator None Ok Option Ord PartialEq Result
    Send Sized Some String Sync ToString TryFrom TryInto Vec f32 f64 i8 i16 i32 i64 i128 isize str u8 u16
    u32 u64 u128 usize`,
  openTypes: true,
  ...modules,
  scopeSigns: ["::"],
  inlineTests: { namespace: /(^|\.)tests?$/, marked: markedAsTests },
  callable: ["function", "type", "constant", "variable"],
  // Nearly every type implements a library's trait. Only this one gives it another type's members.
  traits: { lending: /\bDeref\b/ },
  isInterface: ({ prefix }) => /\btrait\s+$/.test(prefix),
  marksOverrides: true,
  overrideTakes: "same",
  objectParameter: {
    matches: (head) => /^[^:]*\bself\s*(:|$)/.test(head),
    isPassed: (receiver) => receiver?.before === "::",
  },
  hidesParameters: ({ prefix, file, start }) =>
    /macro_rules/.test(prefix) ||
    /#\[(?!inline|allow|cfg|must_use|doc|track)[^\]]*\]\s*$/.test(file.codeBefore(start, 200)),
  hidesArguments: (text, _, { file, end }) => file.code[end] === "!" || /#\[|\$/.test(text),
  seesAllCallees: ({ name }) => !/^\p{Lu}/u.test(name),
  checks,
};
