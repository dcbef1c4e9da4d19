import { type Change, changedFile, linesOf, readLines } from "../../mcp-servers/repo/index.js";
import { holdsLine, type Span, textAt } from "../../policies/index.js";
import { memoize } from "../../util/index.js";
import type { Tools } from "../tools/index.js";
import { definitionsIn, functionAround } from "./definitions.js";

/** Some lines of head. `lines` and `around` include the lines that the change removed there. */
export interface Surroundings {
  lines: string;
  /** As they stand in head. */
  kept: string;
  /** The function that holds them, or else a few lines on either side. */
  around: string;
  /** Of the innermost definition that holds them. */
  name?: string;
  /** The qualified name of the function that holds them. */
  symbol?: string;
  changed: boolean;
  /** Of the whole file. */
  lineCount: number;
}

export type SurroundingsOf = (span: Span) => Promise<Surroundings>;

const margin = 6;

export function surroundingsIn(change: Change, tools: Tools): SurroundingsOf {
  const open = memoize(async (path: string) => {
    const file = changedFile(change, path);
    return {
      head: await readLines(change.head, path),
      definitions: await definitionsIn(tools, path),
      edits: file ? linesOf(file, "+", "-") : [],
    };
  });

  return async ({ path, fromLine, toLine }) => {
    const { head, definitions, edits } = await open(path);
    const editsIn = (from: number, to: number) =>
      edits.filter(({ newLine }) => holdsLine({ fromLine: from, toLine: to }, newLine));
    const textOf = (from: number, to: number) =>
      [
        ...head.slice(Math.max(0, from - 1), to),
        ...editsIn(from, to).flatMap(({ kind, text }) => (kind === "-" ? text : [])),
      ].join("\n");
    const holders = definitions.filter((each) => holdsLine(each, fromLine));
    const holder = functionAround(definitions, fromLine);
    const around = holder
      ? textOf(holder.fromLine, Math.max(holder.toLine + 1, toLine))
      : textOf(fromLine - margin, toLine + margin);
    return {
      lines: textOf(fromLine, toLine),
      kept: textAt(head, { fromLine, toLine }),
      around: [...holders.map(({ name }) => name), around].join("\n"),
      name: (holder ?? holders.at(-1))?.name,
      symbol: holder?.qualifiedName,
      changed: editsIn(fromLine, toLine).length > 0,
      lineCount: head.length,
    };
  };
}
