import type { Policy, Rule } from "../../policies/index.js";
import { contractChecks } from "./contracts/index.js";
import { crossFileChecks } from "./cross-file/index.js";
import { fileChecks } from "./file-checks.js";
import { outsideChecks } from "./outside/index.js";
import { runRules } from "./run-rules.js";
import { pastSecrets } from "./secrets/past.js";
import { structuralCheck } from "./structural/check.js";
import type { Check } from "./types.js";
import { unparsedFiles } from "./unparsed.js";

export const allChecks: Check[] = [
  ...crossFileChecks,
  ...contractChecks,
  structuralCheck,
  ...fileChecks,
  pastSecrets,
  unparsedFiles,
  ...outsideChecks,
];

/** Every rule that is known before a run, the team's own included. */
export function knownRules(policy: Policy): Rule[] {
  const rules = [...allChecks.flatMap((check) => check.rules(policy)), ...Object.values(runRules)];
  return [...new Map(rules.map((rule) => [rule.id, rule])).values()];
}

/** In any letter case. Of several, the last. */
export const ruleNamed = <R extends { id: string }>(rules: R[], id: string): R | undefined =>
  rules.findLast((rule) => rule.id.toLowerCase() === id.trim().toLowerCase());
