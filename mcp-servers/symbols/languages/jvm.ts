import type { SgNode } from "@ast-grep/napi";
import { type CheckFacts, isMarkedPrivate, ofKind } from "./check-facts.js";
import { type Facts, importOfPath, type Shape } from "./facts.js";

function readImport(text: string) {
  // A module's import brings in all its packages, which are never the repository's to list.
  const [, module] = /^import\s+module\s+([\w.]+)/.exec(text) ?? [];
  if (module) return [{ local: "*", module }];
  const [, path, alias] = /import\s+(?:static\s+)?([\w.*]+)(?:\s+as\s+(\w+))?/.exec(text) ?? [];
  return path ? [importOfPath(path, alias)] : [];
}

const javaType: Shape = {
  kind: "type",
  bases: "superclass/*+super_interfaces/type_list/*+extends_interfaces/type_list/*",
};

const javaChecks: CheckFacts = {
  rulePacks: ["java"],
  spacingMatters: false,
  syntaxFaults: ["bracket", "semicolon"],
  imports: {},
  locals: {
    variable_declarator: (node) =>
      node.parent()?.is("local_variable_declaration") ? ofKind(node.field("name"), "identifier") : [],
  },
  isPrivate: isMarkedPrivate,
  naming: { functions: "camelCase" },
  catchClause: "catch_clause",
  routes: [
    { pattern: /@VERBMapping\(\s*(?:(?:value|path)\s*=\s*)?[{[]?\s*PATH/, when: /Controller\b/ },
    { pattern: /@(?:RequestMapping|Path)\(\s*(?:(?:value|path)\s*=\s*)?[{[]?\s*PATH/, open: true },
  ],
  wireName: /@(?:JsonProperty|SerializedName|SerialName|Json)\((?:\w+ = )?"(?<name>\w[\w-]*)/g,
};

export const java: Facts = {
  grammar: "@ast-grep/lang-java",
  extensions: ["java"],
  family: "jvm",
  // The grammar lacks `import module`. Respelled, the word is the start of a package's name.
  forGrammar: (text) => text.replace(/(?<=^import module) (?=\w)/gm, "."),
  declarations: {
    package_declaration: { kind: "namespace", name: "scoped_identifier|identifier" },
    class_declaration: javaType,
    interface_declaration: javaType,
    enum_declaration: javaType,
    record_declaration: javaType,
    annotation_type_declaration: javaType,
    object_creation_expression: { kind: "type", when: "class_body", bases: "type", body: "class_body" },
    method_declaration: { kind: "function" },
    constructor_declaration: { kind: "function" },
    lambda_expression: { kind: "function" },
    enum_constant: { kind: "constant" },
    variable_declarator: { kind: "variable", type: "../type", when: "../type", whole: ".." },
    enhanced_for_statement: { kind: "variable", each: "value", binds: true },
    instanceof_expression: { kind: "variable", type: "right", when: "name" },
    resource: { kind: "variable" },
    catch_formal_parameter: { kind: "variable", type: "catch_type" },
  },
  comments: ["line_comment", "block_comment"],
  literals: ["string_literal", "character_literal"],
  imports: { import_declaration: readImport },
  // Lombok is the one annotation processor that adds to a class; the others write new classes.
  generates: { inType: /\blombok\b.*|@(Data|Value$|[GS]etter|With|\w*Builder|\w+ArgsConstructor|Delegate)\b.*/gm },
  implicitMembers:
    /^(class|this|super|new|length|toString|equals|hashCode|getClass|clone|wait|notify(All)?|values|valueOf|name|ordinal|compareTo|getDeclaringClass|annotationType|entries|copy|component\d+|serializer|Companion|INSTANCE|java\w*)$/,
  modules: "namespace",
  separators: ["::", "."],
  parameterOrder: "type name",
  self: ["this"],
  parent: ["super"],
  builtins: `com java javax org ArithmeticException ArrayIndexOutOfBoundsException AssertionError AutoCloseable
    Boolean Byte CharSequence Character Class ClassCastException ClassNotFoundException Comparable
    Deprecated Double Enum Error Exception Float IllegalArgumentException IllegalStateException
    IndexOutOfBoundsException Integer InterruptedException Iterable Long Math NullPointerException Number
    NumberFormatException Object Override Process ProcessBuilder Runnable Runtime RuntimeException
    SecurityException Short String StringBuffer StringBuilder System Thread ThreadLocal Throwable
    UnsupportedOperationException Void clone equals getClass hashCode notify notifyAll toString var wait`,
  maySupply: ({ name, called }, text) => called && /^[a-z]/.test(name) && /\b(extends|implements|enum)\b/.test(text),
  implicitSelf: true,
  overloads: true,
  argumentTypes: { enforced: true, nominal: true },
  typeFiles: "always",
  checks: javaChecks,
};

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
    .replace(/(?<=[\s(=])\$\$+(?=")/g, (prefix) => " ".repeat(prefix.length))
    .replace(
      /^(?![ \t]*(?:@?\w+ )*va[lr] )(.*[\w>])( by [\w.]{2,})(?= \{$)/gm,
      (_, type, by) => `${type}${"( by".padEnd(by.length - 1)})`,
    );

const kotlinChecks: CheckFacts = {
  ...javaChecks,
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
  routes: [...javaChecks.routes, { pattern: /^[ \t]*VERB[( ]\s*PATH/ }],
};

export const kotlin: Facts = {
  ...java,
  // A smart cast gives a variable another type than is written.
  argumentTypes: undefined,
  grammar: "@ast-grep/lang-kotlin",
  extensions: ["kt", "kts"],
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
  trailingBlock: true,
  builtins: `${java.builtins} field it kotlin Any Array ArrayList ByteArray Char Collection HashMap HashSet Int
    IntArray List Map MutableList MutableMap MutableSet NoSuchElementException Nothing Pair Regex Result
    Sequence Set Triple Unit`,
  maySupply: ({ name, called }) => called && /^[a-z]/.test(name),
  namedArgument: /^(\w+)\s*=(?!=)/,
  checks: kotlinChecks,
};
