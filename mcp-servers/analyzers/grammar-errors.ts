import type { SgNode } from "@ast-grep/napi";
import { memoize } from "../../util/index.js";
import { type Range, rangeOf, type SourceFile } from "../symbols/index.js";

/** Where the grammar lost its way. A token that it had to make up, such as a lost semicolon, has no text. */
export const errorNodes = (root: SgNode): SgNode[] =>
  root
    .findAll({ rule: { any: [{ kind: "ERROR" }, { regex: "^$" }] } })
    .filter((node) => node.is("ERROR") || !node.isNamed());

export const grammarErrors = memoize(
  (source: SourceFile): Range[] => errorNodes(source.root).map(rangeOf),
  new WeakMap(),
);

/** Whether what the grammar made of these lines is in doubt. */
export const isMisread = (source: SourceFile, { start, end }: Range): boolean =>
  grammarErrors(source).some(
    (error) => source.lineAt(error.start) <= source.lineAt(end) && source.lineAt(start) <= source.lineAt(error.end),
  );
