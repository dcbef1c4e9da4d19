import { diffArrays } from "diff";
import { movedFinding, placesOf, standsAt } from "../../agent/review/quotes.js";
import { readLines, type Snapshot, splitLines } from "../../mcp-servers/repo/index.js";
import type { Evidence, Finding } from "../../policies/index.js";
import { sharedEnds } from "../../util/index.js";

/**
 * The index at which quoted lines now start, or would if they had not changed. The reviewed version tells equal
 * lines apart. Without it, lines that have left their place are followed only if they stand once in the file.
 */
export function indexNow({ fromLine, quote }: Evidence, lines: string[], reviewed?: string[]): number {
  const [quoted, was] = [quote.split("\n"), fromLine - 1];
  if (reviewed && standsAt(quoted, reviewed, was)) return follow(was, reviewed, lines);
  const places = placesOf(quoted, lines);
  return places.length === 1 && quote.trim() ? (places[0] ?? was) : was;
}

/** As `indexNow`, but undefined if the quoted lines have changed. */
export function indexIfIntact(span: Evidence, lines: string[], reviewed?: string[]): number | undefined {
  const at = indexNow(span, lines, reviewed);
  return standsAt(span.quote.split("\n"), lines, at) ? at : undefined;
}

export const linesIfKnown = (text?: string): string[] | undefined =>
  text === undefined ? undefined : splitLines(text);

function follow(index: number, before: string[], after: string[]): number {
  const { start, end } = sharedEnds(before, after);
  if (index < start) return index;
  if (index >= before.length - end) return index + after.length - before.length;
  const middle = (lines: string[]) => lines.slice(start, lines.length - end);
  let [was, now] = [start, start];
  // A file that was written anew would take minutes to compare, and has no such line any more.
  for (const { added, removed, count } of diffArrays(middle(before), middle(after), { maxEditLength: 4000 }) ?? []) {
    if (!added && index < was + count) return removed ? now : now + index - was;
    if (!added) was += count;
    if (!removed) now += count;
  }
  return -1;
}

/** The finding at the lines to which its code has moved in `now`. Undefined if that code has changed. */
export function findingNow(
  finding: Finding,
  now: Pick<Snapshot, "read">,
  reviewed?: Pick<Snapshot, "read">,
): Promise<Finding | undefined> {
  return movedFinding(finding, async (span) => {
    if (span.side) return span;
    const [lines, before] = await Promise.all([readLines(now, span.path), reviewed?.read(span.path)]);
    const at = indexIfIntact(span, lines, linesIfKnown(before));
    if (at === undefined) return undefined;
    return { ...span, fromLine: at + 1, toLine: at + 1 + span.toLine - span.fromLine };
  });
}
