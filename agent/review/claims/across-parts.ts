import { z } from "zod";
import { bySeverityThenPlace, type Finding } from "../../../policies/index.js";
import { range } from "../../../util/index.js";
import { Conversation } from "../../conversation/index.js";
import { numberAmong } from "../../model/reply.js";
import { prompt } from "../../prompt.js";
import type { Planner } from "../planner.js";
import { joined } from "./same-fault.js";

const mostFindings = 80;

/** Parts are read side by side, so two may raise one cause in other words. Only the model can tell, and only its own go. */
export async function withoutRepeats({ access, isWaived }: Planner, findings: Finding[]): Promise<Finding[]> {
  const own = findings
    .filter((finding) => finding.source === "model" && !isWaived(finding))
    .sort(bySeverityThenPlace)
    .slice(0, mostFindings);
  if (own.length < 2) return findings;
  const number = numberAmong(range(1, own.length));
  const question = {
    text: prompt("repeats", {
      findings: own
        .map(
          ({ path, symbol, title }, index) =>
            `${index + 1}. ${path.split("/").at(-1)}${symbol ? `, ${symbol}` : ""}: ${title}`,
        )
        .join("\n"),
    }),
    schema: z.object({ same: z.array(z.object({ finding: number, as: number })).meta({ maxItems: own.length - 1 }) }),
    maxTokens: 40 + 16 * own.length,
  };
  // A repeat that stays is no reason to lose the review.
  const reply = await new Conversation(access).ask(question).catch(() => undefined);

  const kept = new Map(findings.map((finding) => [finding, finding]));
  for (const { finding, as } of reply?.answer.same ?? []) {
    const [graver, lesser] = [Math.min(finding, as), Math.max(finding, as)].map((at) => own[at - 1]) as [
      Finding,
      Finding,
    ];
    const [first, second] = [kept.get(graver), kept.get(lesser)];
    if (!first || !second || first === second || (second.category === "security" && first.category !== "security"))
      continue;
    kept.set(graver, joined(first, second));
    kept.delete(lesser);
  }
  return [...kept.values()];
}
