import { readFileSync } from "node:fs";
import type { Policy } from "../../../policies/index.js";
import { InputError, messageOf } from "../../../util/index.js";
import { type Language, parse } from "../../symbols/index.js";
import { parsePack, parseRuleFile, type StructuralRule } from "./rule-file.js";

/** The files of policies/rules/, and the languages that each is run on. */
const packs: Record<string, Language[]> = {
  c: ["c", "cpp"],
  cpp: ["cpp"],
  csharp: ["csharp"],
  go: ["go"],
  java: ["java"],
  javascript: ["javascript", "typescript", "tsx"],
  kotlin: ["kotlin"],
  php: ["php"],
  python: ["python"],
  ruby: ["ruby"],
  rust: ["rust"],
  typescript: ["typescript", "tsx"],
};

const loaded = new Map<string, StructuralRule[]>();

function pack(name: string, languages: Language[]): StructuralRule[] {
  const file = new URL(`../../../policies/rules/${name}.yml`, import.meta.url);
  const rules = loaded.get(name) ?? parsePack(readFileSync(file, "utf8"), languages);
  loaded.set(name, rules);
  return rules;
}

/** Our rules for these languages (all when absent) and every rule of the team, which replaces ours of the same id. */
export function structuralRules(policy: Policy, languages?: Set<Language>): StructuralRule[] {
  const team = teamRules(policy);
  const own = Object.entries(packs)
    .filter(([, served]) => !languages || served.some((language) => languages.has(language)))
    .flatMap(([name, served]) => pack(name, served));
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
