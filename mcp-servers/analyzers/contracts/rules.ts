import type { Rule } from "../../../policies/index.js";
import type { ContractKind } from "../../symbols/contracts/index.js";
import { defectRule } from "../defect-rule.js";

export const rules: Record<ContractKind | "lock-file", Rule> = {
  route: defectRule(
    "contracts/route",
    "A route that is gone is still requested",
    "No route in the repository serves the old path any more.",
    "Update those places, or keep the old path as an alias.",
  ),
  setting: defectRule(
    "contracts/setting",
    "A setting is given under one name and read under another",
    "The value no longer reaches the code that reads it.",
    "Use one name on both sides, or read the old one as a fallback.",
    { severity: "medium" },
  ),
  column: defectRule(
    "contracts/column",
    "A table or column that is gone is still queried",
    "The query fails once the schema has changed.",
    "Update the queries, or keep the old name until nothing uses it.",
  ),
  "wire-name": defectRule(
    "contracts/wire-name",
    "A field, event or translation key that is gone is still used",
    "The two sides are joined by this name alone, and they no longer agree.",
    "Update those places, or keep the old name beside the new one.",
    { severity: "medium" },
  ),
  rename: defectRule(
    "contracts/partial-rename",
    "A rename stops short",
    "The change renames it everywhere else.",
    "Rename it there too.",
    { severity: "medium" },
  ),
  "lock-file": defectRule(
    "contracts/lock-file",
    "A lock file does not match its manifest",
    "An install that keeps to the lock file stops with an error.",
    "Update the lock file with the package manager, and commit it.",
  ),
};
