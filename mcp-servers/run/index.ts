export { runTools } from "./tools.js";
export type { Difference, OpenFunction, Proof, Runs } from "./types.js";
