import { sentenceOf } from "../../mcp-servers/run/sentence.js";
import { barsApproval, type Finding, hasFix } from "../../policies/index.js";
import { capitalised, plural, someOf } from "../../util/index.js";
import { findingRow, findingText } from "./finding-text.js";
import { oneLine } from "./inert.js";
import { pathText, pen, type Style } from "./pen.js";
import type { Report, TextOptions } from "./types.js";
import {
  asidesOf,
  behavioursShown,
  coverageOf,
  foundText,
  gapsOf,
  inDetail,
  intentOf,
  leftOutLabel,
  leftOutOf,
  noChange,
  noModelRead,
  nothingReviewed,
  numbered,
  reviewedNothing,
  scopeText,
  usageOf,
} from "./wording.js";

/** More findings than this scroll out of sight, so the report ends with a list of them. */
const fewFindings = 3;
const mostSteps = 10;

/** Those of a review's findings that it prints with their code and patch. */
export const shownInFull = (findings: Finding[]): Finding[] =>
  findings.filter((finding) => inDetail(finding) || findings.length <= fewFindings);

export function reviewText(review: Report, options: TextOptions = {}): string {
  const { paint, wrap, labelled } = pen(options);
  const { findings, coverage, since } = review;
  const leftOut = labelled(leftOutLabel, leftOutOf(review));
  const notes = review.notes.flatMap((note) => labelled("Note:", note));
  const short = inOneLine(review, options);
  if (short) return [wrap(short), ...leftOut, ...sinceText(review, options), ...notes].join("\n");

  const all = numbered(review);
  const remark = ({ fingerprint }: Finding) => (since?.new.includes(fingerprint) ? "new" : undefined);
  const numbers = new Map(all.map((finding, index) => [finding, index + 1]));
  const listed = (heading: string, list: Finding[]) => {
    const rows = list.map((finding) => {
      const number = `${numbers.get(finding)}.`.padStart(`${all.length}.`.length);
      const isPatchUnseen = hasFix(finding) && !detailed.includes(finding);
      const remarks = [remark(finding), isPatchUnseen && "has a patch"].filter(Boolean);
      return findingRow(finding, number, options, remarks.join(", "));
    });
    return rows.length ? [wrap(paint("bold", heading)), ...rows] : [];
  };
  const detailed = shownInFull(findings);
  const usage = review.provenance.model ? oneLine(usageOf(review)) : noModelRead;
  const brief = findings.filter((finding) => !detailed.includes(finding));
  return [
    [wrap(oneLine(`Review of ${scopeText(review)}: ${plural(coverage.files.length, "file")}.`)), ...leftOut],
    walkthroughText(review, options),
    behaviourText(review, options),
    ...detailed.map((finding) => [findingText(finding, options, numbers.get(finding), remark(finding))]),
    detailed.length > fewFindings ? listed("All findings", findings) : listed("Low severity", brief),
    ...asidesOf(review).map(([heading, list]) => listed(heading, list)),
    sinceText(review, options),
    [...outcomeText(review, options), ...notes, wrap(paint("dim", usage))],
  ]
    .filter((section) => section.length)
    .map((section) => section.join("\n"))
    .join("\n\n");
}

const readNoFile = ({ coverage }: Report) => coverage.files.every((file) => file.status !== "reviewed");

/** All that there is to say of an empty change, or of a clean one. */
function inOneLine(review: Report, options: TextOptions): string | undefined {
  const { paint } = pen(options);
  const { status, verdict, provenance, build, behaviour = [] } = review;
  const scope = oneLine(scopeText(review));
  if (status !== "complete" || numbered(review).length || behaviour.length) return undefined;
  if (reviewedNothing(review))
    return `${paint(["bold", "yellow"], `${capitalised(nothingReviewed)}:`)} ${noChange(scope)}.`;
  if (readNoFile(review) || (build && build.status !== "passed")) return;
  if (provenance.model && verdict !== "approve") return undefined;
  const tally = oneLine(coverageOf(review, true));
  return provenance.model
    ? `${paint(["bold", "green"], "Approved")} ${scope}: ${tally}.`
    : `${paint("bold", "No findings")} in ${scope}: ${tally}, no model.`;
}

function walkthroughText({ walkthrough = [], coverage }: Report, options: TextOptions): string[] {
  const { paint, wrap } = pen(options);
  if (!walkthrough.length) return [];
  const entries = walkthrough.slice(0, mostSteps).map(({ paths, text }) => {
    const named = coverage.files.length > 1 ? paths.map((path) => pathText(path, options)) : [];
    return wrap(`${named.length ? paint("dim", `${someOf(named, 4)}: `) : ""}${oneLine(text)}`, "- ");
  });
  return [paint("bold", "What it does, in the model's words"), ...entries, ...rest(walkthrough, mostSteps)];
}

function behaviourText({ behaviour = [] }: Report, options: TextOptions): string[] {
  const { paint, wrap } = pen(options);
  const entries = behaviour.slice(0, behavioursShown).map((difference) => {
    const sentence = oneLine(sentenceOf(difference));
    return wrap(`${sentence} ${paint("dim", `(${pathText(difference.path, options)})`)}`, "- ");
  });
  return entries.length
    ? [paint("bold", "What runs differently"), ...entries, ...rest(behaviour, behavioursShown)]
    : [];
}

const rest = (list: unknown[], shown: number) =>
  list.length > shown ? [`  and ${list.length - shown} more, in --format json`] : [];

function sinceText({ since, findings }: Report, options: TextOptions): string[] {
  if (!since) return [];
  const { fixed, dropped, unchecked } = since;
  const counts = Object.entries({
    fixed: fixed.length,
    "still open": findings.length - since.new.length,
    new: since.new.length,
    "no longer reported": dropped.length,
    "not checked again": unchecked.length,
  }).flatMap(([fate, count]) => (count ? `${count} ${fate}` : []));
  return [
    ...pen(options).labelled("Since the last review:", counts.length ? `${counts.join(", ")}.` : undefined),
    ...fixed.slice(0, 10).map((finding) => findingRow(finding, "  fixed:", options)),
  ];
}

function outcomeText(review: Report, options: TextOptions): string[] {
  const { paint, wrap } = pen(options);
  const { intent, suppressed, preExisting, build } = review;
  const [style, outcome, words] = outcomeOf(review);
  const doubt = intent && intent.matches !== "yes" ? `${intentOf(review)} ${intent.note}` : "";
  const gaps = gapsOf(review, (path) => pathText(path, options));
  const isPlain = !gaps.length && !build && !suppressed.length && !preExisting.length;
  return [
    wrap(`${paint(["bold", style].flat() as Style, outcome)} ${oneLine(`${words} ${doubt}`)}`),
    ...review.failures.map((failure) => wrap(oneLine(failure), paint("red", "Failed: "))),
    ...(isPlain ? [] : [wrap(oneLine(`Coverage: ${coverageOf(review)}.`))]),
    ...gaps.map(({ label, named }) => wrap(`${oneLine(label)}: ${named}`, "  ")),
  ];
}

/** To the author of the change, who needs no other person in order to fix something. */
function outcomeOf(review: Report): [Style, outcome: string, words: string] {
  const { status, verdict, findings, provenance } = review;
  const found = foundText(findings);
  if (status === "incomplete") return ["red", "INCOMPLETE.", `${found} so far.`];
  if (status === "unconfirmed") return ["red", "UNCONFIRMED.", `${found} from programs. The model cannot approve.`];
  if (verdict === "approve") return ["green", "Approved.", findings.length ? `${found} of low severity.` : ""];
  if (findings.some(barsApproval)) return ["yellow", `${found} to fix.`, ""];
  if (readNoFile(review)) return ["yellow", "No file was read.", `${found}.`];
  return provenance.model ? ["yellow", "Needs a person.", `${found}.`] : ["bold", `${found}.`, ""];
}
