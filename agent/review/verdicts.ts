import { z } from "zod";
import type { FilterSetting, Span } from "../../policies/index.js";
import { prompt } from "../prompt.js";
import type { Results } from "./calls.js";
import { sureness } from "./claim.js";
import type { Transcript } from "./transcript.js";

/** The least confidence that each setting of the precision filter lets through. */
export const confidenceFloor: Record<FilterSetting, number> = { strict: 0.8, balanced: 0.55, thorough: 0.3 };

const labels = ["yes", "less", "likely", "maybe", "no"] as const;
const label = z.enum(labels);

/** Asks for one word on each claim, after `context` if there is more to show, and weighs each answer. */
export async function askVerdicts(
  transcript: Transcript,
  claims: (Span & { text: string })[],
  context?: Results,
): Promise<{ confidence: number; overstated: boolean }[]> {
  const lines = claims.map(
    ({ path, fromLine, text }, index) =>
      `${index + 1}. ${transcript.seen.label(path)}:${fromLine} ${text.replace(/\s+/g, " ")}`,
  );
  const { answer, tokens } = await transcript.ask({
    text: prompt("verdict", { context: context?.text ? `${context.text}\n\n` : "", claims: lines.join("\n") }),
    essence: [
      prompt("verdict", { context: "", claims: "" }),
      context?.essence,
      claims.map(({ path, text }) => [path, text]),
    ],
    schema: z.strictObject({ verdicts: z.array(label).length(claims.length) }),
    maxTokens: 32 + 8 * claims.length,
    probabilities: true,
  });
  // Each label is one token. Where the engine says how likely it was, a hesitant answer moves toward the middle.
  const odds = tokens?.filter(({ text }) => label.safeParse(text.replace(/\W/g, "")).success);
  return answer.verdicts.map((verdict, index) => {
    const probability = odds?.length === claims.length ? (odds[index]?.probability ?? 1) : 1;
    const overstated = verdict === "less";
    const confidence = 0.5 + (sureness[overstated ? "yes" : verdict] - 0.5) * probability;
    return { confidence: Math.round(100 * confidence) / 100, overstated };
  });
}
