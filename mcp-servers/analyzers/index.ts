export { knownRules } from "./checks.js";
export { describeRule } from "./describe-rule.js";
export { ground } from "./ground.js";
export { ruleSetting } from "./rule-setting.js";
export { analyzerTools } from "./tools.js";
export type * from "./types.js";
