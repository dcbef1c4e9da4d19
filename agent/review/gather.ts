import { withDistinctFingerprints } from "../../mcp-servers/analyzers/build-finding.js";
import { type Finding, isGrave, overlaps, type Span } from "../../policies/index.js";
import { groupBy } from "../../util/index.js";
import { covers, joinProven, merged } from "./claims/same-fault.js";
import type { Facts } from "./facts.js";
import type { Reading } from "./investigate.js";
import { mainClause } from "./main-clause.js";
import type { Planner } from "./planner.js";
import { confidenceFloor } from "./verdicts.js";

/** Of a model that cannot judge, in one review. */
const mostSuspicions = 3;

/** The claims and leads that pass the filter, with one finding for each cause. */
export function filtered({ policy, filter, isWaived }: Planner, readings: Reading[], known: Finding[]) {
  const floor = confidenceFloor[policy.config.filter];
  const [claims, leads] = [readings.flatMap((one) => one.claims), readings.flatMap((one) => one.leads)];
  const passing = claims.filter(({ confidence }) => !filter || confidence >= floor);
  const proven = [...known, ...leads.filter(({ confidence }) => confidence >= floor)];
  // What joins a waived finding is hidden with it. So only a restatement on its own lines may, and no graver one.
  const [waivedProven, waivedClaims] = [proven.filter(isWaived), passing.filter(isWaived)];
  const isHidden = (claim: Finding) =>
    [...waivedProven, ...waivedClaims].some(
      (waived) =>
        overlaps(waived, claim) &&
        covers(waived, claim) &&
        (waived.source !== "model" || waived.category === claim.category),
    );
  const open = joinProven(
    proven.filter((one) => !isWaived(one)),
    merged(passing.filter((one) => !isWaived(one) && !isHidden(one))),
  );
  const confirmed = [...open.proven, ...waivedProven, ...merged(waivedClaims), ...open.claims];
  const heldBack = [...claims, ...leads].filter(
    (one) =>
      one.confidence < floor &&
      one.confidence >= confidenceFloor.thorough &&
      !isWaived(one) &&
      ![...proven, ...passing].some((other) => covers(other, one)),
  );
  return { confirmed, heldBack };
}

/** A file that was read in parts keeps its first account. */
export const accountsOf = (readings: Reading[]): Record<string, string> =>
  Object.assign({}, ...readings.map(({ accounts }) => accounts).toReversed());

/**
 * What the readings of all parts amount to. `unchecked` claims are those of readings that did not end, and runs speak
 * for the lines that `ran`.
 */
export function gather(
  planner: Planner,
  readings: Reading[],
  known: Finding[],
  unchecked: Finding[],
  ran: Span[],
): Facts {
  const accounts = Object.entries(accountsOf(readings));
  const byText = groupBy(
    accounts.filter(([, text]) => text).sort(([a], [b]) => a.localeCompare(b)),
    ([, text]) => text,
  );
  const walkthrough = [...byText].map(([text, entries]) => {
    const paths = entries.map(([path]) => path);
    return { paths, text: planner.trusted ? text : mainClause(text, paths) };
  });

  if (!planner.trusted) {
    // Its words are no guide to whether it means a proven fault, so the place decides.
    const told = [...known.flatMap(({ evidence }) => evidence), ...ran];
    const isProven = (claim: Finding) => told.some((span) => overlaps(span, claim));
    const suspicions = [...readings.flatMap((one) => one.claims), ...unchecked].filter((claim) => !isProven(claim));
    return { walkthrough, unconfirmed: withDistinctFingerprints(merged(suspicions).slice(0, mostSuspicions)) };
  }

  const { confirmed, heldBack } = filtered(planner, readings, known);
  const distinct = withDistinctFingerprints([...confirmed, ...joinProven(confirmed, merged(unchecked)).claims]);
  const holdsGrave = heldBack.some(isGrave);
  return {
    walkthrough,
    findings: distinct.slice(0, confirmed.length),
    unconfirmed: distinct.slice(confirmed.length),
    weighed: readings.flatMap(({ leads }) => leads.map(({ fingerprint }) => fingerprint)),
    doubts: [
      ...(holdsGrave
        ? ['The filter held back a doubtful claim of high severity; the setting "thorough" shows it.']
        : []),
      ...readings.flatMap(({ gaps }) => gaps),
    ],
  };
}
