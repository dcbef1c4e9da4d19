import { bySeverityThenPlace, type Finding, type Span } from "../../../policies/index.js";
import type { Tools } from "../../tools/index.js";
import { definitionsIn, functionAround } from "../definitions.js";

/** Findings of one rule, close enough for one explanation and one patch, in line order. */
export type Group = [Finding, ...Finding[]];

const maxShownLines = 40;
const nearLines = 12;
const marginLines = 5;

/** Most severe first. */
export function groupFindings(findings: Finding[]): Group[] {
  const groups: Group[] = [];
  const open = new Map<string, Group>();
  for (const finding of findings.toSorted((a, b) => a.fromLine - b.fromLine)) {
    const key = JSON.stringify([finding.ruleId ?? finding.fingerprint, finding.path, finding.symbol]);
    const group = open.get(key);
    const reach = finding.symbol ? maxShownLines - 2 * marginLines : nearLines;
    if (group && finding.toLine - group[0].fromLine < reach) group.push(finding);
    else {
      const started: Group = [finding];
      open.set(key, started);
      groups.push(started);
    }
  }
  return groups.sort(([a], [b]) => bySeverityThenPlace(a, b));
}

/** The lines that the model is shown: the function around the group if it is short, else a few on either side. */
export async function linesAround(group: [Span, ...Span[]], lineCount: number, tools?: Tools, signal?: AbortSignal) {
  const [{ path, fromLine }] = group;
  const toLine = Math.min(Math.max(...group.map((each) => each.toLine)), fromLine + maxShownLines);
  if (!tools) return { from: fromLine, to: Math.min(toLine, lineCount) };

  const around = functionAround(await definitionsIn(tools, path, undefined, signal), fromLine, toLine);
  if (around && around.toLine - around.fromLine < maxShownLines) return { from: around.fromLine, to: around.toLine };
  return { from: Math.max(1, fromLine - marginLines), to: Math.min(lineCount, toLine + marginLines) };
}
