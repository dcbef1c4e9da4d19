import { type Evidence, type Finding, fingerprintLength, type Severity } from "../../../policies/index.js";
import { sha256 } from "../../../util/index.js";
import type { Review } from "../../review/types.js";
import { inert } from "../inert.js";
import { claimsLeftOut, disputeLabel, placeOf } from "../wording.js";

export function messageFor(finding: Finding): string {
  const { title, why, fix, disputed, side } = finding;
  const parts = [
    title,
    // These formats know only the lines of the new version.
    side && `This is about removed code: ${placeOf(finding)}`,
    why,
    fix && `Fix: ${fix}`,
    disputed && `${disputeLabel} ${disputed}`,
  ];
  return inert(parts.filter(Boolean).join("\n"));
}

/** The places that support a finding, in the new version. */
export const relatedTo = ({ evidence }: Finding): Evidence[] => evidence.slice(1).filter(({ side }) => !side);

/** SARIF's and rdjson's three levels. */
export const levelOf = (severity: Severity): 0 | 1 | 2 => (severity === "low" ? 2 : severity === "medium" ? 1 : 0);

export const gapRuleId = "review-incomplete";

/** Why an empty list of findings would mislead; nothing for a complete review. */
export function gapsIn({ status, failures, coverage }: Review): { path?: string; text: string }[] {
  if (status === "complete") return [];
  const causes = status === "unconfirmed" ? [claimsLeftOut] : failures;
  const unread = coverage.files.filter((file) => file.status === "unreviewed");
  return [
    { text: inert(`The review is ${status}: ${causes.join("; ") || "some files were not read"}`) },
    ...unread.map(({ path, reason }) => ({ path, text: inert(`Not reviewed: ${reason ?? "not reached"}`) })),
  ];
}

/** Formats without a status of their own, and viewers that ignore it, show each gap as a finding. */
export function findingsWithGaps(review: Review): Finding[] {
  const gaps = gapsIn(review).map(
    ({ path = review.coverage.files[0]?.path ?? ".", text }): Finding => ({
      ...{ path, fromLine: 1, toLine: 1, category: "defect", severity: "high", scope: "file", source: "rule" },
      ...{ title: text, why: "", fix: "", ruleId: gapRuleId, confidence: 1, evidence: [] },
      fingerprint: sha256([path, text]).slice(0, fingerprintLength),
    }),
  );
  return [...review.findings, ...gaps];
}
