import { z } from "zod";
import type { Span } from "../policies/index.js";
import { shownSchema, spanSchema } from "./tool.js";

const rowSchema = z.object({
  text: z.string(),
  /** The line of code that the row displays, if any. `mark` is as in a diff. */
  at: spanSchema.pick({ path: true, side: true }).extend({ line: z.int() }).optional(),
  mark: z.enum(["+", "-"]).optional(),
});

/** One line of a tool's result. The planner shortens and cuts rows, and never parses their text. */
export type Row = z.output<typeof rowSchema>;

/** The output of every tool that displays code. */
export const rowsSchema = z.object({ rows: z.array(rowSchema), shown: shownSchema });

/** `12+code` is added, `12 code` unchanged and `-code` removed. */
export const rowText = ({ text, at, mark }: { text: string; at?: { line: number }; mark?: string }): string =>
  mark === "-" ? `-${text}` : at ? `${at.line}${mark ?? " "}${text}` : text;

export function shownBy(rows: Row[]): Span[] {
  const shown: Span[] = [];
  for (const { path, line, side } of rows.flatMap(({ at }) => at ?? [])) {
    const last = shown.findLast((span) => span.side === side);
    if (last?.path === path && last.toLine === line - 1) last.toLine = line;
    else shown.push({ path, fromLine: line, toLine: line, ...(side && { side }) });
  }
  return shown;
}

/** Rows from words and other rows. Empty words are left out. */
export const rowsOf = (...parts: (string | Row | Row[])[]): Row[] =>
  parts.flatMap((part) => (typeof part === "string" ? (part ? [{ text: part }] : []) : part));

/** A tool's result, with any further structured `data`. */
export const rowsResult = <Data extends object>(rows: Row[], data = {} as Data) => ({
  text: rows.map(rowText).join("\n"),
  data: { rows, shown: shownBy(rows), ...data },
});
