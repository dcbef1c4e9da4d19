import type { Span } from "../../../policies/index.js";
import { type Change, linesOf } from "../../repo/index.js";
import { unpaired } from "../unpaired.js";
import type { Placed } from "./reports/place.js";

/** The head lines of each changed file that were added, or that now follow a removal. */
export const touchedLines = (change: Change): Map<string, number[]> =>
  new Map(change.files.map((file) => [file.path, linesOf(file, "+", "-").map(({ newLine }) => newLine)]));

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
  const touched = touchedLines(change);
  const untouchedFirst = [false, true].flatMap((wanted) => head.filter((each) => isTouched(each, touched) === wanted));
  const moved = base.map((each) => ({ ...each, path: renamed.get(each.path) ?? each.path }));
  const introduced = new Set(unpaired(untouchedFirst, moved, (each) => JSON.stringify([each.path, likeness(each)])));
  return { introduced: [...introduced], old: untouchedFirst.filter((each) => !introduced.has(each)) };
}
