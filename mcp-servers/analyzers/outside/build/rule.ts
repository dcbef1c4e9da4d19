import { defectRule } from "../../defect-rule.js";

export const buildRule = defectRule(
  "build-error",
  "The change does not compile",
  "The compiler rejects this line, and did not before the change.",
  "Correct the line, or the declaration that it depends on.",
  { severity: "critical" },
);
