export { runTools } from "./tools.js";
export type { CallsResult, Difference, FaultState, OpenFunction, Proof, Runs, ScriptResult } from "./types.js";
