import { type CheckFacts, isMarkedPrivate, ofKind } from "./check-facts.js";
import { type Facts, importOfPath, type Shape } from "./facts.js";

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
      const [, alias, path] = /using\s+(?:static\s+)?(?:(\w+)\s*=\s*)?(?:global::)?([\w.]+)/.exec(text) ?? [];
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
  maySupply: ({ name }) => /^[A-Z]/.test(name),
  namedArgument: /^@?(\w+)\s*:(?!:)/,
  implicitSelf: true,
  overloads: true,
  outerNamespaces: true,
  typeFiles: "mostly",
  checks,
};
