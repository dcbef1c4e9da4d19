import {
  anotherThan,
  type Deviation,
  deviationFor,
  type Finding,
  reaches,
  resemblesRuleId,
  ruleIdOf,
} from "../../policies/index.js";
import type { Dismissal } from "./types.js";

export interface Waivers {
  deviations: Deviation[];
  dismissals: Dismissal[];
  now: Date;
}

export const waiversOf = ({ deviations }: Pick<Waivers, "deviations">, dismissals: Dismissal[]): Waivers => ({
  deviations,
  dismissals,
  now: new Date(),
});

/** The finding, with its `waiver` if it has one. */
export function withWaiver(finding: Finding, waivers: Waivers): Finding {
  const deviation = deviationFor(finding, waivers.deviations, waivers.now);
  if (deviation) {
    const { rationale, owner, expires } = deviation;
    return { ...finding, waiver: { kind: "deviation", rationale, owner, expires } };
  }
  const named = waivers.dismissals.filter((dismissal) => dismissal.fingerprint === finding.fingerprint);
  if (!named.length) return finding;
  const dismissal = dismissalFor(finding, named);
  if (dismissal) return { ...finding, waiver: { kind: "dismissal", rationale: dismissal.reason, owner: dismissal.by } };
  return withWaiver(anotherThan(finding), waivers);
}

/** A program's fingerprint names a fault, but a model's only a line. */
export const dismissalFor = <One extends Dismissal>(finding: Finding, dismissals: One[]): One | undefined =>
  dismissals.find(
    (one) => one.fingerprint === finding.fingerprint && (finding.source !== "model" || reaches(one, finding)),
  );

/** Why a deviation that seems to be meant for this finding did not waive it. */
export function nearMisses(finding: Finding, { deviations, now }: Waivers): string[] {
  const id = ruleIdOf(finding).toLowerCase();
  return deviations.flatMap((deviation) => {
    const written = deviation.rule.toLowerCase();
    const isAlike = resemblesRuleId(written, id);
    if (!isAlike || !deviationFor(finding, [{ ...deviation, rule: id, expires: undefined }], now)) return [];
    return written === id
      ? `The deviation for ${deviation.rule} in ${deviation.path} expired on ${deviation.expires}.`
      : `A deviation names the rule ${deviation.rule}, which does not cover ${ruleIdOf(finding)}. Is it misspelt?`;
  });
}
