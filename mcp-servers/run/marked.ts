import { leadingWithin, unique, wordsInCode } from "../../util/index.js";
import { type Change, changedFile, linesOf } from "../repo/index.js";
import { type Declaration, headsAbove, indentOf } from "../symbols/index.js";
import { clipLine } from "../tool.js";
import type { Calling } from "./languages/index.js";
import { statementAround } from "./nodes.js";

interface Row {
  mark: string;
  text: string;
  line: number;
}

const leaves = /\b(return|continue|break|throw|raise)\b/;

/** A declaration as a diff, less comments. It has no line numbers, so that a stored answer about it outlives a rebase. */
export function rowsOf(declaration: Declaration, change: Change, { isInert }: Calling): Row[] {
  const { file } = declaration;
  const { fromLine, toLine } = file.spanOf(declaration);
  const changed = changedFile(change, file.path);
  const edits = changed ? linesOf(changed, "+", "-") : [];
  const isCode = (line: number) => {
    const [at, { end }] = [file.startOfLine(line), file.rangeOfLine(line)];
    if (at >= end || file.comments.some((comment) => comment.start <= at && end <= comment.end + 1)) return false;
    const statement = statementAround(file, at);
    return !statement || !isInert(statement);
  };
  return file.text.split("\n").flatMap((text, index) => {
    const line = index + 1;
    if (line < fromLine || line > toLine + 1) return [];
    const own = (mark: string) => (line <= toLine && isCode(line) ? [{ mark, text, line }] : []);
    if (file.side === "base") return own("-");
    const changes = edits.filter(({ newLine }) => newLine === line);
    const removed = changes.filter(({ kind }) => kind === "-").map((row) => ({ mark: "-", text: row.text, line }));
    return [...removed.filter((row) => row.text.trim()), ...own(removed.length < changes.length ? "+" : " ")];
  });
}

/** As many rows as fit: the change, the way to it, and then what is nearest. `centre` is the line that matters. */
export function excerpt(rows: Row[], centre: number, maxLength: number): string {
  const goals = rows.filter(({ mark, line }) => mark !== " " || line === centre);
  const earlier = rows.filter(({ line }) => line < (goals.at(-1)?.line ?? 0)).reverse();
  const guards = earlier.filter(({ text }) => leaves.test(text));
  const withBlocks = (some: Row[]) => some.flatMap((row) => [row, ...blocksAround(row, rows)]);
  const way = withBlocks([...goals, ...guards]);
  const names = new Set(way.flatMap(({ text }) => wordsInCode(text)));
  const sources = earlier.filter(({ text }) =>
    wordsInCode(text.match(/^[^=(]*(?= = )/)?.[0]).some((name) => names.has(name)),
  );
  const nearest = rows.toSorted((a, b) => Math.abs(a.line - centre) - Math.abs(b.line - centre));

  const wanted = unique([...rows.slice(0, 1), ...goals, ...way, ...withBlocks(sources), ...nearest]);
  const kept = new Set(leadingWithin(wanted, maxLength, ({ text }) => clipLine(text).length + 2));
  const lines = rows.map((row) => (kept.has(row) ? clipLine(row.mark + row.text) : "…"));
  return lines.filter((text, index) => text !== "…" || lines[index - 1] !== text).join("\n");
}

/** The heads of the blocks that hold a row, by indentation. A head that ends in `) {` starts some rows up. */
function blocksAround(row: Row, rows: Row[]): Row[] {
  const texts = rows.map(({ text }) => text);
  return headsAbove(texts, rows.indexOf(row)).flatMap((end) => {
    const opens = (text: string) => indentOf(text) <= indentOf(texts[end]) && !/^\s*[)\]}]/.test(text);
    return rows.slice(Math.max(texts.slice(0, end + 1).findLastIndex(opens), 0), end + 1).reverse();
  });
}
