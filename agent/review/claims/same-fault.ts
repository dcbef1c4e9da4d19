import {
  atLeast,
  byPlace,
  bySeverity,
  cites,
  type Finding,
  isGrave,
  type Span,
  scopes,
} from "../../../policies/index.js";
import { likeness, plainWords, textOf } from "./words.js";

/** On the same lines, restatements of one fault share about half their words or more, and other faults a third or less. */
const sameFaultLikeness = 0.45;

type Worded = Span & Pick<Finding, "title" | "why" | "category" | "severity"> & { evidence: Span[] };

const sameKind = (a: Worded, b: Worded) => (a.category === "security") === (b.category === "security");

export const sameWords = (a: Worded, b: Worded): boolean => plainWords(textOf(a)) === plainWords(textOf(b));

/**
 * Whether `a` says all that `b` does. Place alone does not decide this: one line can hold two faults. Nor can words be
 * trusted, since both name the same code, so nothing covers a graver finding, and under another title only a hole
 * covers a security hole.
 */
export function covers(a: Worded, b: Worded): boolean {
  if (!atLeast(a.severity, b.severity) || !(cites(a, b) || cites(b, a))) return false;
  return a.title === b.title || (sameKind(a, b) && likeness(textOf(a), textOf(b)) >= sameFaultLikeness);
}

/** Wherever they stand. A title alone will not do, since one such as "Missing check" fits many faults. */
const saysTheSame = (a: Worded, b: Worded): boolean =>
  sameWords(a, b) ||
  (plainWords(a.title) === plainWords(b.title) && likeness(a.why || a.title, b.why || b.title) >= sameFaultLikeness);

/** `kept`, with the places of `other` that it lacks. A blank line is no evidence. */
export function joined(kept: Finding, other: Finding): Finding {
  const added = other.evidence.filter((span) => span.quote.trim() && !cites(kept, span));
  const evidence = [...kept.evidence, ...added];
  const reached = added.length
    ? [kept.scope, added.every(({ path }) => path === kept.path) ? other.scope : "repo"]
    : [];
  const scope = scopes.findLast((one) => reached.includes(one)) ?? kept.scope;
  const proof = kept.proof ?? other.proof;
  return { ...kept, evidence, scope, ...(proof && { proof }) };
}

/** One finding for each cause, with its other places as evidence. The gravest speaks for the rest, or else the first. */
export function merged(findings: Finding[]): Finding[] {
  const kept: Finding[] = [];
  for (const finding of findings.toSorted(bySeverity)) {
    const index = kept.findIndex(
      (other) => covers(other, finding) || (sameKind(other, finding) && saysTheSame(other, finding)),
    );
    if (index < 0) kept.push(finding);
    else kept[index] = joined(kept[index] as Finding, finding);
  }
  return kept.sort(byPlace);
}

/** A model may grade a proven fault higher than its rule does. Once both block a change, that makes no second fault. */
const restates = (claim: Finding, proven: Finding): boolean =>
  covers(isGrave(proven) ? { ...proven, severity: "critical" } : proven, claim);

/** Each claim that restates a proven finding joins it. The others remain. */
export function joinProven(proven: Finding[], claims: Finding[]): { proven: Finding[]; claims: Finding[] } {
  return {
    proven: proven.map((finding) => claims.filter((claim) => restates(claim, finding)).reduce(joined, finding)),
    claims: claims.filter((claim) => !proven.some((finding) => restates(claim, finding))),
  };
}
