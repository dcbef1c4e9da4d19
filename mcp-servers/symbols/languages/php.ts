import { manifestsAbove } from "../resolve/manifests.js";
import { anyLetters, isSmallName } from "../source/letters.js";
import { never } from "./facts/calls.js";
import { type CheckFacts, ofKind } from "./facts/checks.js";
import type { Facts } from "./facts/index.js";
import { vendorFolder } from "./facts/libraries.js";
import { importsOfTree } from "./facts/modules.js";
import type { Shape } from "./facts/syntax.js";
import { saysInterface } from "./facts/types.js";

const constructorName = "__construct";

const type: Shape = { kind: "type", bases: "body/use_declaration/name+base_clause/*+class_interface_clause/*" };
const callable: Shape = { kind: "function", type: "return_type" };

const checks: CheckFacts = {
  rulePacks: ["php"],
  opening: "<?php\n",
  spacingMatters: false,
  syntaxFaults: ["bracket", "semicolon"],
  imports: {},
  locals: {
    assignment_expression: (node) =>
      node.parent()?.is("expression_statement") ? ofKind(node.field("left"), "variable_name") : [],
  },
  readsLocals: /\b(get_defined_vars|func_get_args|eval)\(|\$\$|\b(include|require)(_once)? /,
  // Members are reached through traits and computed names.
  isPrivate: undefined,
  naming: { functions: "camelCase" },
  // The word after the tag is a type.
  parameterTag: anyLetters(/[@\\]param[ \t]+(?:(?<type>[^\s$(]+)[ \t]+|[^$(\n]*)\$(?!this\b)(?<name>\w+)/),
  catchClause: "catch_clause",
  keyedLiteral: "array_creation_expression",
  routes: [
    { pattern: /(?:Route::|\$(?:app|router|group)->|#\[)(?:VERB|any|route)\(\s*PATH/ },
    { pattern: /(?:Route::|->)(?:prefix|(?:api)?resource)\(\s*PATH/, open: true },
  ],
};

export const php: Facts = {
  grammar: "@ast-grep/lang-php",
  extensions: ["php"],
  family: "php",
  functionKeyword: "function",
  declarations: {
    namespace_definition: { kind: "namespace" },
    class_declaration: type,
    interface_declaration: type,
    trait_declaration: type,
    enum_declaration: type,
    anonymous_class: type,
    function_definition: callable,
    method_declaration: callable,
    anonymous_function: callable,
    arrow_function: callable,
    const_element: { kind: "constant", value: "=", whole: ".." },
    enum_case: { kind: "constant" },
    property_element: { kind: "field", name: "name/name", type: "../type", whole: ".." },
    assignment_expression: { kind: "variable", name: "left", value: "right", binds: true },
  },
  comments: ["comment"],
  literals: ["string_content", "escape_sequence", "nowdoc_body", "text"],
  imports: {
    namespace_use_declaration: (text) => importsOfTree(text.replace(/^use|\b(function|const)\s|;/g, "")),
  },
  loads: { pattern: /\b(?:require|include)(?:_once)?\s*\(?\s*__DIR__\s*\.\s*["']([^"'$\n]+)["'](?!\s*\.)/g },
  generates: {
    inModule: /\b(class_alias|eval|define)\(.*/g,
    inType: /@(method|mixin|property)\b.*|AllowDynamicProperties|function __(call|get)\w*/g,
  },
  implicitMembers: /^(class|cases|from|tryFrom|name|value)$/,
  modules: "namespace",
  separators: ["?->", "->", "::", "\\"],
  parameterOrder: "type name",
  self: ["$this", "self", "static"],
  parent: ["parent"],
  builtins: `$GLOBALS $_COOKIE $_ENV $_FILES $_GET $_POST $_REQUEST $_SERVER $_SESSION $argv Stringable array_all
    array_any array_find array_first array_is_list array_key_first array_key_last array_last str_contains
    str_ends_with str_starts_with`,
  // Functions and constants fall back on the global namespace, and classes do not.
  maySupply: ({ name }, text) =>
    isSmallName(name) || /^[\p{Lu}_\d]+$/u.test(name) || (name[0] !== "$" && !/^namespace /m.test(text)),
  constructorName,
  namedArgument: anyLetters(/^(\w+)\s*:(?!:)/),
  dynamic: true,
  catchAll: /^__(call|callStatic|get)$/,
  ignoresSurplus: true,
  readsAllArguments: /func_get_arg/,
  functionScope: true,
  typeFiles: "mostly",
  scopeSigns: ["::", "\\"],
  typeSign: "::",
  variableSign: "$",
  callable: ["function", "type"],
  manifests: /^composer\.json$/,
  libraries: [vendorFolder],
  relativeNamespaces: true,
  alsoInView: async (_workspace, _file, want) => (want === "type" ? [] : [""]),
  claimsNamespace: async (workspace, { path }, top) =>
    (await manifestsAbove(workspace, path, "composer.json")).join().includes(JSON.stringify(`${top}\\`)),
  promotesParameters: true,
  isInterface: saysInterface,
  marksOverrides: false,
  overrideTakes: "more",
  hidesParameters: never,
  hidesArguments: never,
  constructs: "new",
  constructorWords: [constructorName, "$this", "self", "static"],
  checks,
};
