import { sentenceOf } from "../../mcp-servers/run/sentence.js";
import { clipLine } from "../../mcp-servers/tool.js";
import { type Evidence, type Finding, lineNumbers } from "../../policies/index.js";
import { capitalised, someOf } from "../../util/index.js";
import type { Review } from "../review/types.js";
import { codeBlock, codeSpan, inertMarkdown } from "./inert.js";
import { rewritesOf } from "./patch.js";
import type { Report } from "./types.js";
import {
  asidesOf,
  behavioursShown,
  checkedOf,
  coverageOf,
  disputeLabel,
  gapsOf,
  inDetail,
  intentOf,
  leftOutNote,
  nothingReviewed,
  outcomeOf,
  placeOf,
  proofOf,
  reviewedNothing,
  usageOf,
} from "./wording.js";

const longestQuote = 12;

/** Joins the parts that there are. */
export const paragraphs = (...parts: (string | false | 0 | undefined)[]): string => parts.filter(Boolean).join("\n\n");

export const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join("\n");

export const titled = (title: string, body: string): string => body && `### ${title}\n\n${body}`;

const quoted = (evidence: Evidence) => `${codeSpan(placeOf(evidence))}\n\n${codeBlock(evidence.quote)}`;

/** Severity and kind, and whose rule it is. `ruleUrl` must be one of our own making: a tool's address stays text. */
export function kindMarkdown({ severity, category, ruleId, tool, helpUrl }: Finding, ruleUrl?: string): string {
  const rule = ruleId && (ruleUrl ? `[${codeSpan(ruleId)}](${ruleUrl})` : codeSpan(ruleId));
  const parts = [`**${severity}** ${category}`, rule && `rule ${rule}`, tool && `from ${codeSpan(tool.slice(0, 100))}`];
  return [...parts, helpUrl && codeSpan(helpUrl.slice(0, 300))].filter(Boolean).join(" · ");
}

export const fixLabel = (finding: Finding): string => `**Patch** (${inertMarkdown(checkedOf(finding))})`;

/** The whole of a finding's fix, as a diff for each place. */
export function fixMarkdown(finding: Finding): string | undefined {
  const edits = rewritesOf(finding);
  if (!edits.length) return undefined;
  const marked = (mark: string, lines: string[]) => lines.map((line) => mark + line);
  const diffs = edits
    .filter(({ quote, replacement }) => quote !== replacement)
    .map((edit) => {
      const diff = codeBlock([...marked("-", edit.original), ...marked("+", edit.patched)].join("\n"), "diff");
      return paragraphs(codeSpan(placeOf(edit)), diff);
    });
  return paragraphs(`${fixLabel(finding)}:`, ...diffs);
}

/** Why a finding matters and how to mend it. `show` makes its words inert. */
export function reasonsMarkdown(finding: Finding, patch: string | undefined, show = inertMarkdown): string {
  const { why, fix, disputed } = finding;
  return paragraphs(
    why && `**Why:** ${show(why)}`,
    ...proofOf(finding).flatMap(([label, text]) => [`**${label}**`, codeBlock(text.slice(0, 2000))]),
    fix && `**Fix:** ${show(fix)}`,
    patch,
    disputed && `**${disputeLabel}** ${show(disputed)}`,
  );
}

/** The start of a quote, for a comment. */
export function shortQuote({ quote }: Evidence): string {
  const lines = quote.split("\n").map(clipLine);
  return codeBlock((lines.length > longestQuote ? [...lines.slice(0, longestQuote), "…"] : lines).join("\n"));
}

function findingMarkdown(finding: Finding): string {
  const [own, ...others] = finding.evidence;
  return paragraphs(
    `### ${inertMarkdown(finding.title)}`,
    kindMarkdown(finding),
    own ? quoted(own) : codeSpan(placeOf(finding)),
    reasonsMarkdown(finding, fixMarkdown(finding)),
    ...others.map((evidence) => `**Evidence:** ${quoted(evidence)}`),
  );
}

/** The cells must be inert already. */
export const tableMarkdown = (headings: string[], rows: string[][]): string => {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  return [line(headings), `|${"---|".repeat(headings.length)}`, ...rows.map(line)].join("\n");
};

const table = (findings: Finding[]) =>
  tableMarkdown(
    ["File", "Lines", "Category", "Severity", "Finding"],
    findings.map((f) => [inertMarkdown(f.path), lineNumbers(f), f.category, f.severity, inertMarkdown(f.title)]),
  );

export const pathsMarkdown = (paths: string[], shown = 3): string => someOf(paths.map(codeSpan), shown);

/** What the change does, by the model's account and by running it. */
export function walkthroughMarkdown({ walkthrough = [], behaviour = [] }: Review): string {
  const steps = walkthrough.map(({ paths, text }) =>
    [pathsMarkdown(paths), inertMarkdown(text)].filter(Boolean).join(": "),
  );
  const calls = behaviour
    .slice(0, behavioursShown)
    .map((one) => `${codeSpan(one.call)} ${inertMarkdown(sentenceOf({ ...one, call: "" }))}`);
  if (behaviour.length > calls.length) calls.push(`and ${behaviour.length - calls.length} more`);
  return paragraphs(titled("Walkthrough", bullets(steps)), titled("What now behaves differently", bullets(calls)));
}

/** What was reviewed, what was not, and at what cost. */
export function accountMarkdown(review: Review): string {
  const { failures, notes } = review;
  return bullets([
    ...failures.map((failure) => `**Failed:** ${inertMarkdown(failure)}`),
    `Coverage: ${inertMarkdown(coverageOf(review))}.`,
    ...gapsOf(review, codeSpan).map(({ label, named }) => `${inertMarkdown(label)}: ${named}`),
    ...notes.map(inertMarkdown),
    inertMarkdown(usageOf(review)),
  ]);
}

export const gistMarkdown = (review: Review): string =>
  inertMarkdown([review.summary, intentOf(review)].filter(Boolean).join(" "));

const listed = (title: string, findings: Finding[]) =>
  titled(title, bullets(findings.map((one) => `${codeSpan(placeOf(one))} ${inertMarkdown(one.title)}`)));

export function reviewMarkdown(review: Report): string {
  const { scope, findings } = review;
  const leftOut = leftOutNote(review);
  return paragraphs(
    `## Proofmark: ${reviewedNothing(review) ? capitalised(nothingReviewed) : outcomeOf(review)}`,
    scope && inertMarkdown(`Reviewed ${scope.text}.${leftOut ? ` ${leftOut}` : ""}`),
    gistMarkdown(review),
    findings.length && table(findings),
    accountMarkdown(review),
    walkthroughMarkdown(review),
    ...findings.filter(inDetail).map(findingMarkdown),
    ...asidesOf(review).map(([heading, list]) => listed(heading, list)),
  );
}
