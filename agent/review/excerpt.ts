import {
  type ChangedFile,
  type DiffLine,
  hunkBreak,
  linesOf,
  numberedLine,
  splitLines,
} from "../../mcp-servers/repo/index.js";
import { type Definition, looksLikeComment } from "../../mcp-servers/symbols/index.js";
import { range, sum } from "../../util/index.js";
import { estimateTokens } from "../model/index.js";
import { functionAround } from "./definitions.js";

/** Some lines of one changed file, in order, as the model will read them. */
export interface Excerpt {
  file: ChangedFile;
  lines: DiffLine[];
}

export const byPathThenLine = (a: Excerpt, b: Excerpt): number =>
  a.file.path.localeCompare(b.file.path) || (a.lines[0]?.newLine ?? 0) - (b.lines[0]?.newLine ?? 0);

export const longestLine = 2000;
/** The most unchanged lines that are added to show a changed function whole. */
const widest = 24;
const longestComment = 4;

/** One excerpt for each hunk. Hunks in one function become one when the function is short enough to show whole. */
export function excerptsOf(
  file: ChangedFile,
  headText: string,
  definitions: Definition[],
  widenBy = widest,
): Excerpt[] {
  const head = splitLines(headText);
  const diff = linesOf(file);
  const inDiff = new Set(diff.filter(({ kind }) => kind !== "-").map(({ newLine }) => newLine));
  const around = new Set(
    diff.filter(({ kind }) => kind !== " ").map(({ newLine }) => functionAround(definitions, newLine)),
  );

  const extra = new Set<number>();
  for (const { fromLine, toLine } of [...around].filter((found) => found !== undefined)) {
    const unseen = range(fromLine, toLine).filter((line) => !inDiff.has(line));
    const code = withoutLongComments(unseen, head);
    // A function too long to show still gives its first line, so that the model knows where it is.
    for (const line of code.length <= widenBy ? code : unseen.filter((line) => line === fromLine)) extra.add(line);
  }

  const context = [...extra].map(
    (line): DiffLine => ({ kind: " ", text: head[line - 1] ?? "", oldLine: 0, newLine: line }),
  );
  const excerpts: Excerpt[] = [];
  let last: DiffLine | undefined;
  for (const line of [...diff, ...context].sort((a, b) => a.newLine - b.newLine)) {
    const apart = last && line.newLine > last.newLine + 1;
    const sameFunction = [...around].some((f) => f && last && f.fromLine <= last.newLine && line.newLine <= f.toLine);
    if (!last || (apart && !sameFunction)) excerpts.push({ file, lines: [] });
    excerpts.at(-1)?.lines.push(line);
    last = line;
  }
  return excerpts;
}

function withoutLongComments(lines: number[], head: string[]): number[] {
  const isComment = (line: number) => looksLikeComment(head[line - 1] ?? "");
  return lines.filter((line) => !range(line - longestComment, line).every(isComment));
}

const shortestData = 400;
/** An embedded image or the path of a drawing: there is nothing in it to read. */
const bulkData = new RegExp(`[A-Za-z0-9+/=]{${shortestData},}|[\\d\\s.,eACHLMQSTVZachlmqstvz-]{${shortestData},}`, "g");

const withoutData = (text: string): string =>
  text.length > shortestData
    ? text.replace(bulkData, (data) => (/\d/.test(data) ? `[${data.length} characters of data]` : data))
    : text;

export const isCut = ({ kind, text }: DiffLine): boolean => kind === "+" && withoutData(text).length > longestLine;

const lineText = (line: DiffLine): string => numberedLine({ ...line, text: withoutData(line.text) }, longestLine);

export const lineTokens = (line: DiffLine): number => estimateTokens(lineText(line)) + 1;

export const excerptTokens = ({ file, lines }: Excerpt): number =>
  estimateTokens(file.path) + sum(lines.map(lineTokens));

/** Unchanged blank lines are left out: they are not worth their tokens. */
export function excerptsText(excerpts: Excerpt[]): string {
  return excerpts
    .map(({ file, lines }, index) => {
      const note = file.status === "added" ? " (new)" : file.status === "renamed" ? ` (was ${file.oldPath})` : "";
      const heading = excerpts[index - 1]?.file === file ? hunkBreak : `${index ? "\n" : ""}## ${file.path}${note}`;
      const body = lines.flatMap((line, i) => {
        const gap = i > 0 && line.newLine > (lines[i - 1]?.newLine ?? 0) + 1 ? [hunkBreak] : [];
        return line.kind === " " && !line.text.trim() ? gap : [...gap, lineText(line)];
      });
      return [heading, ...body].join("\n");
    })
    .join("\n");
}
