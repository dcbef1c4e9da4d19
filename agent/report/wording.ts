import { lineNumbers } from "../../policies/finding.js";
import type { Finding, Span } from "../../policies/index.js";
import { groupBy, plural, someOf } from "../../util/index.js";
import { type TokenUsage, tokensRead } from "../model/types.js";
import type { FileCoverage, Review } from "../review/types.js";
import type { Report } from "./types.js";

export const sideOf = ({ side }: Pick<Span, "side">): string => (side ? " (before the change)" : "");

export const placeOf = (span: Span): string => `${span.path}:${lineNumbers(span)}${sideOf(span)}`;

/** Low findings are worth a table row and no more. */
export const inDetail = ({ severity }: Finding): boolean => severity !== "low";

export function outcomeOf({ status, verdict }: Review): string {
  if (verdict === "approve") return "Approved";
  return {
    complete: "Needs a person",
    incomplete: "INCOMPLETE: needs a person",
    unconfirmed: "UNCONFIRMED: needs a person",
  }[status];
}

export const intentOf = ({ intent }: Review): string | undefined =>
  intent &&
  {
    yes: "It does what its description says.",
    no: "It does not do what its description says.",
    unclear: "Whether it does what its description says is unclear.",
  }[intent.matches];

export function coverageOf({ coverage, suppressed, preExisting, build }: Review, isShort = false): string {
  const tally = (status: FileCoverage["status"]) => coverage.files.filter((file) => file.status === status).length;
  const parts = [
    isShort ? plural(tally("reviewed"), "file") : `${tally("reviewed")} of ${coverage.files.length} files reviewed`,
    tally("skipped") && `${tally("skipped")} skipped`,
    tally("unreviewed") && `${tally("unreviewed")} unreviewed`,
    suppressed.length && `${suppressed.length} waived`,
    preExisting.length && `${preExisting.length} pre-existing`,
    build && `build: ${build.status}${build.detail ? ` (${build.detail})` : ""}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** The files that were not read, grouped by what became of them. Unreviewed ones are always named in full. */
export function gapsOf({ coverage, failures }: Review, show: (path: string) => string) {
  const unread = coverage.files.filter(({ status }) => status !== "reviewed");
  const groups = groupBy(unread, ({ status, reason }) =>
    failures.includes(reason ?? "") ? status : `${status} (${reason})`,
  );
  return [...groups].map(([label, files]) => {
    const paths = files.map(({ path }) => show(path));
    return { label, named: someOf(paths, files[0].status === "skipped" ? 10 : Infinity) };
  });
}

export function duration(seconds: number): string {
  const whole = Math.max(1, Math.round(seconds));
  return whole < 90 ? `${whole} s` : `${Math.round(whole / 60)} min`;
}

export function tokensUsed(usage: TokenUsage): string {
  const figure = (tokens: number) => tokens.toLocaleString("en");
  return `${figure(tokensRead(usage))} tokens read, ${figure(usage.cachedTokens)} reused, ${figure(usage.outputTokens)} written`;
}

export const usageOf = ({ usage, provenance: { model } }: Review): string =>
  model ? `${model}: ${plural(usage.modelCalls, "call")}, ${tokensUsed(usage)}.` : "No model.";

export const foundText = ({ length }: Finding[]): string => (length ? plural(length, "finding") : "No findings");

/** The lists that follow a report's findings, each with what to call one of its entries. */
export const asides = { late: "on code that had passed", unconfirmed: "unconfirmed", leads: "lead" };
export const asideNames = Object.keys(asides) as (keyof typeof asides)[];

/** A review from a file, or of an earlier version, may lack any of these lists. */
export function asidesOf(report: Report): [heading: string, Finding[]][] {
  const headings: typeof asides = {
    late: "New claims about unchanged code that this model had passed",
    unconfirmed:
      report.provenance?.modelCheck === "failed"
        ? "Unconfirmed claims, from a model that failed its first-use check. Expect them to be wrong."
        : "Unconfirmed claims: the review ended before they were checked.",
    leads: "Leads: places that rules suspect, and that no model weighed",
  };
  return asideNames.map((name) => [headings[name], report[name] ?? []]);
}

/** The parts of the run that shows a finding's fault. */
export const proofOf = ({ proof }: Finding): [label: string, text: string][] =>
  Object.entries({
    "Proof, by running:": proof?.script,
    "Before the change:": proof?.before,
    "Now:": proof?.after,
  }).flatMap(([label, text]) => (text ? [[label, text]] : []));

export const disputeLabel = "The model disputes this:";

export const behavioursShown = 5;

export const leftOutOf = ({ scope }: Pick<Review, "scope">): string | undefined =>
  scope?.leftOut.length ? `${scope.leftOut.join("; ")}.` : undefined;

export const leftOutLabel = "Left out:";

export const leftOutNote = (review: Pick<Review, "scope">): string | undefined => {
  const text = leftOutOf(review);
  return text && `${leftOutLabel} ${text}`;
};

/** What was checked of a finding's patch. */
export function checkedOf({ checked, reanalyzed, tool }: Finding): string {
  if (checked?.length) return `checked: ${checked.join(", ")}`;
  if (reanalyzed === undefined) return `as ${tool ?? "the rule"} gives it`;
  return reanalyzed ? "checked: finding gone" : "checked, but not re-analyzed";
}

export const scopeText = ({ scope }: Pick<Review, "scope">): string => scope?.text ?? "the change";

/** All that a report numbers, in its order. */
export const numbered = (review: Report): Finding[] => [
  ...review.findings,
  ...asidesOf(review).flatMap(([, list]) => list),
];

/** Commits that undo each other change no file, and may still hold a secret. */
export const reviewedNothing = ({
  status,
  coverage,
  findings,
}: Pick<Review, "status" | "coverage" | "findings">): boolean =>
  status !== "incomplete" && !coverage.files.length && !findings.length;

export const nothingReviewed = "nothing was reviewed";

export const noChange = (scope?: string): string => (scope ? `no change in ${scope}` : "there is no change");

export const claimsLeftOut = "the model failed its first-use check, so its claims are left out";

export const noModelRead = "No model read this change.";
