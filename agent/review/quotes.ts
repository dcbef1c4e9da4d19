import { type Change, quotableIn, readLines, type Snapshot } from "../../mcp-servers/repo/index.js";
import { clipLine } from "../../mcp-servers/tool.js";
import { type Evidence, type Finding, type Span, textAt } from "../../policies/index.js";

/** Lines in a form that can be found again in a later version: with those on either side of the first. */
export type Quoted = Evidence & { around?: string[] };

const neighboursOf = (lines: string[], line: number) =>
  [-4, -3, -2, -1, 1, 2, 3, 4].map((step) => lines[line - 1 + step] ?? "");

/** Whether `wanted` stands in `lines` from an index on. A quote may show only the start of a long line. */
export const standsAt = (wanted: string[], lines: string[], at: number): boolean =>
  at >= 0 &&
  at + wanted.length <= lines.length &&
  wanted.every((text, offset) => text === lines[at + offset] || text === clipLine(lines[at + offset] ?? ""));

export const placesOf = (wanted: string[], lines: string[]): number[] =>
  lines.flatMap((_, at) => (standsAt(wanted, lines, at) ? at : []));

/** The finding at the lines where it now stands, with the evidence that is still there. */
export async function movedFinding(
  finding: Finding,
  locate: (span: Evidence) => Promise<Evidence | undefined>,
): Promise<Finding | undefined> {
  const [own, ...others] = await Promise.all(finding.evidence.map(locate));
  if (!own) return undefined;
  const edits =
    finding.edits && (await Promise.all(finding.edits.map(async (edit) => ({ ...edit, ...(await locate(edit)) }))));
  const toLine = own.fromLine + finding.toLine - finding.fromLine;
  return { ...finding, fromLine: own.fromLine, toLine, edits, evidence: [own, ...others.filter((each) => !!each)] };
}

/** With its lines in full, however long. */
export const quoteFrom = async <At extends Span>(snapshot: Snapshot, at: At): Promise<At & Evidence> => ({
  ...at,
  quote: textAt(await readLines(snapshot, at.path), at),
});

export function quotesOf(change: Change) {
  const linesOf = ({ path, side }: Span) => quotableIn(change[side ?? "head"])(path);
  return {
    quote: async (span: Span): Promise<Evidence> => ({
      ...span,
      quote: textAt(await linesOf(span), span),
    }),

    withNeighbours: async (quote: Evidence): Promise<Quoted> => ({
      ...quote,
      around: neighboursOf(await linesOf(quote), quote.fromLine),
    }),

    /** Where the quoted lines now stand. Of several such places, the one with most of its old neighbours wins. */
    async find({ around = [], ...quoted }: Quoted): Promise<Evidence | undefined> {
      const [lines, wanted] = [await linesOf(quoted), quoted.quote.split("\n")];
      const starts = placesOf(wanted, lines).map((at) => at + 1);
      const likeness = (start: number) =>
        neighboursOf(lines, start).filter((line, index) => line === around[index]).length;
      const distance = (start: number) => Math.abs(start - quoted.fromLine);
      const [fromLine] = starts.sort((a, b) => likeness(b) - likeness(a) || distance(a) - distance(b));
      // A twin of a line that was mended is not that line.
      if (!fromLine || likeness(fromLine) < around.length / 4) return undefined;
      return { ...quoted, fromLine, toLine: fromLine + wanted.length - 1 };
    },
  };
}
