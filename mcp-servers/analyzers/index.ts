export { knownRules, ruleNamed } from "./checks.js";
export { describeRule, registryEntry } from "./describe-rule.js";
export { lintedRules } from "./lint/examples.js";
export { parseReport } from "./outside/reports/parse.js";
export { structuralRules } from "./structural/load.js";
export { failedExamples } from "./structural/match.js";
export { parseRuleFile } from "./structural/rule-file.js";
export { analyzerTools } from "./tools.js";
export type * from "./types.js";
