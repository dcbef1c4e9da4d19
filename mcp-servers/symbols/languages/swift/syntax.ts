import type { SgNode } from "@ast-grep/napi";
import { kindOf } from "../../source/nodes.js";
import { blank } from "../../source/words.js";
import type { Shape, SyntaxFacts } from "../facts/syntax.js";

/** What the grammar lacks or trips over. None of it declares anything. */
const misread = [
  /^[ \t]*#(if|elseif|else|endif|warning|error)\b.*/gm,
  /^[ \t]+& [A-Z][\w.]*$/gm,
  /(?<=\bnonisolated|\bthrows)\([\w. ]+\)/g,
  /\b(sending|consume|unsafe)(?= (?!(in|is|as|else)\b)[\w@(])/g,
  /await\b(?<=(\b(if|guard|while)|,)\s+(let|var) \w+(: [\w[\]]+)? =\s+(try[?!]? )?await)/g,
];

/** The names that the conditions of an `if`, `guard` or `while` bind. The pattern of a `case` counts as one. */
const bound = (node: SgNode) =>
  node
    .children()
    .filter(
      (child) => child.is("pattern") || (child.prev()?.is("value_binding_pattern") && child.is("simple_identifier")),
    );

/** `if let cart {` takes its value from the outer `cart`. A pattern has no value of its own, so the keyword stands in. */
const boundValues = (node: SgNode) =>
  bound(node).map((name) => {
    if (name.is("pattern")) return node.child(0) ?? name;
    const sign = name.next()?.is("type_annotation") ? name.next()?.next() : name.next();
    return (sign?.text() === "=" && sign.next()) || name;
  });

const conditions: Shape = { kind: "variable", name: bound, value: boundValues };
const patterns: Shape = { kind: "variable", name: boundInPatterns, value: () => [], binds: true };

function boundInPatterns(node: SgNode): SgNode[] {
  return node.children().filter((child) => /pattern$/.test(kindOf(child)) && /\b(let|var)\b/.test(child.text()));
}

const result = (node: SgNode) => node.children().filter((child) => child.prev()?.text() === "->" && child.isNamed());
const callable: Shape = {
  kind: "function",
  name: (node) => node.fieldChildren("name").slice(0, 1),
  parameters: "(+)",
  type: result,
};
const scope: Shape = { kind: "function", name: () => [] };
const type: Shape = { kind: "type", bases: "inheritance_specifier" };
const extension: Shape = { ...type, kind: "block", receiver: "name" };

export const syntax: SyntaxFacts = {
  grammar: "@ast-grep/lang-swift",
  extensions: ["swift"],
  family: "swift",
  functionKeyword: "func",
  forGrammar: (text) =>
    misread.reduce((plain, pattern) => plain.replace(pattern, blank), text).replaceAll("= #_", "= __"),
  declarations: {
    class_declaration: {
      ...type,
      unless: (node) => (node.field("name")?.is("type_identifier") ? undefined : extension),
    },
    protocol_declaration: type,
    typealias_declaration: { kind: "type", name: "type_identifier", bases: "=" },
    associatedtype_declaration: { kind: "type", name: "type_identifier" },
    function_declaration: callable,
    protocol_function_declaration: callable,
    init_declaration: { ...callable, name: "init" },
    subscript_declaration: { ...scope, parameters: "(+)", body: "computed_property" },
    deinit_declaration: scope,
    computed_property: scope,
    willset_didset_block: scope,
    lambda_literal: { ...scope, parameters: "type/lambda_function_type_parameters" },
    enum_entry: { kind: "constant" },
    property_declaration: {
      kind: "variable",
      name: "pattern",
      type: "type_annotation",
      body: "computed_property|willset_didset_block",
    },
    protocol_property_declaration: { kind: "field", name: "name/bound_identifier", type: "type_annotation" },
    if_statement: { ...conditions, binds: true },
    while_statement: { ...conditions, binds: true },
    guard_statement: conditions,
    for_statement: { kind: "variable", name: "item", each: "collection", binds: true },
    switch_entry: patterns,
    catch_block: patterns,
    capture_list: { kind: "variable", name: "capture_list_item/=/../name", value: () => [], whole: "..", binds: true },
  },
  comments: ["comment", "multiline_comment"],
  literals: ["line_str_text", "multi_line_str_text", "str_escaped_char", "raw_string_literal", "regex_literal"],
  separators: ["?.", "."],
};
