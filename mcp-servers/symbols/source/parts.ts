import type { SgNode } from "@ast-grep/napi";
import type { Selector, Shape } from "../languages/index.js";
import { kindOf } from "./nodes.js";
import { select } from "./select.js";

/** Offsets into a file's text; `end` is excluded. */
export interface Range {
  start: number;
  end: number;
}

export function rangeOf(node: SgNode): Range {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
}

export const holds = (range: Range, offset: number): boolean => range.start <= offset && offset < range.end;

export const encloses = (outer: Range, inner: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** Whether a range has a part in a line, be it only the line end. */
export const touchesLine = (range: Range, line: Range): boolean => range.start <= line.end && line.start < range.end;

type PartName = Exclude<keyof Shape, "kind" | "binds" | "list" | "unless" | "hasMembers"> | "block";

const isBlock = /block|body|statements|statement_list|compound|^(for|if)_/;

function blockAround(node: SgNode): SgNode[] {
  const up = node.parent();
  return !up ? [] : isBlock.test(kindOf(up)) ? [up] : blockAround(up);
}

const fields = new Set(["name", "type", "value", "parameters", "body"]);
const none: Range[] = [];

/** Where the parts of one declaration are. Most are never asked for, so each is read from the tree on first use. */
export class Parts {
  readonly #read: Partial<Record<PartName, Range[]>> = {};
  #node: SgNode | undefined;

  constructor(
    node: SgNode,
    private readonly shape: Shape,
  ) {
    this.#node = node;
  }

  get(name: PartName): Range[] {
    const known = this.#read[name];
    if (known || !this.#node) return known ?? none;
    const selector: Selector | undefined = name === "block" ? blockAround : this.shape[name];
    if (!selector && !fields.has(name)) return none;
    const nodes = selector ? select(this.#node, selector) : this.#node.fieldChildren(name);
    this.#read[name] = nodes.length ? nodes.map(rangeOf) : none;
    return this.#read[name];
  }

  /** Reads the parts that can still be asked for, and lets go of the tree. */
  detach(names: PartName[]): void {
    for (const name of names) this.get(name);
    this.#node = undefined;
  }
}
