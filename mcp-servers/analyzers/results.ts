import type { CheckResult, Hit } from "./types.js";

export const titleOf = (hit: Hit): string => hit.title ?? hit.rule.title;
export const severityOf = (hit: Hit) => hit.severity ?? hit.rule.severity;
export const isLead = (hit: Hit): boolean => (hit.certainty ?? hit.rule.certainty) === "lead";

/** The lists of several results as those of one. With none, it is an empty result to fill. */
export const combined = (results: CheckResult[] = []): Required<Omit<CheckResult, "build">> => ({
  hits: results.flatMap(({ hits }) => hits),
  preExisting: results.flatMap(({ preExisting = [] }) => preExisting),
  failures: results.flatMap(({ failures = [] }) => failures),
  notes: results.flatMap(({ notes = [] }) => notes),
  unchecked: results.flatMap(({ unchecked = [] }) => unchecked),
});
