import type { FaultState, Proof, Runs } from "../../../mcp-servers/run/index.js";
import { noRuns } from "../../../mcp-servers/run/sentence.js";
import type { Tools } from "../../tools/index.js";

/** Runs the change with no model. What could not be run is a note: the rest of the review stands without it. */
export async function runChange(tools: Tools, signal?: AbortSignal): Promise<Runs> {
  const { data, text } = await tools.call<Runs>("run_change", {}, signal);
  return data ?? noRuns(text);
}

/** Whether a patch, as whole files by path, ends the fault that a proof shows. Undefined where no run can tell. */
export async function rerunProof(tools: Tools, proof: Proof, files: Record<string, string>, signal?: AbortSignal) {
  const { data } = await tools.call<{ fault?: FaultState }>("run_proof", { proof, files }, signal);
  return data?.fault;
}
