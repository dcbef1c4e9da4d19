import type { Change } from "../../mcp-servers/repo/index.js";
import { lineSpan, type Span } from "../../policies/index.js";
import { Conversation } from "../conversation/index.js";
import type { Model } from "../model/index.js";
import { prompt } from "../prompt.js";
import type { Tools } from "../tools/index.js";
import { excerptsText } from "./excerpt.js";
import { pathsOf, planUnits, spansOf, touches } from "./plan.js";
import { type Thinking, thoughtsBefore } from "./planner.js";
import { intentText } from "./preface.js";
import { findUses } from "./uses.js";
import { askVerdicts, showFunctionsAround } from "./verdicts.js";

/** The precision filter on its own, for claims from anywhere: a confidence for each, 0 if it names no changed file. */
export async function filterClaims(
  change: Change,
  claims: (Span & { text: string })[],
  { model, tools, thinking, signal }: { model: Model; tools: Tools; thinking: Thinking; signal?: AbortSignal },
): Promise<number[]> {
  const info = await model.info(signal);
  const files = change.files.filter(({ path }) => claims.some((claim) => claim.path === path));
  const units = await planUnits(change, files, { tools, budget: info.contextSize / 3, widen: true });
  const unitOf = (claim: Span) =>
    units.find((unit) => touches(unit, claim)) ?? units.find((unit) => pathsOf(unit).includes(claim.path));

  const { uses, failure } = await findUses(tools, signal);
  if (failure) throw new Error(failure);

  const confidences = new Map<Span, number | undefined>();
  for (const unit of units) {
    const own = claims.filter((claim) => unitOf(claim) === unit);
    if (!own.length) continue;
    const conversation = new Conversation({ model, signal }, { system: prompt("review") });
    const { seen } = conversation;
    seen.add(spansOf(unit));
    // No planner has looked at the consumers, so the first use of each changed name stands in for its reading.
    const firstUses = uses
      .filter(({ at }) => touches(unit, at))
      .flatMap(({ uses: [use] }) => (use ? lineSpan(use.path, use.line) : []));
    const context = await showFunctionsAround([...own, ...firstUses.slice(0, 3)], {
      tools,
      head: change.head,
      seen,
      room: info.contextSize / 8,
      signal,
    });
    const text = [intentText(change), excerptsText(unit.excerpts), context.text].join("\n\n").trim();
    const verdicts = await askVerdicts(conversation, own, text, thoughtsBefore("verdicts", { thinking, info }));
    for (const [index, claim] of own.entries()) confidences.set(claim, verdicts[index]?.confidence);
  }
  return claims.map((claim) => confidences.get(claim) ?? 0);
}
