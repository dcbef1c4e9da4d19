import { type Edit, type Evidence, type Finding, hasFix, type Severity } from "../../policies/index.js";
import { sharedEnds } from "../../util/index.js";
import { oneLine } from "./inert.js";
import { patchOf, rewriteOf } from "./patch.js";
import { pen, type Style } from "./pen.js";
import type { TextOptions } from "./types.js";
import { checkedOf, disputeLabel, proofOf } from "./wording.js";

const severityStyle: Record<Severity, Style> = {
  critical: ["bold", "red"],
  high: "red",
  medium: "yellow",
  low: "cyan",
};
const indent = "   ";
const longestFrame = 10;
/** Further places are named without their code. */
const mostFrames = 3;

const margin = (line: number | string, mark = "│") => `${String(line).padStart(7)} ${mark}`;

function frame(text: string, fromLine: number | undefined, options: TextOptions): string[] {
  const { code } = pen(options);
  const lines = text.split("\n");
  const rows = lines.slice(0, longestFrame).flatMap((line, i) => code(margin(fromLine ? fromLine + i : ""), line));
  return lines.length > longestFrame ? [...rows, ...code(margin("…"), "")] : rows;
}

export function quoteText(evidence: Evidence, options: TextOptions = {}): string {
  const { paint, place } = pen(options);
  return [indent + paint("bold", place(evidence)), ...frame(evidence.quote, evidence.fromLine, options)].join("\n");
}

/** A finding whole: its place, its reasons, its evidence and its patch. */
export function findingText(finding: Finding, options: TextOptions = {}, number?: number, remark?: string): string {
  const { paint, wrap, place, labelled } = pen(options);
  const { severity, category, ruleId, tool } = finding;
  const [own, ...others] = finding.evidence;
  const kind = [category, ruleId, tool && `from ${tool}`, remark].filter(Boolean).join(", ");

  const further = others.slice(mostFrames).map(place);
  return [
    wrap(
      `${paint(severityStyle[severity], severity.toUpperCase())} ${paint("bold", oneLine(finding.title))}`,
      number ? paint("bold", `${number}. `) : "",
    ),
    wrap(`${place(finding)}  ${paint("dim", oneLine(kind))}`, indent),
    ...(own ? frame(own.quote, own.fromLine, options) : []),
    ...labelled("Why:", finding.why, indent),
    ...labelled(disputeLabel, finding.disputed, indent),
    ...others
      .slice(0, mostFrames)
      .flatMap((each) => [
        `${indent}${paint("bold", "Evidence:")} ${place(each)}`,
        ...frame(each.quote, each.fromLine, options),
      ]),
    ...labelled("Also:", further.join(", "), indent),
    ...proofOf(finding).flatMap(([label, text]) => [
      indent + paint("bold", label),
      ...frame(text.trimEnd(), undefined, options),
    ]),
    ...labelled("Fix:", finding.fix, indent),
    ...labelled("More:", finding.helpUrl, indent),
    ...(!hasFix(finding) ? [] : [patchText(finding, options)]),
  ].join("\n");
}

/** `edits` are given when the lines have moved since the review. */
export function patchText(finding: Finding, options: TextOptions = {}, edits: Edit[] = patchOf(finding)): string {
  const { paint, wrap, code, place } = pen(options);
  const diff = (edit: Edit) => {
    const { original: before, patched: after } = rewriteOf(edit);
    const { start, end } = sharedEnds(before, after);
    if (start === before.length && start === after.length) return [];
    // What will be written is shown in full.
    const rows = (lines: string[], from: number, mark: string, style?: Style) =>
      lines.flatMap((line, i) => code(margin(mark === "+" ? "" : from + i, mark), line, { style, longest: 10_000 }));
    return [
      ...(edits.length > 1 || edit.path !== finding.path ? [`${indent}  ${place(edit)}`] : []),
      ...rows(before.slice(0, start), edit.fromLine, "│"),
      ...rows(before.slice(start, before.length - end), edit.fromLine + start, "-", "red"),
      ...rows(after.slice(start, after.length - end), 0, "+", "green"),
      ...rows(before.slice(before.length - end), edit.toLine + 1 - end, "│"),
    ];
  };
  const label = `${paint("bold", "Patch")} ${paint("dim", `(${oneLine(checkedOf(finding))})`)}`;
  return [wrap(label, indent), ...edits.flatMap(diff)].join("\n");
}

/** A finding in a line, or with its title below its place where the terminal is narrow. `lead` is its number or a word on its fate. */
export function findingRow(finding: Finding, lead: string, options: TextOptions = {}, remark?: string): string {
  const { paint, wrap, place } = pen(options);
  const { severity, title } = finding;
  const head = `${paint(severityStyle[severity], severity.padEnd("medium".length))}  ${place(finding)}`;
  const words = `${oneLine(title)}${remark ? paint("dim", ` (${oneLine(remark)})`) : ""}`;
  const row = wrap(`${head}  ${words}`, `${lead} `);
  return row.includes("\n") ? wrap(`${head}\n${words}`, `${lead} `) : row;
}
