import type { Rule } from "../../../policies/index.js";

const rule = (id: string, title: string, rationale: string, remedy: string, cwe?: number): Rule => ({
  id: `cross-file/${id}`,
  title,
  category: "defect",
  severity: "high",
  certainty: "certain",
  rationale,
  remedy,
  ...(cwe && { cwe }),
});

export const rules = {
  brokenCall: rule(
    "broken-call",
    "A call no longer fits the function's parameters",
    "The change altered a function's parameters, and this call is still written for the old ones.",
    "Update the call, or keep the old form working with a default value or an overload.",
    685,
  ),
  shiftedArguments: rule(
    "shifted-arguments",
    "Arguments now land on other parameters",
    "The change moved a function's parameters, and this call still passes its arguments in the old order.",
    "Put the arguments in the new order.",
    683,
  ),
  missingSymbol: rule(
    "missing-symbol",
    "A removed or renamed name is still used",
    "The change removed, renamed or stopped exporting something that this line still uses.",
    "Use its replacement here, or keep the old name.",
  ),
  missingFile: rule(
    "missing-file",
    "A deleted or moved file is still imported",
    "The change deleted or moved a file that this line still imports.",
    "Import the file from its new place, or remove the import.",
  ),
  missingMethod: rule(
    "missing-method",
    "An implementation lacks a method that is now required",
    "The change made an interface or abstract type require a method that this type does not have.",
    "Implement the method here, or give it a default.",
  ),
  staleOverride: rule(
    "stale-override",
    "A method overrides something that is gone",
    "The change removed the parent's method or altered its parameters, and this override was left as it was.",
    "Bring the override in line with the parent, or remove it.",
  ),
  typeError: rule(
    "type-error",
    "A new TypeScript error",
    "The TypeScript compiler reports this error after the change, and did not before it.",
    "Make the types agree.",
  ),
};
