import type { SgNode } from "@ast-grep/napi";
import type { Selector } from "../languages/index.js";
import { itemsOf } from "./nodes.js";

/** Besides a field, a kind and `..`, a step can be `*` (every named child) or `=` (what follows that sign). */
function step(node: SgNode, name: string): SgNode[] {
  if (name === "..") return [node.parent()].filter((parent) => parent !== null);
  if (name === "*") return itemsOf(node);
  const fields = node.fieldChildren(name).filter((child) => child.isNamed());
  if (fields.length) return fields;
  const children = node.children().filter((child) => child.kind() === name);
  return name === "=" ? children.flatMap((sign) => sign.next() ?? []) : children;
}

export function select(node: SgNode, selector: Selector | undefined): SgNode[] {
  if (typeof selector !== "string") return selector?.(node) ?? [];
  for (const alternative of selector.split("|")) {
    const found = alternative
      .split("+")
      .flatMap((way) => way.split("/").reduce((nodes, name) => nodes.flatMap((at) => step(at, name)), [node]));
    if (found.length) return found;
  }
  return [];
}
