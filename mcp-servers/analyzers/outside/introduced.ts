import type { Span } from "../../../policies/index.js";
import { tally } from "../../../util/index.js";
import { addedLines, type Change } from "../../repo/index.js";
import type { Placed } from "./reports/place.js";

/** The head lines of each changed file that were added, or that now follow a removal. */
export const touchedLines = (change: Change): Map<string, number[]> =>
  new Map(
    change.files.map((file) => {
      const afterRemoval = file.hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind === "-"));
      const lines = new Set([...addedLines(file), ...afterRemoval.map(({ newLine }) => newLine)]);
      return [file.path, [...lines].sort((a, b) => a - b)];
    }),
  );

export const isTouched = ({ path, fromLine, toLine }: Span, touched: Map<string, number[]>): boolean =>
  touched.get(path)?.some((line) => fromLine <= line && line <= toLine) ?? false;

/**
 * Splits head's diagnostics by whether base has them too. Each one in base accounts for one alike in head,
 * and for an untouched one first, so that the second of two identical lines is the new one.
 */
export function compareWithBase(
  head: Placed[],
  base: Placed[],
  change: Change,
  likeness = (each: Placed) => [each.diagnostic.ruleId, each.code?.replace(/\s+/g, "")],
): { introduced: Placed[]; old: Placed[] } {
  const renamed = new Map(change.files.map(({ oldPath, path }) => [oldPath, path]));
  const keyOf = (each: Placed, path: string) => JSON.stringify([path, likeness(each)]);
  const unmatched = tally(base.map((each) => keyOf(each, renamed.get(each.path) ?? each.path)));
  const touched = touchedLines(change);
  const result = { introduced: [] as Placed[], old: [] as Placed[] };
  for (const wanted of [false, true]) {
    for (const each of head.filter((span) => isTouched(span, touched) === wanted)) {
      const key = keyOf(each, each.path);
      const left = unmatched.get(key) ?? 0;
      unmatched.set(key, left - 1);
      result[left > 0 ? "old" : "introduced"].push(each);
    }
  }
  return result;
}
