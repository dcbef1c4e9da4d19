import { type Change, splitLines } from "../../mcp-servers/repo/index.js";
import { clipLine } from "../../mcp-servers/tool.js";
import { type Evidence, type Span, textAt } from "../../policies/index.js";
import { memoize } from "../../util/index.js";

/** Lines in a form that can be found again in a later version: with those on either side of the first. */
export type Quoted = Evidence & { around?: string[] };

const neighboursOf = (lines: string[], line: number) =>
  [-4, -3, -2, -1, 1, 2, 3, 4].map((step) => lines[line - 1 + step] ?? "");

export function quotesOf(change: Change) {
  const [base, head] = [change.base, change.head].map((snapshot) =>
    memoize(async (path) => splitLines((await snapshot.read(path)) ?? "").map(clipLine)),
  );
  const linesOf = async ({ path, side }: Span) => (await (side ? base : head)?.(path)) ?? [];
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
      const starts = lines.flatMap((_, at) =>
        wanted.every((line, index) => lines[at + index] === line) ? at + 1 : [],
      );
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
