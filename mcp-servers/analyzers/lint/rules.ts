import type { Rule } from "../../../policies/index.js";
import { memoize } from "../../../util/index.js";
import { unusedVariables } from "../bindings/unused-variables.js";
import { registryEntry } from "../describe-rule.js";
import { bundledPack } from "../packs.js";
import type { Examples } from "../rule-examples.js";
import { duplicateKeys } from "../syntax/duplicate-keys.js";
import type { Linter, Message } from "./linters.js";

/** An entry of `policies/rules/oxlint.yml` or `ruff.yml`: which of the linter's messages are reported, and as what. */
interface LintRule extends Omit<Rule, "id" | "certainty"> {
  /** When absent, a finding goes by the linter's own code. One that we check in other languages brings its texts along. */
  id?: string;
  codes: string[];
  /** Regexes that the message must match, and that the line must not. */
  message?: string;
  unless?: string;
  /** The title says more than the linter's message does. */
  keepsTitle?: boolean;
  tests?: boolean;
  examples: Examples;
}

export const lintRules = memoize((linter: Linter) => bundledPack(linter.name.toLowerCase()) as LintRule[]);

export const entryFor = (linter: Linter, { code, text }: Message, line: string): LintRule | undefined =>
  lintRules(linter).find(
    ({ codes, message = "", unless }) =>
      codes.includes(code) && new RegExp(message).test(text) && !(unless && new RegExp(unless).test(line)),
  );

export function ruleOf(entry: LintRule, code = entry.codes[0] ?? ""): Rule {
  const shared = [duplicateKeys.rule, unusedVariables.rule].find(({ id }) => id === entry.id);
  return shared ?? { ...registryEntry({ id: code, ...entry, certainty: "certain" }), advice: entry.advice };
}
