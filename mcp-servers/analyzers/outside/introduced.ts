import { newMatches, withoutSpace } from "../../../util/index.js";
import type { Change } from "../../repo/index.js";
import { isTouched } from "../changed-code.js";
import type { Placed, PlacedReport } from "./reports/place.js";

/** Splits head's diagnostics by whether base has them too. */
export function compareWithBase(
  head: Placed[],
  base: Placed[],
  change: Change,
  likeness = (each: Placed) => [each.diagnostic.ruleId, each.code && withoutSpace(each.code)],
): { introduced: Placed[]; old: Placed[] } {
  const renamed = new Map(change.files.map(({ oldPath, path }) => [oldPath, path]));

  const moved = base.map((each) => ({ ...each, path: renamed.get(each.path) ?? each.path }));
  const introduced = new Set(
    newMatches(
      head,
      moved,
      (each) => isTouched(each, change),
      (each) => JSON.stringify([each.path, likeness(each)]),
    ),
  );
  return { introduced: [...introduced], old: head.filter((each) => !introduced.has(each)) };
}

/** The same for an analyzer's reports. Where it could not read all of base, only the diff can say what is new. */
export function compareReports(head: Placed[], base: PlacedReport | undefined, change: Change) {
  const { introduced, old } = compareWithBase(head, base?.placed ?? [], change);
  const isNew = (each: Placed) => !base?.failures.length || isTouched(each, change);
  return { introduced: introduced.filter(isNew), old: [...old, ...introduced.filter((each) => !isNew(each))] };
}
