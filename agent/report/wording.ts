import type { Span } from "../../policies/index.js";
import type { FileCoverage, Review } from "../review/types.js";

export const linesOf = ({ fromLine, toLine }: Span): string =>
  fromLine === toLine ? `${fromLine}` : `${fromLine}-${toLine}`;

export const placeOf = (span: Span): string =>
  `${span.path}:${linesOf(span)}${span.side ? " (before the change)" : ""}`;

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

export function coverageOf({ coverage, suppressed, preExisting, build }: Review): string {
  const tally = (status: FileCoverage["status"]) => coverage.files.filter((file) => file.status === status).length;
  const parts = [
    `${tally("reviewed")} of ${coverage.files.length} files reviewed`,
    tally("skipped") && `${tally("skipped")} skipped`,
    tally("unreviewed") && `${tally("unreviewed")} unreviewed`,
    suppressed.length && `${suppressed.length} waived`,
    preExisting.length && `${preExisting.length} pre-existing`,
    build && `build: ${build.status}${build.detail ? ` (${build.detail})` : ""}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** The files that were not read, grouped by what became of them. Unreviewed ones are always named in full. */
export function gapsOf({ coverage }: Review): { label: string; paths: string[]; more: number }[] {
  const groups = new Map<string, FileCoverage[]>();
  for (const file of coverage.files.filter(({ status }) => status !== "reviewed")) {
    const label = `${file.status} (${file.reason})`;
    groups.set(label, [...(groups.get(label) ?? []), file]);
  }
  return [...groups].map(([label, files]) => {
    const named = files[0]?.status === "skipped" ? files.slice(0, 10) : files;
    return { label, paths: named.map(({ path }) => path), more: files.length - named.length };
  });
}

export function usageOf({ usage, provenance }: Review): string {
  if (!provenance.model) return "No model.";
  const [read, reused, written] = [usage.promptTokens - usage.cachedTokens, usage.cachedTokens, usage.outputTokens].map(
    (tokens) => tokens.toLocaleString("en"),
  );
  return `${provenance.model}: ${usage.modelCalls} ${usage.modelCalls === 1 ? "call" : "calls"}, ${read} tokens read, ${reused} reused, ${written} written.`;
}

export const unconfirmedHeading = ({ provenance }: Review): string =>
  provenance.modelCheck === "failed"
    ? "Unconfirmed claims, from a model that failed its first-use check. Expect them to be wrong."
    : "Unconfirmed claims: the review ended before they were checked.";

export const notReanalyzed = "not re-analyzed";
