import { z } from "zod";
import { spanSchema } from "../../mcp-servers/tool.js";
import { categories, severities } from "../../policies/index.js";

const text = z.string();
const isRange = ({ fromLine, toLine }: { fromLine: number; toLine: number }) => fromLine >= 1 && fromLine <= toLine;
const notRange = "its lines are not a range";
const quoted = spanSchema.extend({ quote: text }).loose();

/** A finding in JSON, as far as other programs and `fix` rely on it. */
export const findingSchema = z
  .looseObject({
    ...spanSchema.shape,
    ...{ category: z.enum(categories).optional(), severity: z.enum(severities), title: text, why: text, fix: text },
    suggestion: text.optional().describe("A checked replacement for the lines."),
    fingerprint: text,
    evidence: z.array(quoted),
    edits: z.array(quoted.extend({ replacement: text }).refine(isRange, notRange)).optional(),
    checked: z.array(text).optional(),
  })
  .refine(isRange, notRange);
