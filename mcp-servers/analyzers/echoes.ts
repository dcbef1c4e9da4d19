import type { Rule } from "../../policies/index.js";
import { atLeast, overlaps } from "../../policies/index.js";
import { groupBy } from "../../util/index.js";
import { hasWord } from "../symbols/index.js";
import { duplicateImports, missingImports } from "./bindings/broken-imports.js";
import { unusedImports } from "./bindings/unused-imports.js";
import { unusedVariables } from "./bindings/unused-variables.js";
import { rules as crossFile } from "./cross-file/rules.js";
import { linters } from "./lint/linters.js";
import { lintRules } from "./lint/rules.js";
import { buildRule } from "./outside/build/rule.js";
import { syntaxCodes } from "./outside/programs.js";
import { isLead, severityOf } from "./results.js";
import { syntaxErrors } from "./syntax/syntax-errors.js";
import type { Hit } from "./types.js";

/** What outside analyzers call our rules, besides the codes in a bundled linter's pack. A shared CWE covers the rest. */
const otherNames: Record<string, RegExp> = {
  [unusedImports.rule.id]: /^F401$|unused-?(imports?|vars)/i,
  [unusedVariables.rule.id]: /unused-?(vars|variable|local)/i,
  [missingImports.rule.id]: /^F821$|no-undef$/,
  [syntaxErrors.rule.id]: new RegExp(`^${syntaxCodes.flake8}$|syntax`, "i"),
  "python/request-without-timeout": /^S113$/,
  "python/shell-concatenation": /^S60[25]$/,
  "python/blocking-in-async": /^ASYNC2/,
  [crossFile.unknownName.id]: /import\/(named|namespace|default)$/,
  [crossFile.unknownFile.id]: /no-unresolved/,
  "c/use-after-free": /^(deallocuse|doubleFree)$/,
};

/** Our rules whose faults a build reports too. */
const failsBuild = new Set([
  duplicateImports.rule.id,
  missingImports.rule.id,
  syntaxErrors.rule.id,
  "F821",
  "js/constant-assigned",
  crossFile.unknownName.id,
  crossFile.unknownFile.id,
  crossFile.wrongCall.id,
]);

/** The same linter's rule, be it under a prefix such as `eslint.rules.`. */
const isLintedAs = (own: Rule, other: Rule) =>
  linters
    .flatMap(lintRules)
    .some((entry) => entry.codes.some((code) => (entry.id ?? code) === own.id && hasWord(other.id, code)));

const isSameRule = (own: Rule, other: Rule) =>
  otherNames[own.id]?.test(other.id) ||
  (other.id === buildRule.id && failsBuild.has(own.id)) ||
  (own.cwe !== undefined && own.cwe === other.cwe) ||
  isLintedAs(own, other);

/** Drops a hit of ours that an outside analyzer reports too. Theirs stays, since an audit must find it. */
export function withoutEchoes(hits: Hit[]): Hit[] {
  const outside = groupBy(
    hits.filter((hit) => hit.source === "analyzer" && !isLead(hit)),
    ({ path }) => path,
  );
  const echoes = (own: Hit) => (other: Hit) =>
    overlaps(own, other) &&
    // Otherwise dropping ours could let a failing review pass.
    atLeast(severityOf(other), severityOf(own)) &&
    isSameRule(own.rule, other.rule);
  return hits.filter((hit) => hit.source === "analyzer" || !outside.get(hit.path)?.some(echoes(hit)));
}
