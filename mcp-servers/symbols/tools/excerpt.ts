import { range, someOf, unique } from "../../../util/index.js";
import { type Side, spanSide, splitLines } from "../../repo/index.js";
import { type Row, rowsOf } from "../../rows.js";
import { clipLine } from "../../tool.js";
import type { Declaration } from "../source/declarations.js";
import type { SourceFile } from "../source/source-file.js";
import { indentOf } from "../source/words.js";

const longComment = 3;

/** Numbered lines without their common indentation, with `…` for each gap that hides more than blank lines. */
export function excerpt(source: { path: string; text: string; side?: Side }, wanted: number[]): Row[] {
  const all = splitLines(source.text);
  const numbers = unique(wanted)
    .filter((line) => all[line - 1] !== undefined)
    .sort((a, b) => a - b);
  const filled = numbers.filter((line) => all[line - 1]?.trim());
  const indent = Math.min(...filled.map((line) => indentOf(all[line - 1])));
  const side = source.side && spanSide(source.side);
  return filled.flatMap((line, index) => {
    const hidden = all.slice(filled[index - 1] ?? line, line - 1).some((between) => between.trim());
    const text = clipLine(all[line - 1]?.slice(indent) ?? "");
    return rowsOf(hidden ? "…" : "", { text, at: { path: source.path, line, side } });
  });
}

/** The lines of a range that are worth their tokens: a long comment or text keeps only its first lines. */
export function tellingLines(file: SourceFile, from: number, to: number): number[] {
  const kept: number[] = [];
  let words: number[] = [];
  for (const line of range(from, to + 1)) {
    const code = file.codeOfLines(line);
    const isBlank = !file.textOfLines(line).trim();
    const isDocString = file.facts.docstrings?.quotes.test(code);
    if (line <= to && (isDocString || !code.trim())) {
      if (!isBlank) words.push(line);
      continue;
    }
    kept.push(...(words.length > longComment ? words.slice(0, 2) : words), ...(line <= to ? [line] : []));
    words = [];
  }
  return kept;
}

/** A declaration's code. A long type shows its members' first lines; anything else is cut, or centred on a line. */
export function declarationExcerpt(declaration: Declaration, maxLines: number, focus?: number): Row[] {
  const { file, line, members, kind } = declaration;
  const { fromLine, toLine } = file.spanOf(declaration);
  const lines = tellingLines(file, declaration.firstLine, toLine);
  if (lines.length <= maxLines) return excerpt(file, lines);
  let kept = lines.slice(0, maxLines);
  if (focus !== undefined) {
    const middle = lines.findLastIndex((number) => number <= focus);
    const first = Math.max(Math.min(middle - (maxLines >> 1), lines.length - maxLines), 0);
    kept = [line, focus, ...lines.slice(first, first + maxLines)];
  } else if (kind === "type" && members.length)
    kept = [line, ...members.filter(({ name }) => name).map((member) => member.line)].slice(0, maxLines);
  return rowsOf(excerpt(file, kept), `[cut: it spans lines ${fromLine}-${toLine}]`);
}

export const placeOf = ({ file, line }: Pick<Declaration, "file" | "line">): string => `${file.path}:${line}`;

export const listOf = (items: string[], most: number): string => someOf(unique(items), most);
