import { rules as crossFileRules } from "../../mcp-servers/analyzers/cross-file/rules.js";
import type { Unchecked } from "../../mcp-servers/analyzers/index.js";
import { buildRule } from "../../mcp-servers/analyzers/outside/build/rule.js";
import { runRules } from "../../mcp-servers/analyzers/run-rules.js";
import { ranAgain } from "../../mcp-servers/run/ran.js";
import type { Finding } from "../../policies/index.js";
import type { Review } from "./types.js";

/** A finding, or what a comment keeps of one: there, `proof` is only its `runs`. */
type Origin = Pick<Finding, "source" | "ruleId" | "path" | "tool"> & {
  confidence?: number;
  proof?: Finding["proof"] | string[];
};

function wasRunAgain(finding: Origin, { ran = [], ranInFull, cutShort = [] }: Review): boolean {
  const { proof } = finding;
  const runs = Array.isArray(proof) ? proof : proof?.runs;
  // Only a claim can rest on a call that the model suggested. One that names no run may rest on any.
  if (restsOnModel(finding) && cutShort.some((id) => !runs?.length || runs.includes(id))) return false;
  const inFull = Boolean(ranInFull);
  return runs?.length ? runs.every((id) => ranAgain(id, ran, inFull)) : inFull;
}

/** A rule's finding that is less than certain is a lead that the model upheld. */
export const restsOnModel = ({ source, confidence = 1 }: Origin): boolean => source === "model" || confidence < 1;

/** Whether a trusted model read all that was for it to read. */
export const wasJudged = ({ status, provenance }: Review): boolean =>
  status === "complete" && Boolean(provenance.model);

/** Whether a review did the work that finds this. If it did not, the finding's absence from it proves nothing. */
export function wasSought(finding: Origin, review: Review): boolean {
  const { status, build, unchecked = [] } = review;
  if (status === "incomplete") return false;
  const wasRun = wasRunAgain(finding, review);
  if (Object.values(runRules).some(({ id }) => id === finding.ruleId)) return wasRun;
  if (finding.ruleId === buildRule.id) return build?.status === "passed" || build?.status === "code-error";
  const passedOver = unchecked.filter(({ source, paths }) => source === finding.source && paths.includes(finding.path));
  // Comments that version 0.1 posted name no tool, so theirs may be any.
  const isIt = ({ ruleId = finding.ruleId, tool }: Unchecked) =>
    ruleId === finding.ruleId && (!tool || tool === (finding.tool ?? tool));
  if (passedOver.some(isIt)) return false;
  // A claim may rest on its run. A rule finds its fault again without the run that proved it.
  if (restsOnModel(finding)) return wasJudged(review) && (wasRun || !finding.proof);
  return finding.ruleId !== crossFileRules.typeError.id || build !== undefined;
}
