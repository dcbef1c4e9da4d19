import { z } from "zod";
import { type FilterSetting, type Finding, oneLower, type Span } from "../../policies/index.js";
import { singleLine } from "../../util/index.js";
import { type CallContext, type Conversation, type Results, runCalls } from "../conversation/index.js";
import { prompt } from "../prompt.js";
import { type Claim, sureness } from "./claims/claim.js";
import { type Planner, thoughtsBefore } from "./planner.js";

/** The least confidence that each setting of the precision filter lets through. */
export const confidenceFloor: Record<FilterSetting, number> = { strict: 0.8, balanced: 0.55, thorough: 0.3 };

const label = z.enum(["yes", "less", "likely", "maybe", "no"]);

/** Kept free for the verdicts. */
export const verdictTokens = 700;

/** Shows the function around each span, without the model's asking. */
export function showFunctionsAround(spans: Span[], context: CallContext): Promise<Results> {
  const calls = spans.map(({ path, fromLine }) => ({ tool: "enclosing_function", path, line: fromLine }));
  return runCalls(calls, { ...context, unasked: true });
}

interface Weighed {
  claims: Claim[];
  leads: Finding[];
  carried?: Finding[];
}

/**
 * Gives claims and leads their confidence. A second opinion with nothing new removes nothing, so claims are asked about
 * only if there is `newEvidence`, or if the model thinks first.
 */
export async function weigh(
  conversation: Conversation,
  planner: Planner,
  { claims, leads, carried = [] }: Weighed,
  newEvidence: boolean,
): Promise<Weighed> {
  const thinking = thoughtsBefore("verdicts", planner);
  const doubted = planner.filter && (newEvidence || thinking) ? claims : [];
  const questions = [...doubted, ...leads].map((one) => ({ ...one, text: `${one.severity}: ${one.title}` }));
  questions.push(...carried.map((one) => ({ ...one, text: prompt("verdict-carried", { title: one.title }) })));
  if (!questions.length) return { claims, leads };

  const verdicts = await askVerdicts(conversation, questions, "", thinking);
  return {
    claims: claims.map((claim, index) => {
      const verdict = doubted.length ? verdicts[index] : undefined;
      if (!verdict) return claim;
      const severity = verdict.overstated ? oneLower(claim.severity) : claim.severity;
      return { ...claim, severity, confidence: verdict.confidence };
    }),
    // A lead's severity is the rule's, or the team's, to set.
    leads: leads.map((lead, index) => ({ ...lead, confidence: verdicts[doubted.length + index]?.confidence ?? 0 })),
    // Their evidence is not shown again, so doubt alone takes none away.
    carried: carried.filter(
      (_, index) => (verdicts[doubted.length + leads.length + index]?.confidence ?? 1) >= confidenceFloor.thorough,
    ),
  };
}

/** Asks for one word on each claim, after `context` if there is more to show, and weighs each answer. */
export async function askVerdicts(
  conversation: Conversation,
  claims: (Span & { text: string })[],
  context: string,
  thinking?: number,
): Promise<{ confidence: number; overstated: boolean }[]> {
  const lines = claims.map(
    ({ path, fromLine, text }, index) =>
      `${index + 1}. ${conversation.seen.label(path)}:${fromLine} ${singleLine(text)}`,
  );
  const { answer, tokens } = await conversation.ask({
    text: prompt("verdict", { context: context && `${context}\n\n`, claims: lines.join("\n") }),
    schema: z.object({ verdicts: z.array(label).length(claims.length) }),
    maxTokens: 32 + 8 * claims.length,
    probabilities: true,
    thinking,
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
