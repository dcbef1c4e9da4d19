import {
  accountMarkdown,
  bullets,
  claimsLeftOut,
  codeSpan,
  gistMarkdown,
  paragraphs,
  pathsMarkdown,
  tableMarkdown,
  titled,
  walkthroughMarkdown,
} from "../../agent/report/index.js";
import { gradeOf } from "../../agent/review/index.js";
import { wasJudged } from "../../agent/review/sought.js";
import type { Finding } from "../../policies/index.js";
import { capitalised, plural, shortCommit } from "../../util/index.js";
import { authorRule, objectionTo } from "../conversation/dismissals.js";
import type { Facts, Progress, Reviewed } from "../facts.js";
import { withMarker, withoutMarker } from "../marker.js";
import { commitName, linkedPlace, publicText, shortReason, shortText, shortTitle, withBanner } from "./comment.js";
import { forPublic } from "./private.js";
import { blockers, standingOf } from "./status.js";
import { mustBeKept, type Placement } from "./threads.js";

/** Together they keep the comment under GitHub's 65,536 characters. */
const limits = { table: 10_000, part: 3500, hunks: 700, kept: 80, affects: 10, lingering: 10 };

type Done = Extract<Progress, { kind: "reviewed" }>;

/** The request's one summary. There is none until a first review has ended. */
export function summaryBody(facts: Facts, placement: Placement): string | undefined {
  const { pull, page, progress } = facts;
  const old = page.summary;
  const marker = {
    kind: "summary" as const,
    read: [],
    ...old?.marker,
    standing: facts.oneShot ? { ...standingOf(facts), url: undefined } : undefined,
  };
  if (progress.kind === "failed") {
    const heading = `## Proofmark: could not review ${shortCommit(pull.head)}`;
    const cause = publicText(progress.message);
    return withMarker(marker, paragraphs(heading, cause, retryAdvice(facts, progress), gatePart(facts)));
  }
  if (progress.kind !== "reviewed") {
    const now = progress.kind === "due" ? `Waiting for the review of ${commitName(pull.head)}.` : progress.why;
    const earlier = old && withoutMarker(old.comment.body);
    return earlier && withMarker(marker, withBanner(earlier, `**${now}** What follows is from an earlier review.`));
  }

  const { id, review, hunks } = progress.reviewed;
  const read = wasJudged(review) && hunks ? hunks.slice(0, limits.hunks) : marker.read;
  const kept = Object.entries(placement.withheld).filter(([, reason]) => mustBeKept(reason));
  const withheld = Object.fromEntries(kept.slice(0, limits.kept));
  return withMarker({ ...marker, read, review: id, withheld }, reviewText(facts, progress, placement));
}

function reviewText(facts: Facts, done: Done, placement: Placement): string {
  const { reviewed } = done;
  const review = forPublic(reviewed.review);
  const blocking = blockers(facts, reviewed);
  const others = review.findings.filter((finding) => !blocking.includes(finding));
  const affects = review.affects
    .slice(0, limits.affects)
    .map(({ name, paths }) => `${codeSpan(name)} is used in ${pathsMarkdown(paths)}`);
  const waived = review.suppressed.flatMap(({ waiver, ...finding }) => {
    if (!waiver) return [];
    const by = `${waiver.kind === "dismissal" ? "Dismissed by" : "Deviation, owned by"} ${codeSpan(waiver.owner)}`;
    const what = `${finding.severity}, ${linkedPlace(finding, facts, reviewed)}: ${shortTitle(finding)}`;
    return `${what}. ${by}: ${shortReason(waiver.rationale)}`;
  });
  const { head, version } = review.provenance;
  const claims = review.unconfirmed.length && `${plural(review.unconfirmed.length, "unconfirmed claim")} left out`;
  const small = [`Commit ${commitName(head)}`, claims, `Proofmark ${version}`, !facts.oneShot && "`@proofmark help`"];
  return paragraphs(
    ...opening(facts, done, blocking),
    findingsTable(blocking, facts, reviewed, placement),
    gatePart(facts),
    titled(blocking.length ? "Other findings" : "Findings", findingsTable(others, facts, reviewed, placement)),
    earlierFindings(placement),
    titled("Waived", cut(bullets(waived), limits.part)),
    titled("The change", cut(gistMarkdown(review), limits.part)),
    cut(walkthroughMarkdown(review), limits.part),
    titled("What it affects", cut(bullets(affects), limits.part)),
    titled("What was reviewed", cut(accountMarkdown({ ...review, failures: [] }), limits.part)),
    `<sub>${small.filter(Boolean).join(" · ")}</sub>`,
  );
}

/** What stands in the way of the merge, and what to do about it. */
function opening(facts: Facts, done: Done, blocking: Finding[]): (string | false | 0)[] {
  const { status, findings, failures } = forPublic(done.reviewed.review);
  const block = `${plural(blocking.length, "finding")} ${blocking.length === 1 ? "blocks" : "block"} the merge`;
  const obstacles = {
    incomplete: "the review is INCOMPLETE",
    blocking: block,
    unconfirmed: "the review is UNCONFIRMED",
  };
  const grade = gradeOf(done.reviewed.review, blocking);
  const heading = [
    grade !== "complete" && obstacles[grade],
    done.awaited.length && "waiting for CI",
    facts.settings.mode !== "enforcing" && findings.length && `${plural(findings.length, "finding")} to consider`,
    "no finding blocks the merge",
  ].find(Boolean);
  const rule = authorRule(facts.settings, facts.pull.author, done.reviewed.failOn);
  const dismisser = objectionTo(blocking, rule.author, rule) ? "ask a reviewer to say why" : "say why";
  return [
    `## Proofmark: ${heading}`,
    cut(bullets(failures.map((failure) => shortText(failure, 500))), limits.part),
    status === "incomplete" && retryAdvice(facts, done),
    status === "unconfirmed" && `${capitalised(claimsLeftOut)}. Tell whoever runs Proofmark.`,
    done.awaited.length && `CI has yet to upload this commit's report: ${done.awaited.map(codeSpan).join(", ")}.`,
    blocking.length &&
      `Push a fix. If a finding is wrong, ${dismisser} with \`@proofmark dismiss ID REASON\`${facts.oneShot ? ", and run the job again" : ""}.`,
  ];
}

function retryAdvice({ oneShot }: Facts, { willRetry }: { willRetry: boolean }): string {
  if (willRetry) return "It will be tried again.";
  return `Once the cause is gone, ${oneShot ? "run the job again" : "ask for `@proofmark review`"}.`;
}

function findingsTable(findings: Finding[], facts: Facts, reviewed: Reviewed, { posted, withheld }: Placement): string {
  const urls = new Map(posted.map(({ current, url }) => [current, url]));
  const rows = findings.map((finding) => {
    const { fingerprint, severity, category, title, why, fix, commit } = finding;
    const url = urls.get(fingerprint);
    const name = shortText(title, 200);
    // The thread of a secret that has moved into the history does not say what to do now.
    const what = url && !commit ? name : `**${name}** ${shortText(why, 400)} ${shortText(fix, 300)}`;
    const where = url ? `[thread](${url})` : `none: ${withheld[fingerprint]}`;
    return [`${severity} ${category}`, linkedPlace(finding, facts, reviewed), what, where, codeSpan(fingerprint)];
  });
  return rows.length ? cut(tableMarkdown(["Kind", "Where", "Finding", "Comment", "Id"], rows), limits.table) : "";
}

function earlierFindings({ posted }: Placement): string {
  const addressed = posted.filter(({ state }) => state === "addressed").length;
  const lingering = new Set(posted.flatMap(({ state, current, url }) => (state === "open" && !current ? url : [])));
  const links = [...lingering].slice(0, limits.lingering).map((url) => `[thread](${url})`);
  return paragraphs(
    links.length &&
      `**Earlier findings that were not found again, and are not known to be fixed:** ${links.join(", ")}`,
    addressed && `Earlier findings that are now addressed: ${addressed}.`,
  );
}

const gateHeadings = {
  merge: "merging",
  wait: "waiting",
  "review-again": "reviewing again",
  person: "a person must decide",
};

function gatePart({ gate }: Facts): string | undefined {
  if (!gate) return undefined;
  const reasons = bullets(gate.reasons.map((reason) => publicText(reason, 400)));
  return paragraphs(`**Merge gate: ${gateHeadings[gate.action]}**`, cut(reasons, limits.part));
}

/** Cuts at the end of a line, where no code span or link is open. */
function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = text.slice(0, Math.max(0, text.lastIndexOf("\n", length)));
  return `${kept}\n\n${text.slice(kept.length).trim().split("\n").length} more lines do not fit here.`;
}
