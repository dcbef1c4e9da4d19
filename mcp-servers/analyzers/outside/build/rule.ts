import type { Rule } from "../../../../policies/index.js";

export const buildRule: Rule = {
  id: "build-error",
  title: "The change does not compile",
  category: "defect",
  severity: "critical",
  certainty: "certain",
  rationale: "The compiler rejects this line, and did not before the change.",
  remedy: "Correct the line, or the declaration that it depends on.",
};
