import { z } from "zod";
import {
  lastLine,
  optional,
  positive,
  type Report,
  severityOf,
  stepAt,
  type TextEdit,
  type Unit,
  unitOf,
} from "./types.js";

const position = optional({ line: z.number(), column: z.number() });
const range = optional({ start: position, end: position });
const location = optional({ path: z.string(), range }).nullish();
const suggestion = optional({ range, text: z.string() });
const named = [undefined, "error", "warning", "info"];
const shared = {
  source: optional({ name: z.string() }).nullish(),
  // Protocol buffers write an enum as its name or as its number.
  severity: z
    .union([z.string(), z.number().transform((value) => named[value])])
    .transform((level) => (level === "UNKNOWN_SEVERITY" ? undefined : level))
    .nullish(),
};
const steps = z.array(z.object({ location })).nullish();
const diagnostic = z.object({
  ...shared,
  message: z.string(),
  location,
  code: optional({ value: z.string(), url: z.string() }).nullish(),
  suggestions: z.array(suggestion).nullish(),
  // They also write a field under either of its names.
  related_locations: steps,
  relatedLocations: steps,
});

export function readRdjson(json: unknown): Report {
  const result = z.object({ ...shared, diagnostics: z.array(diagnostic).nullish() }).parse(json);
  return {
    diagnostics: (result.diagnostics ?? []).map(({ message, location, code, source, severity, ...rest }) => {
      const related = rest.related_locations ?? rest.relatedLocations;
      const { start, end } = location?.range ?? {};
      const fromLine = positive(start?.line);
      const tool = source?.name || result.source?.name || undefined;
      return {
        tool,
        ruleId: code?.value || tool || "rdjson",
        message,
        severity: severityOf(severity ?? result.severity),
        path: location?.path || undefined,
        fromLine,
        toLine: lastLine(fromLine, end?.line, end?.column),
        helpUrl: code?.url ?? undefined,
        fix: { edits: rest.suggestions?.map((each) => editOf(each, unitOf(tool, "utf-8"))) },
        related: related?.flatMap(({ location: step }) => stepAt(step?.path, step?.range?.start?.line)),
      };
    }),
    failures: [],
  };
}

/** A range without columns takes whole lines. */
function editOf({ range, text }: z.output<typeof suggestion>, unit: Unit): TextEdit {
  const { start, end = start } = range ?? {};
  const at = (line?: number | null, column?: number | null) => ({ line: line ?? 0, column: column || 1, unit });
  if (start?.column || end?.column)
    return { start: at(start?.line, start?.column), end: at(end?.line, end?.column), text: text ?? "" };
  return { start: at(start?.line), end: at((end?.line ?? 0) + 1), text: text ? `${text.replace(/\n$/, "")}\n` : "" };
}
