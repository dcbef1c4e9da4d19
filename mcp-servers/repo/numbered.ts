import { rowText } from "../rows.js";
import { clipTo, maxLineLength } from "../tool.js";
import { splitLines } from "./text.js";
import type { ChangedFile, DiffLine, Hunk } from "./types.js";

/** A line of a diff, written as a row is. Code longer than `maxLength` is cut, and says so. */
export const numberedLine = ({ kind, text, newLine }: Omit<DiffLine, "oldLine">, maxLength = maxLineLength): string =>
  rowText({ text: clipTo(text, maxLength), at: { line: newLine }, mark: kind });

export const hunkBreak = "…";

/** The file's name is not part of it. */
export function numberedDiff(file: ChangedFile, hunks: Hunk[] = file.hunks): string {
  return hunks.map(({ lines }) => lines.map((line) => numberedLine(line)).join("\n")).join(`\n${hunkBreak}\n`);
}

/** Lines `from` to `to`, both included, as far as the text has them. */
export function numberedLines(text: string, from: number, to: number): string {
  const first = Math.max(from, 1);
  return splitLines(text)
    .slice(first - 1, Math.max(to, 0))
    .map((line, index) => numberedLine({ kind: " ", text: line, newLine: first + index }))
    .join("\n");
}
