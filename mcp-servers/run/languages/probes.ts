import type { SgNode } from "@ast-grep/napi";
import { spliced, unique, wordsInCode } from "../../../util/index.js";
import { findKinds, isScriptFunction, kindOf, lineOf, type SourceFile } from "../../symbols/index.js";
import { endOf, isName, isStatement, nodeOf, startOf } from "../nodes.js";
import type { Callable } from "./types.js";

/** Text that goes before a node, and after it. */
interface Wrap {
  node: SgNode;
  before: string;
  after?: string;
  /** Characters at the node's start that `before` replaces. */
  drops?: number;
}

export const isFunction = (node: SgNode): boolean => isScriptFunction(kindOf(node));

/** A JavaScript or TypeScript file that tells the harness which lines run, and lets a script use its private names. */
export function withProbes(file: SourceFile, lifted: Callable[]): string {
  const nodes = lifted.map(({ name, declaration }) => ({ name, node: nodeOf(declaration) }));
  const wraps = [...tolerantTop(file.root), ...probes(file), ...nodes.flatMap(kept)];
  // The copy serves where the function around it did not run while the module loaded.
  const copies = nodes.map(({ name, node }) => {
    const [start, end] = [startOf(node), endOf(node)];
    const text = wrapped(
      file.text,
      wraps.filter((wrap) => startOf(wrap.node) > start && endOf(wrap.node) <= end),
      start,
      end,
    );
    const value = node.kind() === "method_definition" ? `Object.values({${text}})[0]` : text;
    const variables = outerVariables(node).map((each) => `let ${each} = __standIn("${each}");`);
    // An arrow function takes `this` from where it is made.
    const made = `(function () {${variables.join("")} return (${value}) }).call(__standIn("this"))`;
    return `${name}: (...__args) => (__kept.get("${name}") ?? ${made}).apply(__standIn("this"), __args)`;
  });
  const names = [...topNames(file), ...copies].join(",\n");
  const whole = wrapped(file.text, wraps, 0, file.text.length).replace(/^#!.*/, "");
  return `${whole}\n;__expose(${JSON.stringify(file.path)}, {${names}});`;
}

/** At one place, what ends comes before what starts. Inner things end first, and outer ones start first. */
function wrapped(source: string, wraps: Wrap[], start: number, end: number): string {
  const insertions = wraps.flatMap(({ node, before, after = "", drops = 0 }, index) => [
    { at: startOf(node), text: before, drops, order: [1, -endOf(node), index] },
    { at: endOf(node), text: after, drops: 0, order: [0, -startOf(node), -index] },
  ]);
  insertions.sort((a, b) => a.at - b.at || (a.order.map((rank, at) => rank - (b.order[at] ?? 0)).find(Boolean) ?? 0));
  const edits = insertions.map(({ at, text, drops }) => ({ start: at - start, end: at + drops - start, text }));
  return spliced(source.slice(start, end), edits);
}

function kept({ name, node }: { name: string; node: SgNode }): Wrap[] {
  if (node.kind() === "method_definition") return [];
  if (!isStatement(node)) return [{ node, before: `__keep("${name}", `, after: ")" }];
  const own = node.field("name")?.text();
  return own ? [{ node, before: "", after: `;__keep("${name}", ${own});` }] : [];
}

function probes(file: SourceFile): Wrap[] {
  const probe = (node: SgNode) => `__reach(${JSON.stringify(`${file.path}:${lineOf(node)}`)})`;
  const blocks = findKinds(file.root, ["statement_block", "switch_case", "switch_default"]).flatMap((block): Wrap[] => {
    const parent = block.parent() ?? block;
    const brace = block.kind() === "statement_block" ? block.child(0) : undefined;
    return [
      ...(brace ? [{ node: brace, before: "", after: `${probe(isFunction(parent) ? parent : block)};` }] : []),
      ...block
        .children()
        .filter(isStatement)
        .map((node) => ({ node, before: `;${probe(node)};` })),
    ];
  });
  const loops = ["for_statement", "for_in_statement", "while_statement"];
  const unbraced = findKinds(file.root, ["if_statement", "else_clause", ...loops])
    .flatMap((node) => node.field("consequence") ?? node.field("body") ?? node.children())
    .filter(isStatement)
    .map((node) => ({ node, before: `{${probe(node)};`, after: "}" }));
  const arrows = findKinds(file.root, ["arrow_function"]).flatMap((arrow) => {
    const node = arrow.field("body");
    return node && node.kind() !== "statement_block" ? { node, before: `(${probe(arrow)}, `, after: ")" } : [];
  });
  // Decorators need a compiler, and a framework that is rarely at hand.
  const decorators = findKinds(file.root, ["decorator"]).map((node) => ({
    node,
    before: "",
    drops: node.text().length,
  }));
  return [...blocks, ...unbraced, ...arrows, ...decorators];
}

/** A statement at the top that fails, or that waits, must not keep the rest of the module from loading. */
function tolerantTop(root: SgNode): Wrap[] {
  const attempts = root.children().flatMap((statement): Wrap[] => {
    const isPlain = /^(expression|if|for|for_in)_statement$/.test(kindOf(statement));
    if (isPlain && !/^(namespace|module) /.test(statement.text()))
      return [{ node: statement, before: "try {", after: "} catch {}" }];
    return (statement.field("declaration") ?? statement).children().flatMap((declarator) => {
      const node = declarator.kind() === "variable_declarator" && declarator.field("value");
      if (!node || isFunction(node) || node.kind() === "class") return [];
      return { node, before: `__attempt("${/^[\w$]*/.exec(declarator.text())?.[0]}", () => (`, after: "))" };
    });
  });
  const waits = findKinds(root, ["await_expression"]).filter((node) => !node.ancestors().some(isFunction));
  return [...attempts, ...waits.map((node) => ({ node, before: "", drops: "await".length }))];
}

function topNames(file: SourceFile): string[] {
  const imported = file.imports.filter(({ local, module, exported }) => module && !exported && isName(local));
  // Naming an import would keep the compiler from dropping one that is only a type.
  const getters = imported.map(({ local, module, member }) => {
    const value = member === "default" ? "all.default ?? all" : member ? `all.${member}` : "all";
    return `get "${local}"() { const all = require(${JSON.stringify(module)}); return ${value} }`;
  });
  const declared = file.root.children().flatMap((top) => {
    const statement = top.field("declaration") ?? top;
    const declarators = statement.children().filter((node) => node.kind() === "variable_declarator");
    const names = [statement, ...declarators].flatMap((node) => node.field("name") ?? []);
    return names.flatMap((pattern) =>
      boundBy(pattern).flatMap((name) => [
        `get "${name}"() { return ${name} }`,
        ...(/^(let|var)\b/.test(statement.text()) ? [`set "${name}"(__value) { ${name} = __value }`] : []),
      ]),
    );
  });
  return [...getters, ...declared];
}

/** A class's name is a type's in TypeScript. */
const boundBy = (pattern: SgNode) =>
  (pattern.isLeaf() ? [pattern] : findKinds(pattern, ["identifier", "shorthand_property_identifier_pattern"])).map(
    (name) => name.text(),
  );

/** The variables of the functions around a node that it uses. */
function outerVariables(node: SgNode): string[] {
  const outer = node.ancestors().filter(isFunction);
  const used = new Set(wordsInCode(node.text()));
  const bindings = outer.flatMap((scope) => {
    const own = findKinds(scope, ["variable_declarator", "function_declaration"]).filter(
      (each) => each.ancestors().find(isFunction)?.id() === scope.id(),
    );
    return [scope.field("parameters") ?? scope.field("parameter"), ...own.map((each) => each.field("name"))];
  });
  return unique(bindings.flatMap((pattern) => (pattern ? boundBy(pattern) : []))).filter((name) => used.has(name));
}
