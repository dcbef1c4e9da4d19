import { type Facts, importsOfTree, type Shape } from "./facts.js";

const callable: Shape = { kind: "function", type: "return_type" };
const pattern: Shape = { kind: "variable", name: "pattern" };

export const rust: Facts = {
  extensions: ["rs"],
  family: "rust",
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
  imports: {
    // A private `use` is still visible to the modules below.
    use_declaration: (text) =>
      importsOfTree(text.replace(/^.*?\buse\b|;/gs, "")).map((item) => ({ ...item, exported: true })),
  },
  modules: "file",
  separators: ["::", "."],
  parameterOrder: "name: type",
  self: ["self", "Self"],
  parent: [],
  openTypes: true,
};
