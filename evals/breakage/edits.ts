import type { SgNode } from "@ast-grep/napi";
import { endOf, startOf } from "../../mcp-servers/run/nodes.js";
import { rangeOf } from "../../mcp-servers/symbols/index.js";
import type { Splice } from "../../util/index.js";

export const replace = (node: SgNode, text: string): Splice => ({ ...rangeOf(node), text });
export const insert = (at: number, text: string): Splice => ({ start: at, end: at, text });

export const lineStart = (text: string, offset: number): number => text.slice(0, offset).lastIndexOf("\n") + 1;

/** The whole lines from one node to another. */
export const removeLines = (text: string, first: SgNode, last = first): Splice => ({
  start: lineStart(text, startOf(first)),
  end: text.indexOf("\n", endOf(last) - 1) + 1 || text.length,
  text: "",
});

/** Every named node under the root, in source order. Unlike a search by kind, it is valid in every grammar. */
export const nodesMatching = (root: SgNode, regex: string): SgNode[] =>
  root.findAll({ rule: { pattern: "$NODE", regex } });
