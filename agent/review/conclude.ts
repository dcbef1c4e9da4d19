import type { Change } from "../../mcp-servers/repo/index.js";
import { atLeast, barsApproval, bySeverityThenPlace, type Finding, type Severity } from "../../policies/index.js";
import { capitalised, escapeRegex, plural, unique } from "../../util/index.js";
import { foundText, noChange, noModelRead, nothingReviewed, reviewedNothing } from "../report/wording.js";
import type { Facts } from "./facts.js";
import type { FileCoverage, Review } from "./types.js";
import { nearMisses, type Waivers, withWaiver } from "./waivers.js";

type Given = Pick<Review, "usage" | "provenance"> & { change: Pick<Change, "files" | "scope">; waivers: Waivers };

/** The review that these facts amount to, however far the work came. */
export function conclude(steps: Facts[], { change, waivers, usage, provenance }: Given): Review {
  const all = <T>(pick: (facts: Facts) => T[] | T | undefined): T[] => steps.flatMap((facts) => pick(facts) ?? []);
  const weighed = new Set(all((facts) => facts.weighed));
  const [findings = [], unconfirmed = [], leads = []] = [
    [...new Map(all((facts) => facts.findings).map((finding) => [finding.fingerprint, finding])).values()],
    all((facts) => facts.unconfirmed),
    all((facts) => facts.leads).filter(({ fingerprint }) => !weighed.has(fingerprint)),
  ].map((list) => list.map((finding) => withWaiver(finding, waivers)).sort(bySeverityThenPlace));
  const open = (list: Finding[]) => list.filter(({ waiver }) => !waiver);

  const failed = unique(all((facts) => facts.failures));
  const covered = new Map(all((facts) => facts.files).map((file) => [file.path, file]));
  const files = change.files.map(
    ({ path }): FileCoverage =>
      covered.get(path) ?? { path, status: "unreviewed", reason: failed.at(-1) ?? "not reached" },
  );
  const unread = files.filter(({ status }) => status === "unreviewed").length;
  const failures = failed.length || !unread ? failed : [`${plural(unread, "file")} could not be read in full`];
  const doubts = all((facts) => facts.doubts);
  const model = all((facts) => facts.provenance).at(-1);
  const cutShort = all((facts) => facts.cutShort);

  const review = {
    scope: change.scope,
    intent: all((facts) => facts.intent).at(-1),
    walkthrough: all((facts) => facts.walkthrough),
    behaviour: steps.findLast((facts) => facts.behaviour)?.behaviour ?? [],
    findings: open(findings),
    unconfirmed: open(unconfirmed),
    leads: open(leads),
    suppressed: [...findings, ...unconfirmed, ...leads].filter(({ waiver }) => waiver).sort(bySeverityThenPlace),
    preExisting: all((facts) => facts.preExisting),
    affects: all((facts) => facts.affects),
    coverage: { files },
    failures,
    notes: unique([
      ...all((facts) => facts.notes),
      ...doubts,
      ...open([...findings, ...unconfirmed, ...leads]).flatMap((finding) => nearMisses(finding, waivers)),
    ]),
    build: all((facts) => facts.build).at(-1),
    ranInFull: all((facts) => facts.ranInFull).at(-1),
    ran: all((facts) => facts.ran),
    cutShort: cutShort.length ? cutShort : undefined,
    unchecked: all((facts) => facts.unchecked),
    usage,
    provenance: { ...provenance, ...model },
  };
  const status = failures.length ? "incomplete" : model?.modelCheck === "failed" ? "unconfirmed" : "complete";
  const approved =
    status === "complete" &&
    files.some(({ readBy }) => readBy === "model") &&
    (review.intent?.matches ?? "yes") === "yes" &&
    !review.findings.some(barsApproval) &&
    !review.build?.status.endsWith("-error") &&
    doubts.length + review.leads.length === 0;
  const summary = [...all((facts) => facts.account), tally({ ...review, status })].join(" ").trim();
  return { status, verdict: approved ? "approve" : "needs-human", summary, ...review };
}

/** A review with more against it than was known when it ended. It never approves. */
export function amended(review: Review, news: Partial<Pick<Review, "failures" | "findings" | "suppressed">>): Review {
  const status = news.failures?.length ? "incomplete" : review.status;
  const next: Review = { ...review, ...news, status, verdict: "needs-human" };
  return { ...next, summary: review.summary.replace(new RegExp(`${escapeRegex(tally(review))}$`), tally(next)) };
}

export const withWaived = ({ findings, suppressed }: Review): Finding[] => [...findings, ...suppressed];

export const blockersIn = ({ findings }: Review, failOn: Severity): Finding[] =>
  findings.filter(({ severity }) => atLeast(severity, failOn));

/** The first thing to say of a review: that it is incomplete, else that it blocks, else that it is unconfirmed. */
export const gradeOf = ({ status }: Review, blockers: Finding[]): Review["status"] | "blocking" =>
  status !== "incomplete" && blockers.length ? "blocking" : status;

function tally({ findings, coverage, status, unconfirmed, provenance }: Omit<Review, "verdict" | "summary">): string {
  if (reviewedNothing({ status, coverage, findings })) return `${capitalised(nothingReviewed)}: ${noChange()}.`;
  const found = foundText(findings);
  if (status === "incomplete") return `${found} so far; the review is incomplete.`;
  if (!provenance.model) return `${found} from the checks that need no model. ${noModelRead}`;
  if (status === "complete") return `${found}.`;
  return `${found} proved by programs, and ${plural(unconfirmed.length, "unconfirmed claim")} from a model that failed its first-use check.`;
}
