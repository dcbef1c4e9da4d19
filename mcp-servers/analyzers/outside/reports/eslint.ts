import { z } from "zod";
import { syntaxCodes, toolNames } from "../programs.js";
import { type Diagnostic, lastLine, optional, positive, type Report } from "./types.js";

const message = z.object({
  ruleId: z.string().nullish(),
  message: z.string(),
  severity: z.number(),
  fatal: z.boolean().optional(),
  line: z.number().nullish(),
  endLine: z.number().nullish(),
  endColumn: z.number().nullish(),
  fix: z.object({ range: z.tuple([z.number(), z.number()]), text: z.string() }).nullish(),
  suggestions: z.array(z.object({ desc: z.string() })).nullish(),
});
const meta = optional({ docs: optional({ url: z.string(), description: z.string() }) });
const file = z.object({
  filePath: z.string(),
  source: z.string().optional(),
  messages: z.array(message),
  suppressedMessages: z.array(message).default([]),
});
const output = z.object({
  results: z.array(file),
  metadata: z.object({ rulesMeta: z.record(z.string(), meta.nullish()) }).optional(),
});

/** The formats `json` and `json-with-metadata`. */
export function readEslint(json: unknown): Report {
  const { results, metadata } = output.parse(json);
  const diagnosticOf = (
    { filePath: path, source }: z.output<typeof file>,
    each: z.output<typeof message>,
    suppressed: boolean,
  ): Diagnostic[] => {
    // Without a rule or a line, it says that the file was ignored.
    if (!each.ruleId && !each.line && !each.fatal) return [];
    const ruleId = each.ruleId ?? (each.fatal ? syntaxCodes.eslint : "eslint-directive");
    const docs = metadata?.rulesMeta[ruleId]?.docs;
    const fromLine = positive(each.line);
    const edits = each.fix ? [{ start: each.fix.range[0], end: each.fix.range[1], text: each.fix.text }] : undefined;
    const diagnostic: Diagnostic = {
      ...{ tool: toolNames.eslint, ruleId, message: each.message, path, fromLine, suppressed },
      severity: each.severity === 2 ? "high" : "low",
      toLine: lastLine(fromLine, each.endLine, each.endColumn),
      rule: { title: docs?.description ?? undefined },
      helpUrl: docs?.url ?? pageOf(each.ruleId ?? ""),
      // A suggestion may change what the code does, so only its words are kept.
      fix: { words: each.suggestions?.[0]?.desc, edits, source },
    };
    return [diagnostic];
  };
  return {
    diagnostics: results.flatMap((result) => [
      ...result.messages.flatMap((each) => diagnosticOf(result, each, false)),
      ...result.suppressedMessages.flatMap((each) => diagnosticOf(result, each, true)),
    ]),
    failures: [],
  };
}

function pageOf(ruleId: string): string | undefined {
  const [, plugin, name] = /^(@typescript-eslint\/)?([a-z-]+)$/.exec(ruleId) ?? [];
  return name && `https://${plugin ? "typescript-eslint.io" : "eslint.org/docs/latest"}/rules/${name}`;
}
