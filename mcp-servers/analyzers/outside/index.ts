import type { Check } from "../types.js";

export { checkPatchTool, type PatchVerdict } from "./patch/tool.js";
export { installedAnalyzers } from "./programs.js";
export { probeSandbox } from "./sandbox/probe.js";

export const outsideChecks: Check[] = [];
