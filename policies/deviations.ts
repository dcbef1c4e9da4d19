import { z } from "zod";
import { matchesGlob } from "../util/glob.js";
import { dayOf } from "../util/index.js";
import { oneOf, textSetting as text } from "./config.js";
import { anotherThan, atLeast, categories, type Finding, severities } from "./finding.js";

export const deviationsSchema = z.strictObject({
  $schema: z.string().optional(),
  deviations: z.array(
    z.strictObject({
      rule: text,
      path: text,
      function: text.optional(),
      fingerprint: text.optional(),
      severity: oneOf(severities).optional(),
      rationale: text,
      owner: text,
      expires: z.iso.date("expected a date such as 2030-12-31").optional(),
    }),
  ),
});
export type Deviation = z.output<typeof deviationsSchema>["deviations"][number];

/** The name under which a finding is waived and exported. The model's findings have no rule, so they go by category. */
export const ruleIdOf = ({ ruleId, category }: Partial<Pick<Finding, "ruleId" | "category">>): string =>
  ruleId ?? `model-${category}`;

/** Whoever wrote a deviation may have known a model's finding by a later name, one for each dismissal on its line. */
function isNamed(finding: Finding, name: string, dismissals = categories.length * severities.length): boolean {
  if (finding.fingerprint === name) return true;
  return finding.source === "model" && dismissals > 0 && isNamed(anotherThan(finding), name, dismissals - 1);
}

/** A deviation holds through the whole of its last day (UTC). */
export function deviationFor(finding: Finding, deviations: Deviation[], now: Date): Deviation | undefined {
  const today = dayOf(now);
  const rule = ruleIdOf(finding);
  return deviations.find(
    (deviation) =>
      deviation.rule.toLowerCase() === rule.toLowerCase() &&
      // A model's findings share no rule, so each is excused on its own.
      (deviation.fingerprint ? isNamed(finding, deviation.fingerprint) : finding.ruleId !== undefined) &&
      (!deviation.severity || atLeast(deviation.severity, finding.severity)) &&
      matchesGlob(finding.path, [deviation.path]) &&
      (!deviation.function || `.${finding.symbol}`.endsWith(`.${deviation.function}`)) &&
      (!deviation.expires || today <= deviation.expires),
  );
}

type Excused = Pick<Finding, "path" | "fingerprint"> &
  Partial<Pick<Finding, "ruleId" | "category" | "severity" | "symbol">>;

/** The deviation that covers this one finding, and nothing graver. */
export const deviationOf = (finding: Excused, rationale: string, owner: string): Deviation => ({
  rule: ruleIdOf(finding),
  path: finding.path,
  function: finding.symbol,
  fingerprint: finding.fingerprint,
  severity: finding.severity,
  rationale,
  owner,
});
