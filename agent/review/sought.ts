import { rules as crossFileRules } from "../../mcp-servers/analyzers/cross-file/rules.js";
import { buildRule } from "../../mcp-servers/analyzers/outside/build/rule.js";
import { runRules } from "../../mcp-servers/analyzers/run-rules.js";
import type { Finding } from "../../policies/index.js";
import type { Review } from "./types.js";

type Origin = Pick<Finding, "source" | "ruleId" | "path"> & { confidence?: number; proof?: unknown };

/** A rule's finding that is less than certain is a lead that the model upheld. */
export const restsOnModel = ({ source, confidence = 1 }: Origin): boolean => source === "model" || confidence < 1;

/** Whether a trusted model read all that was for it to read. */
export const wasJudged = ({ status, provenance }: Review): boolean =>
  status === "complete" && Boolean(provenance.model);

/** Whether a review did the work that finds this. If it did not, the finding's absence from it proves nothing. */
export function wasSought(finding: Origin, review: Review): boolean {
  const { status, build, ranInFull, unchecked = [] } = review;
  if (status === "incomplete") return false;
  if (Object.values(runRules).some(({ id }) => id === finding.ruleId)) return Boolean(ranInFull);
  if (finding.ruleId === buildRule.id) return build?.status === "passed" || build?.status === "code-error";
  const passedOver = unchecked.filter(({ source, paths }) => source === finding.source && paths.includes(finding.path));
  if (passedOver.some(({ ruleId }) => !ruleId || ruleId === finding.ruleId)) return false;
  // A claim may rest on its run. A rule finds its fault again without the run that proved it.
  if (restsOnModel(finding)) return wasJudged(review) && Boolean(ranInFull || !finding.proof);
  return finding.ruleId !== crossFileRules.typeError.id || build !== undefined;
}
