import type { Rule } from "../../policies/index.js";

type Details = Partial<Pick<Rule, "severity" | "cwe">>;

/** A rule for a fault that a program proves. It is of high severity unless `details` says otherwise. */
export function defectRule(id: string, title: string, rationale: string, remedy: string, details?: Details): Rule {
  return { id, title, category: "defect", severity: "high", certainty: "certain", rationale, remedy, ...details };
}
