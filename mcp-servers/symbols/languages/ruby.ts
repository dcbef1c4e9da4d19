import type { SgNode } from "@ast-grep/napi";
import { type CheckFacts, isMarkedPrivate, ofKind } from "./check-facts.js";
import type { Facts, Shape } from "./facts.js";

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
  isPrivate: isMarkedPrivate,
  naming: { functions: "snake_case" },
  keyedLiteral: "hash",
  routes: [],
};

export const ruby: Facts = {
  grammar: "@ast-grep/lang-ruby",
  extensions: ["rb", "rake"],
  family: "ruby",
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
  loads: /^[ \t]*require_relative\s*\(?["']([^"'#\n]+)["']/gm,
  generates: {
    inModule: /\b(const_set|const_missing)\b.*/g,
    inType:
      /\b(define_(singleton_)?method|(class|module|instance)_(eval|exec)|const_set|const_missing|method_missing|def_delegators?|delegate\w*|enum|Struct\.new|Data\.define)\b.*/g,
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
  maySupply: ({ name, called }) => called || /^[A-Z]/.test(name),
  constructorName: "initialize",
  namedArgument: /^:?(\w+)(?::(?!:)|\s*=>)/,
  implicitSelf: true,
  dynamic: true,
  openTypes: true,
  functionScope: true,
  bareCalls: true,
  checks,
};
