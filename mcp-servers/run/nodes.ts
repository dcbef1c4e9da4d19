import type { SgNode } from "@ast-grep/napi";
import type { Declaration, SourceFile } from "../symbols/index.js";

export const kindOf = (node?: SgNode | null): string => String(node?.kind() ?? "");
export const startOf = (node: SgNode): number => node.range().start.index;
export const endOf = (node: SgNode): number => node.range().end.index;
export const lineOf = (node: SgNode): number => node.range().start.line + 1;

/** The items of a list, or the operands of an expression. */
export const itemsOf = (list?: SgNode | null): SgNode[] =>
  (list?.children() ?? []).filter((child) => child.isNamed() && !kindOf(child).includes("comment"));

/** The nodes that hold an offset, outermost first. */
export function nodesAround(file: SourceFile, at: number): SgNode[] {
  const nodes = [file.root];
  for (const node of nodes) {
    const children = node.children();
    let [low, high] = [0, children.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (endOf(children[middle] as SgNode) <= at) low = middle + 1;
      else high = middle;
    }
    const child = children[low];
    if (child && startOf(child) <= at) nodes.push(child);
  }
  return nodes;
}

export const nodeOf = ({ file, headerEnd, syntax }: Declaration): SgNode =>
  nodesAround(file, headerEnd - 1).findLast((node) => node.kind() === syntax) ?? file.root;

/** A run notes only the first line of a statement. */
export const statementAround = (file: SourceFile, at: number): SgNode | undefined =>
  nodesAround(file, at).findLast((node) => /_(statement|declaration|signature)$/.test(kindOf(node)));
