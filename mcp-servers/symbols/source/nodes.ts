import type { SgNode } from "@ast-grep/napi";

export const kindOf = (node?: SgNode | null): string => String(node?.kind() ?? "");
export const lineOf = (node: SgNode): number => node.range().start.line + 1;

/** The items of a list, or the operands of an expression. */
export const itemsOf = (list?: SgNode | null): SgNode[] =>
  (list?.namedChildren() ?? []).filter((child) => !kindOf(child).includes("comment"));
