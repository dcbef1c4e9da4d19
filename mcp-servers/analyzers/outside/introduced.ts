import { unpaired, withoutSpace } from "../../../util/index.js";
import type { Change } from "../../repo/index.js";
import { isTouched } from "../changed-code.js";
import type { Placed, PlacedReport } from "./reports/place.js";

/**
 * Splits head's diagnostics by whether base has them too. Each one in base accounts for one alike in head,
 * and for an untouched one first, so that the second of two identical lines is the new one.
 */
export function compareWithBase(
  head: Placed[],
  base: Placed[],
  change: Change,
  likeness = (each: Placed) => [each.diagnostic.ruleId, each.code && withoutSpace(each.code)],
): { introduced: Placed[]; old: Placed[] } {
  const renamed = new Map(change.files.map(({ oldPath, path }) => [oldPath, path]));

  const untouchedFirst = [false, true].flatMap((wanted) => head.filter((each) => isTouched(each, change) === wanted));
  const moved = base.map((each) => ({ ...each, path: renamed.get(each.path) ?? each.path }));
  const introduced = new Set(unpaired(untouchedFirst, moved, (each) => JSON.stringify([each.path, likeness(each)])));
  return { introduced: [...introduced], old: untouchedFirst.filter((each) => !introduced.has(each)) };
}

/** The same for an analyzer's reports. Where it could not read all of base, only the diff can say what is new. */
export function compareReports(head: Placed[], base: PlacedReport | undefined, change: Change) {
  const { introduced, old } = compareWithBase(head, base?.placed ?? [], change);
  const isNew = (each: Placed) => !base?.failures.length || isTouched(each, change);
  return { introduced: introduced.filter(isNew), old: [...old, ...introduced.filter((each) => !isNew(each))] };
}
