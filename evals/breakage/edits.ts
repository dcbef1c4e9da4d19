import type { SgNode } from "@ast-grep/napi";
import { endOf, startOf } from "../../mcp-servers/run/nodes.js";

export interface Edit {
  from: number;
  to: number;
  text: string;
}

export const kindOf = (node?: SgNode | null): string => String(node?.kind() ?? "");

export const replace = (node: SgNode, text: string): Edit => ({ from: startOf(node), to: endOf(node), text });
export const insert = (at: number, text: string): Edit => ({ from: at, to: at, text });

export const lineStart = (text: string, offset: number): number => text.slice(0, offset).lastIndexOf("\n") + 1;

/** The whole lines from one node to another. */
export const removeLines = (text: string, first: SgNode, last = first): Edit => ({
  from: lineStart(text, startOf(first)),
  to: text.indexOf("\n", endOf(last) - 1) + 1 || text.length,
  text: "",
});

/** Undefined when two edits overlap. */
export function applyEdits(text: string, edits: Edit[]): string | undefined {
  let [result, at] = ["", 0];
  for (const edit of edits.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
    if (edit.from < at) return undefined;
    result += text.slice(at, edit.from) + edit.text;
    at = edit.to;
  }
  return result + text.slice(at);
}

/** Every named node under the root, in source order. Unlike a search by kind, it is valid in every grammar. */
export const nodesMatching = (root: SgNode, regex: string): SgNode[] =>
  root.findAll({ rule: { pattern: "$NODE", regex } });

export const itemsOf = (list?: SgNode | null): SgNode[] =>
  (list?.children() ?? []).filter((child) => child.isNamed() && !kindOf(child).includes("comment"));
