import { defectRule } from "../defect-rule.js";

export const rules = {
  brokenCall: defectRule(
    "cross-file/broken-call",
    "A call no longer fits the function's parameters",
    "The change altered a function's parameters, and this call is still written for the old ones.",
    "Update the call, or keep the old form working with a default value or an overload.",
    { cwe: 685 },
  ),
  shiftedArguments: defectRule(
    "cross-file/shifted-arguments",
    "Arguments now land on other parameters",
    "The change moved a function's parameters, and this call still passes its arguments in the old order.",
    "Put the arguments in the new order.",
    { cwe: 683 },
  ),
  missingSymbol: defectRule(
    "cross-file/missing-symbol",
    "A removed or renamed name is still used",
    "The change removed, renamed or stopped exporting something that this line still uses.",
    "Use its replacement here, or keep the old name.",
  ),
  missingFile: defectRule(
    "cross-file/missing-file",
    "A deleted or moved file is still imported",
    "The change deleted or moved a file that this line still imports.",
    "Import the file from its new place, or remove the import.",
  ),
  unknownName: defectRule(
    "cross-file/unknown-name",
    "New code uses a name that does not exist",
    "This name is taken from a module, package or type of the repository, and nothing there declares it or passes it on.",
    "Correct the name, take it from where it is declared, or add it.",
  ),
  unknownFile: defectRule(
    "cross-file/unknown-file",
    "New code imports a file that does not exist",
    "This import points into the repository, which has no such file and does not ignore one as built.",
    "Correct the path, or add the file if it was left out of the commit.",
  ),
  wrongCall: defectRule(
    "cross-file/wrong-call",
    "A new call does not fit the function's parameters",
    "The arguments of this call fit none of the function's signatures.",
    "Pass the arguments that the function declares.",
    { cwe: 685 },
  ),
  missingMethod: defectRule(
    "cross-file/missing-method",
    "An implementation lacks a method that is now required",
    "The change made an interface or abstract type require a method that this type does not have.",
    "Implement the method here, or give it a default.",
  ),
  staleOverride: defectRule(
    "cross-file/stale-override",
    "A method overrides something that is gone",
    "The change removed the parent's method or altered its parameters, and this override was left as it was.",
    "Bring the override in line with the parent, or remove it.",
  ),
  typeError: defectRule(
    "cross-file/type-error",
    "A new TypeScript error",
    "The TypeScript compiler reports this error after the change, and did not before it.",
    "Give this line a value of the type that the compiler names, or change that type.",
  ),
};
