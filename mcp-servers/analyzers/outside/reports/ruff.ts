import { z } from "zod";
import { syntaxCodes, toolNames } from "../programs.js";
import { lastLine, type Report } from "./types.js";

const position = z
  .object({ row: z.number(), column: z.number() })
  .transform(({ row, column }) => ({ line: row, column, unit: "character" as const }));
const edit = z.object({ content: z.string(), location: position, end_location: position });
const diagnostic = z.object({
  code: z.string().nullish(),
  message: z.string(),
  filename: z.string(),
  /** In a notebook, lines are counted within this cell. */
  cell: z.number().nullish(),
  location: position,
  end_location: position,
  url: z.string().nullish(),
  fix: z.object({ applicability: z.string(), message: z.string().nullish(), edits: z.array(edit) }).nullish(),
});

/** The formats `json` and `json-lines`. */
export function readRuff(json: unknown): Report {
  const all = z.array(diagnostic).parse(json);
  const diagnostics = all.map(({ code, message, filename, cell, location: start, end_location: end, url, fix }) => {
    const edits = fix?.edits.map((each) => ({ start: each.location, end: each.end_location, text: each.content }));
    const lines = { fromLine: start.line, toLine: lastLine(start.line, end.line, end.column) };
    return {
      ...{
        tool: toolNames.ruff,
        ruleId: code ?? syntaxCodes.ruff,
        message,
        severity: "medium" as const,
        path: filename,
      },
      ...(!cell && lines),
      helpUrl: url ?? undefined,
      fix: { words: fix?.message ?? undefined, edits: fix?.applicability === "safe" && !cell ? edits : undefined },
    };
  });
  return { diagnostics, failures: [] };
}
