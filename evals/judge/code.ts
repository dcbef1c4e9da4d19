import { sideOf } from "../../agent/report/wording.js";
import { type Change, inDiff, numberedLines, splitLines } from "../../mcp-servers/repo/index.js";
import { lineSpan, type Span, widened } from "../../policies/index.js";
import { endsInPath, runsOf } from "../../util/index.js";
import type { Comment } from "../run/index.js";

const margin = 15;
const longestSpan = 120;
const longestLine = 400;

export const withMargin = (span: Span): Span => widened(span, margin);

export const placeText = (at?: Span): string => (at ? `${at.path}:${at.fromLine}-${at.toLine}` : "no place");

/** Where a comment sits and what it points to, as evidence or as `path:line` in its text, with some lines around. */
export function spansAround(comment: Comment, paths: string[]): Span[] {
  const mentioned = [...comment.text.matchAll(/([\w./-]+\.\w+)(?::|,? lines? )(\d+)/g)].flatMap(
    ([, name = "", line]) => {
      const fitting = paths.filter((path) => endsInPath(path, name));
      return fitting.length > 2 ? [] : fitting.map((path) => lineSpan(path, Number(line)));
    },
  );
  return [...(comment.at ? [comment.at] : []), ...(comment.cites ?? []).slice(0, 4), ...mentioned.slice(0, 4)].map(
    withMargin,
  );
}

/** The spans' lines, by file and each once. A stretch that lies wholly inside a hunk of `shown` is left out. */
export async function showCode(change: Change, spans: Span[], shown: Change["files"] = []): Promise<string> {
  const blocks: string[] = [];
  for (const { path, side, fromLine, toLine } of merged(spans)) {
    const text = await change[side ?? "head"].read(path);
    const last = Math.min(toLine, splitLines(text ?? "").length);
    const isShown = !side && inDiff({ path, fromLine, toLine: last }, { files: shown });
    if (text === undefined) blocks.push(`## ${path}\n(no such file)`);
    else if (fromLine <= last && !isShown) {
      blocks.push(`## ${path}${sideOf({ side })}\n${numberedLines(text, fromLine, last)}`);
    }
  }
  return blocks.join("\n\n");
}

export async function showMatches(change: Change, texts: string[]): Promise<string> {
  const blocks: string[] = [];
  for (const text of texts.filter((one) => one.trim())) {
    const matches = await change.head.search({ patterns: [text], limit: 25 });
    const lines = matches.map((match) => `${match.path}:${match.line}: ${match.text.trim()}`.slice(0, longestLine));
    blocks.push(`## Search for ${JSON.stringify(text)}, up to 25 lines\n${lines.join("\n") || "(none)"}`);
  }
  return blocks.join("\n\n");
}

function merged(spans: Span[]): Span[] {
  const fileOf = (span: Span) => `${span.path}\0${span.side}`;
  const sorted = spans
    .map((span) => ({
      ...span,
      fromLine: Math.max(1, span.fromLine),
      toLine: Math.min(span.toLine, span.fromLine + longestSpan),
    }))
    .sort((a, b) => fileOf(a).localeCompare(fileOf(b)) || a.fromLine - b.fromLine);
  const endOf = (run: Span[]) => Math.max(...run.map(({ toLine }) => toLine));
  const runs = runsOf(sorted, (run, next) => fileOf(run[0]) === fileOf(next) && next.fromLine <= endOf(run) + 3);
  return runs.map((run) => ({ ...run[0], toLine: endOf(run) }));
}
