import { unique } from "../../util/index.js";
import { type Found, type Share, shareOut } from "./assign.js";
import type { Excerpt } from "./excerpt.js";
import { accountsOf } from "./gather.js";
import type { Reading } from "./investigate.js";
import { pack, type Unit } from "./plan.js";
import type { Assignment, Planner } from "./planner.js";
import { isReadInFull, readUnits } from "./read-units.js";
import { StoredReadings } from "./stored-readings.js";

interface Options extends Pick<Assignment, "task"> {
  /** The most tokens in a unit. */
  budget: number;
  onRead(readings: Reading[]): void;
}

/** What a unit is told. `accounts` are those of stored readings, and `count` is the number of units to read. */
type Briefing = (
  unit: Unit,
  accounts: Record<string, string>,
  count: number,
) => Pick<Assignment, "preface" | "weighsIntent"> & Partial<Assignment>;

/** A reading of each excerpt: the stored one where it still holds, else a new one. `units` are those that were left to read. */
export async function readExcerpts(
  planner: Planner,
  excerpts: Excerpt[],
  found: Found,
  { budget, task, onRead }: Options,
  brief: Briefing,
) {
  const shares = shareOut(
    excerpts.map((excerpt) => ({ excerpts: [excerpt], tokens: 0 })),
    found,
  );
  const stored = new StoredReadings(planner, shares, task);
  const recalled = await stored.recall();
  const accounts = accountsOf(recalled.readings);

  const fresh = shares.filter((share) => !recalled.shares.has(share));
  const units = pack(
    fresh.flatMap(({ unit }) => unit.excerpts),
    budget,
  );
  const shows = (unit: Unit, share: Share) => share.unit.excerpts.some((excerpt) => unit.excerpts.includes(excerpt));
  const judges = recalled.carried.map(
    ({ shares }) => units.find((unit) => shares.some((share) => shows(unit, share))) ?? units[0],
  );
  const standing = recalled.readings.flatMap(({ claims }) => claims);
  const assignments = units.map((unit) => {
    const own = fresh.filter((share) => shows(unit, share));
    const carried = recalled.carried.flatMap(({ finding }, index) => (judges[index] === unit ? finding : []));
    const all = <T>(pick: (share: Found) => T[]) => unique(own.flatMap(pick));
    const around = {
      known: [...all(({ known }) => known), ...standing, ...carried],
      leads: all(({ leads }) => leads),
      uses: all(({ uses }) => uses),
      behaviour: all(({ behaviour }) => behaviour),
    };
    return { unit, task, carried, isEdit: recalled.shares.size > 0, ...around, ...brief(unit, accounts, units.length) };
  });
  const { outcomes, error } = await readUnits(planner, assignments, async ({ unit }, readings) => {
    await stored.keep(unit, readings);
    onRead(readings);
  });
  if (units.length && !error && outcomes.every(isReadInFull)) await stored.settle();
  const readings: Reading[] = [...recalled.readings, ...outcomes.flatMap((outcome) => outcome.readings)];
  return { readings, units, outcomes, error, keys: stored.keys() };
}
