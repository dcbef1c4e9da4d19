import type { Policy } from "../../../policies/index.js";
import { InputError, memoize, messageOf, unique } from "../../../util/index.js";
import { type Language, languageNames, languages, parse } from "../../symbols/index.js";
import { parseRuleFile, readPack, type StructuralRule } from "./rule-file.js";

const packsOf = (language: Language) => languages[language].checks.rulePacks;

const pack = memoize((name) => {
  const served = languageNames.filter((language) => packsOf(language).includes(name));
  return readPack(name, served);
});

/** Our rules for these languages (all when absent) and every rule of the team, which replaces ours of the same id. */
export function structuralRules(policy: Policy, wanted = languageNames): StructuralRule[] {
  const team = teamRules(policy);
  const own = unique(wanted.flatMap(packsOf)).sort().flatMap(pack);
  return [...own.filter(({ id }) => !team.some((rule) => rule.id === id)), ...team];
}

/** Each is compiled here, so that a broken one is refused at once and not on the day its language is changed. */
function teamRules({ ruleFiles }: Policy): StructuralRule[] {
  const rules = ruleFiles.flatMap(({ path, text }) => parseRuleFile(path, text));
  const files = new Map<string, string | undefined>();
  for (const rule of rules) {
    const where = `${rule.file}: rule "${rule.id}"`;
    if (files.has(rule.id)) throw new InputError(`${where} is already defined in ${files.get(rule.id)}`);
    files.set(rule.id, rule.file);
    for (const language of rule.languages) {
      try {
        parse(language, "").findAll(rule.matcher);
      } catch (error) {
        throw new InputError(`${where}: ${causeOf(messageOf(error))}`);
      }
    }
  }
  return rules;
}

/** ast-grep gives a chain of causes over several lines. */
function causeOf(message: string): string {
  if (/exceeds size limit/.test(message)) return "its regex would be too slow; lower its counted repetitions";
  const lines = message.split("\n").map((line) => line.replace(/^\s*\|->/, "").trim());
  return lines.filter((line) => /\w/.test(line)).join(" ");
}
