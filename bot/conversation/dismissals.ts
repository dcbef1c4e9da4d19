import { isDeepStrictEqual } from "node:util";
import { distance } from "fastest-levenshtein";
import type { Dismissal, Review } from "../../agent/review/index.js";
import { secretRule } from "../../mcp-servers/analyzers/secrets/rule.js";
import { isMasked } from "../../mcp-servers/repo/index.js";
import { atLeast, bySeverity, type Finding, quoteOf, reaches, type Severity } from "../../policies/index.js";
import { endOfDay, withoutSpace } from "../../util/index.js";
import type { Database, RequestKey } from "../database.js";
import type { KeptReview } from "../facts.js";
import { type Mark, markOf, pairMarks } from "../marker.js";

export interface Dismissed {
  id: string;
  mark: Mark;
  title: string;
  /** The flagged code, without white space. */
  code: string;
  by: string;
  reason: string;
  /** Set when it covers lookalikes in the whole repository: its last day (UTC). */
  until?: string;
  /** A standing note gave it. */
  byNote?: boolean;
  /** The ids of the other findings in its file when it was given. It did not name them, however alike they are. */
  beside?: string[];
  /** For a secret, its entry in `secretLines`. */
  secret?: string;
}

const codeOf = (finding: Finding): string => withoutSpace(quoteOf(finding)).slice(0, 2000);

export const dismissedAs = (
  finding: Finding,
  review: KeptReview,
  how: Pick<Dismissed, "id" | "by" | "reason" | "until" | "byNote">,
): Dismissed => ({
  ...how,
  mark: markOf(finding),
  title: finding.title,
  code: codeOf(finding),
  beside: dismissable(review).flatMap(({ path, fingerprint }) =>
    path === finding.path && fingerprint !== finding.fingerprint ? fingerprint : [],
  ),
  secret: review.secretLines?.[finding.fingerprint],
});

/** A security or compliance finding, which the change's author may not dismiss. */
export const isProtected = ({ category, ruleId }: Pick<Mark, "category" | "ruleId">): boolean =>
  category === "security" || /(^|[^a-z])(misra|autosar|cert)([^a-z]|c|$)/i.test(ruleId ?? "");

/** Only the model's own judgement can be overruled by a note, and never on security. */
export const yieldsToNotes = (finding: Finding): boolean =>
  finding.source === "model" && !finding.proof && !isProtected(finding);

/** Its code is masked, so it looks like any other secret. */
export const isSecret = (finding: Finding): boolean =>
  !finding.side && (finding.ruleId === secretRule.id || isMasked(quoteOf(finding)));

export interface AuthorRule {
  author: string;
  /** The lowest severity for which the author needs someone else's word. */
  blocksFrom?: Severity;
}

export const authorRule = (
  { mode, authorMayDismiss }: { mode: string; authorMayDismiss: boolean },
  author: string,
  failOn?: Severity,
): AuthorRule => ({ author, blocksFrom: mode === "enforcing" && !authorMayDismiss ? failOn : undefined });

/** An unknown severity counts as the gravest. Version 0.1 kept none, and its dismissals covered any. */
export const kindOf = ({ category, severity = "critical" }: Partial<Mark> = {}) => ({ category, severity });

export type Dismissable = Pick<Mark, "category" | "ruleId" | "severity">;

/** Why this person cannot dismiss them, if so. */
export function objectionTo(
  findings: Dismissable[],
  by: string,
  { author, blocksFrom }: AuthorRule,
): string | undefined {
  if (by !== author) return undefined;
  const blocks = blocksFrom && findings.some((one) => atLeast(kindOf(one).severity, blocksFrom));
  const what = findings.some(isProtected)
    ? "A security or compliance finding"
    : blocks && "A finding that blocks the merge";
  return what ? `${what} cannot be dismissed by the change's author. Ask a reviewer.` : undefined;
}

/** The request's own dismissals, and the repository's extended ones that have not expired. */
export async function dismissalsFor(db: Database, { repo, number }: RequestKey): Promise<Dismissed[]> {
  const rows = await db
    .selectFrom("dismissals")
    .select("data")
    .where("repo", "=", repo)
    .where((where) => where("number", "=", number).or("number", "is", null))
    .orderBy("id")
    .execute();
  return rows
    .map(({ data }): Dismissed => JSON.parse(data))
    .filter(({ until }) => !until || Date.now() < endOfDay(until));
}

export async function changeDismissals(
  db: Database,
  { repo, number }: RequestKey,
  { add = [], remove = [] }: { add?: Dismissed[]; remove?: Dismissed[] },
): Promise<void> {
  for (const { id } of remove)
    await db.deleteFrom("dismissals").where("repo", "=", repo).where("id", "=", id).execute();
  for (const one of add) {
    const row = { id: one.id, repo, number: one.until ? null : number, data: JSON.stringify(one) };
    await db.insertInto("dismissals").values(row).execute();
  }
}

const isOfKind = (mark: Mark, finding: Finding) => finding.ruleId === mark.ruleId && reaches(kindOf(mark), finding);

function looksLike(finding: Finding, { code }: Dismissed): boolean {
  const own = codeOf(finding);
  return own !== "" && !isSecret(finding) && distance(own, code) <= 0.2 * Math.max(own.length, code.length);
}

/** The findings that a dismissal could cover: all that no deviation waives. */
export const dismissable = ({ findings, suppressed }: Review): Finding[] => [
  ...findings,
  ...suppressed.filter(({ waiver }) => waiver?.kind === "dismissal"),
];

/** For each of the review's findings that has one, the dismissal that was given for it on this request. */
export function dismissalsOf(review: KeptReview, dismissals: Dismissed[]): Map<Finding, Dismissed> {
  const own = dismissals.filter(({ until }) => !until).map((dismissed) => ({ ...dismissed.mark, dismissed }));
  // A finding that grew graver may have been dismissed again.
  own.sort((a, b) => bySeverity(kindOf(a), kindOf(b)));
  // A reason such as "only a fixture" is about one file, so a dismissal does not follow the code out of it.
  const allowed = (finding: Finding, { dismissed }: (typeof own)[number]) =>
    isOfKind(dismissed.mark, finding) &&
    finding.path === dismissed.mark.path &&
    !dismissed.beside?.includes(finding.fingerprint) &&
    (!dismissed.secret || dismissed.secret === review.secretLines?.[finding.fingerprint]) &&
    (!dismissed.byNote || yieldsToNotes(finding));
  const pairs = [...pairMarks(dismissable(review), own, review, allowed)];
  return new Map(pairs.map(([finding, { dismissed }]) => [finding, dismissed]));
}

/** Which of a review's findings the dismissals cover, in the form that the next review takes. */
export function coveredIn(review: KeptReview, dismissals: Dismissed[], rule: AuthorRule): Dismissal[] {
  const own = dismissalsOf(review, dismissals);
  return dismissable(review).flatMap((finding) => {
    const extended = dismissals.filter((one) => one.until && isOfKind(one.mark, finding) && looksLike(finding, one));
    // Settings change, and an extended dismissal may be this author's, from another request.
    const cover = [own.get(finding), ...extended].find((one) => one && !objectionTo([finding], one.by, rule));
    const { fingerprint, category, severity } = finding;
    return cover ? { fingerprint, category, severity, reason: cover.reason, by: cover.by } : [];
  });
}

/** Whether the review was made with exactly these dismissals. */
export function reflects(review: Review, dismissals: Dismissal[]): boolean {
  const applied = new Set(
    dismissable(review).flatMap(({ fingerprint, waiver }) => (waiver ? `${fingerprint} ${waiver.owner}` : [])),
  );
  return isDeepStrictEqual(applied, new Set(dismissals.map(({ fingerprint, by }) => `${fingerprint} ${by}`)));
}
