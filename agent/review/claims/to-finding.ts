import { inDiff } from "../../../mcp-servers/repo/index.js";
import { type Finding, overlaps, type Span } from "../../../policies/index.js";
import type { Assignment, Planner } from "../planner.js";
import type { Claim } from "./claim.js";
import { plainWords } from "./words.js";

/** Has a claim's lines quoted, and ties a claim about a consumer to the change that it consumes. */
export async function toFinding(
  { id: _, run = 0, ...claim }: Claim,
  planner: Planner,
  { uses, behaviour }: Assignment,
): Promise<Finding> {
  // Lines removed from the end of a file have no line in their place, so the last one stands for them.
  const { lineCount } = await planner.surroundingsOf(claim);
  const last = Math.max(1, lineCount);
  const place = { path: claim.path, fromLine: Math.min(claim.fromLine, last), toLine: Math.min(claim.toLine, last) };
  const spans: Span[] = [place];
  for (const span of claim.evidence) if (!spans.some((other) => overlaps(other, span))) spans.push(span);
  if (!spans.some((span) => inDiff({ ...span, toLine: span.fromLine }, planner.change))) {
    const cause = uses.find((changed) => changed.uses.some(({ path }) => path === claim.path));
    if (cause) spans.push(cause.at);
  }
  // A fault that rests on lines of the change is its own, whatever the model says.
  const around = await Promise.all(spans.map(planner.surroundingsOf));
  const predates = claim.predates && !around.some(({ changed }) => changed) ? true : undefined;
  const reason = plainWords(claim.why) === plainWords(claim.title) ? "" : claim.why;
  const why = predates ? `${reason.replace(/(?<=.)\.?$/, ". ")}This was so before the change.` : reason;
  return planner.build({
    ...claim,
    ...place,
    why,
    predates,
    proof: claim.proof ?? behaviour[run - 1]?.proof,
    evidence: spans,
    source: "model",
  });
}
