import type { Span } from "../../policies/index.js";
import { touches, type Unit } from "./plan.js";
import type { Assignment } from "./planner.js";

/** What programs found in and around some code. */
export type Found = Pick<Assignment, "known" | "leads" | "uses" | "behaviour">;

export const nothingFound: Found = { known: [], leads: [], uses: [], behaviour: [] };

export type Share = Found & { unit: Unit };

/** Gives each unit what concerns it. What no unit shows, such as the uses of a deleted file, goes to the first. */
export function shareOut(units: Unit[], { known, leads, uses, behaviour }: Found): Share[] {
  const ownerOf = (spans: Span[]) => units.find((unit) => spans.some((span) => touches(unit, span))) ?? units[0];
  const leadOwners = leads.map((lead) => ownerOf(lead.evidence));
  const useOwners = uses.map(({ at }) => ownerOf([at]));
  return units.map((unit) => ({
    unit,
    known: known.filter(({ evidence }) => evidence.some((span) => touches(unit, span))),
    leads: leads.filter((_, index) => leadOwners[index] === unit),
    behaviour: behaviour.filter(({ at }) => touches(unit, at)),
    uses: uses.filter(({ at }, index) => useOwners[index] === unit || touches(unit, at)),
  }));
}
