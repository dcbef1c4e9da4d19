export { knownRules } from "./checks.js";
export { describeRule, registryEntry } from "./describe-rule.js";
export { ground } from "./ground.js";
export { installedAnalyzers, type PatchVerdict, parseReport, probeSandbox } from "./outside/index.js";
export { ruleSetting } from "./rule-setting.js";
export { failedExamples, structuralRules } from "./structural/index.js";
export { analyzerTools } from "./tools.js";
export type * from "./types.js";
