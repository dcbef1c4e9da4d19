import { memoize } from "../../util/index.js";
import type { SourceFile } from "../symbols/index.js";
import { type Range, rangeOf } from "../symbols/source/parts.js";

/** Where the grammar lost its way. A token that it had to make up has an empty range. */
export const grammarErrors = memoize(
  (source: SourceFile): Range[] =>
    source.root
      .findAll({ rule: { any: [{ kind: "ERROR" }, { regex: "^$" }] } })
      .filter((node) => node.is("ERROR") || !node.isNamed())
      .map(rangeOf),
  new WeakMap(),
);

/** Whether what the grammar made of these lines is in doubt. */
export const isMisread = (source: SourceFile, { start, end }: Range): boolean =>
  grammarErrors(source).some(
    (error) => source.lineAt(error.start) <= source.lineAt(end) && source.lineAt(start) <= source.lineAt(error.end),
  );
