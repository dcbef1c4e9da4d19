import type { SgNode } from "@ast-grep/napi";
import { countLeading, wordsInCode } from "../../util/index.js";
import { type Declaration, kindOf, rangeOf, type SourceFile } from "../symbols/index.js";

export const startOf = (node: SgNode): number => rangeOf(node).start;
export const endOf = (node: SgNode): number => rangeOf(node).end;

export const isName = (text: string): boolean => wordsInCode(text)[0] === text;

/** The nodes that hold an offset, outermost first. */
export function nodesAround(file: SourceFile, at: number): SgNode[] {
  const nodes = [file.root];
  for (const node of nodes) {
    const children = node.children();
    const child = children[countLeading(children, (each) => endOf(each) <= at)];
    if (child && startOf(child) <= at) nodes.push(child);
  }
  return nodes;
}

export const nodeOf = ({ file, headerEnd, syntax }: Declaration): SgNode =>
  nodesAround(file, headerEnd - 1).findLast((node) => node.kind() === syntax) ?? file.root;

export const isStatement = (node: SgNode): boolean => /_(statement|declaration)$/.test(kindOf(node));

/** A run notes only the first line of a statement. */
export const statementAround = (file: SourceFile, at: number): SgNode | undefined =>
  nodesAround(file, at).findLast((node) => isStatement(node) || kindOf(node).endsWith("_signature"));
