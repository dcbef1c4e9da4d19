import { type Rule, registryEntrySchema } from "../../policies/index.js";

export const describeRule = (rule: Rule): string =>
  [
    `${rule.id}: ${rule.title}`,
    [rule.category, rule.severity, rule.certainty, ...(rule.cwe ? [`CWE-${rule.cwe}`] : [])].join(", "),
    `Why: ${rule.rationale}`,
    `Fix: ${rule.remedy}`,
  ].join("\n");

/** Without what only its check needs, such as a pattern. */
export const registryEntry = (rule: Rule): Rule => registryEntrySchema.parse(rule);
