export * from "./config.js";
export { deviationsPath, policyFolder } from "./defaults.js";
export * from "./deviations.js";
export * from "./finding.js";
export * from "./operator-config.js";
export * from "./policy.js";
export * from "./proof.js";
export * from "./rule.js";
export * from "./settings-file.js";
