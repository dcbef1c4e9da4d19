import { rules as crossFileRules } from "../../mcp-servers/analyzers/cross-file/rules.js";
import { buildRule } from "../../mcp-servers/analyzers/outside/build/rule.js";
import { runRules } from "../../mcp-servers/analyzers/run-rules.js";
import type { Finding } from "../../policies/index.js";
import type { Review } from "./types.js";

type Origin = Pick<Finding, "source" | "ruleId"> & { confidence?: number };

/** A rule's finding that is less than certain is a lead that the model upheld. */
export const restsOnModel = ({ source, confidence = 1 }: Origin): boolean => source === "model" || confidence < 1;

/** Whether a review did the work that finds this. If it did not, the finding's absence from it proves nothing. */
export function wasSought(finding: Origin, { status, provenance, build, ranInFull }: Review): boolean {
  if (status === "incomplete") return false;
  if (restsOnModel(finding)) return status === "complete" && Boolean(provenance.model);
  if (Object.values(runRules).some(({ id }) => id === finding.ruleId)) return Boolean(ranInFull);
  if (finding.ruleId === buildRule.id) return build?.status === "passed" || build?.status === "code-error";
  return finding.ruleId !== crossFileRules.typeError.id || build !== undefined;
}
