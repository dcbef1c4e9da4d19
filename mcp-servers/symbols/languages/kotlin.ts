import type { SgNode } from "@ast-grep/napi";
import { anyLetters, smallInitial } from "../source/letters.js";
import { blank } from "../source/words.js";
import { type CheckFacts, ofKind } from "./facts/checks.js";
import type { Facts } from "./facts/index.js";
import type { Shape } from "./facts/syntax.js";
import { java, readImport } from "./java.js";

const isType = (node: SgNode) => node.is("user_type") || node.is("nullable_type");
const typeBeside = (direction: "prevAll" | "nextAll") => (node: SgNode) =>
  (
    node
      .children()
      .find((child) => child.is("simple_identifier"))
      ?.[direction]() ?? []
  ).filter(isType);

const kotlinType: Shape = {
  kind: "type",
  name: "type_identifier",
  parameters: "primary_constructor",
  body: "class_body|enum_class_body",
  bases: "delegation_specifier",
};

/** The grammar lacks `fun interface` and `$$"…"`, and takes the body of `class A : B by b {` for a lambda. `B( by )` still says `by`. */
const plainKotlin = (text: string) =>
  text
    .replace(/\bfun(?= interface )/g, "   ")
    .replace(/(?<=[\s(=])\$\$+(?=")/g, blank)
    .replace(
      anyLetters(/^(?![ \t]*(?:@?\w+ )*va[lr] )(.*[\w>])( by [\w.]{2,})(?= \{$)/gm),
      (_, type, by) => `${type}${"( by".padEnd(by.length - 1)})`,
    );

const checks: CheckFacts = {
  ...java.checks,
  rulePacks: ["kotlin"],
  syntaxFaults: ["bracket"],
  // Imported extensions are used as members and operators.
  imports: undefined,
  locals: {
    property_declaration: (node) =>
      node
        .children()
        .flatMap((child) => ofKind(ofKind(child, "variable_declaration")[0]?.child(0), "simple_identifier")),
  },
  catchClause: undefined,
  routes: [...java.checks.routes, { pattern: /^[ \t]*VERB[( ]\s*PATH/ }],
};

export const kotlin: Facts = {
  ...java,
  // A smart cast gives a variable another type than is written.
  argumentTypes: undefined,
  grammar: "@ast-grep/lang-kotlin",
  extensions: ["kt", "kts"],
  functionKeyword: "fun",
  forGrammar: plainKotlin,
  declarations: {
    package_header: { kind: "namespace", name: "identifier" },
    class_declaration: kotlinType,
    object_declaration: kotlinType,
    object_literal: kotlinType,
    type_alias: { kind: "type", name: "type_identifier", bases: "user_type" },
    function_declaration: {
      kind: "function",
      name: "simple_identifier",
      parameters: "function_value_parameters",
      body: "function_body",
      type: typeBeside("nextAll"),
      receiver: typeBeside("prevAll"),
    },
    secondary_constructor: {
      kind: "function",
      name: "constructor",
      parameters: "function_value_parameters",
      body: "{",
    },
    lambda_literal: { kind: "function", parameters: "lambda_parameters" },
    anonymous_initializer: { kind: "function" },
    enum_entry: { kind: "constant", name: "simple_identifier" },
    property_declaration: {
      kind: "variable",
      name: "variable_declaration/simple_identifier|multi_variable_declaration",
      type: "variable_declaration/user_type|variable_declaration/nullable_type",
      value: "=",
    },
    for_statement: { kind: "variable", name: "variable_declaration|multi_variable_declaration", binds: true },
  },
  comments: ["line_comment", "multiline_comment"],
  literals: ["string_content", "character_literal"],
  imports: { import_header: readImport },
  separators: ["?.", "::", "."],
  parameterOrder: "name: type",
  typeFiles: undefined,
  generates: { inType: /\b(actual|expect) .*|@(Parcelize|Serializable)\b|\bclass .* by .*/g },
  extensible: true,
  trailingBlock: { unlessAfter: anyLetters(/(:|\b(is|as))\s*[\w.]+$/) },
  builtins: `${java.builtins} field it kotlin Any Array ArrayList ByteArray Char Collection HashMap HashSet Int
    IntArray List Map MutableList MutableMap MutableSet NoSuchElementException Nothing Pair Regex Result
    Sequence Set Triple Unit`,
  maySupply: ({ name, called }) => called && smallInitial.test(name),
  namedArgument: anyLetters(/^(\w+)\s*=(?!=)/),
  callable: undefined,
  extensionFunctions: { line: /\bfun\b/, typeOf: (declaration) => declaration.written("receiver")[0] },
  translated: true,
  fieldBehind: undefined,
  neverMade: /\b(sealed|typealias|expect)\s/,
  extendsClass: (_, parent) => parent.includes("("),
  overridable: /\b(abstract|open|override)\b/,
  // The standard library gives every object functions that take only a block.
  hidesArguments: (_, call) => call.block && !call.arguments.length,
  seesAllCallees: undefined,
  constructs: "bare",
  hidesConstructors: ({ members }) => members.some(({ name }) => name === "invoke"),
  checks,
};
