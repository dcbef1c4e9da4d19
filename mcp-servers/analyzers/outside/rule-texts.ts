import { readFileSync } from "node:fs";
import { z } from "zod";
import { misra, type Policy, parseSettings, type Rule, type Severity } from "../../../policies/index.js";
import { InputError, messageOf, once, singleLine } from "../../../util/index.js";

/** By rule id in lower case. */
type RuleTexts = Map<string, { text: string; level?: string }>;

const misraSeverity: Record<string, Severity> = { mandatory: "critical", required: "high", advisory: "low" };

export const wantsMisra = ({ config }: Policy): boolean => config.standards.includes(misra);

export const isMisraRule = (id: string): boolean => id.startsWith("misra-");

/** Tools spell one MISRA rule in many ways; a deviation should cover them all. */
export function canonicalRuleId(id: string): string {
  const [, kind, number] = /misra[\W_]*c[\W_]*2012[\W_]*(rule|dir[a-z]*)?[\W_]*(\d+[._]\d+)$/i.exec(id) ?? [];
  return number ? `${misra}-${/^d/i.test(kind ?? "") ? "dir-" : ""}${number.replace("_", ".")}` : id;
}

/** Our own one-line summaries: the standard's text is licensed. */
export const misraSummaries = once(() =>
  readMisraTexts(readFileSync(new URL("../../../policies/misra-c2012.txt", import.meta.url), "utf8")),
);

/** What is known of a MISRA rule from its number alone; undefined for any other rule. */
export function misraRule(id: string, licensed?: RuleTexts): Rule | undefined {
  const [own, given] = [misraSummaries().get(id), licensed?.get(id)];
  const level = given?.level ?? own?.level;
  if (!level) return undefined;
  const name = id.replace(`${misra}-`, "rule ").replace("rule dir-", "directive ");
  const demand = level === "mandatory" ? "which allows no deviation" : "or record a deviation";
  return {
    id,
    title: own?.text ?? given?.text ?? id,
    category: level === "advisory" ? "maintainability" : "defect",
    severity: misraSeverity[level] ?? "high",
    certainty: "certain",
    rationale: `MISRA C:2012 ${name} (${level}): ${given?.text || own?.text}`,
    remedy: `Rewrite the code to meet the rule, ${demand}.`,
  };
}

/** The operator's files: a JSON object of texts by rule id, or MISRA's Appendix A as cppcheck reads it. */
export function loadRuleTexts(files: string[]): RuleTexts {
  return new Map(
    files.flatMap((file) => {
      let text: string;
      try {
        text = new TextDecoder().decode(readFileSync(file));
      } catch (error) {
        throw new InputError(`cannot read the rule texts: ${messageOf(error)}`);
      }
      const texts = text.trimStart().startsWith("{") ? readJsonTexts(text, file) : readMisraTexts(text);
      if (texts.size) return [...texts];
      throw new InputError(`${file} holds no rule text: expected UTF-8 with headings such as "Rule 15.5 Advisory"`);
    }),
  );
}

function readJsonTexts(json: string, file: string): RuleTexts {
  const { $schema, ...texts } = parseSettings(z.record(z.string(), z.string()), json, file);
  return new Map(Object.entries(texts).map(([id, text]) => [canonicalRuleId(id).toLowerCase(), { text }]));
}

function readMisraTexts(text: string): RuleTexts {
  const heading = /^[ \t]*(rule|dir)[a-z]*[ \t]+(\d+\.\d+)(?:\s+(mandatory|required|advisory)\b:?|[ \t]*$)/gim;
  const headings = [...text.matchAll(heading)];
  return new Map(
    headings.map(({ 0: all, 1: kind, 2: number, 3: level, index }, at) => {
      const body = text.slice(index + all.length, headings[at + 1]?.index).trim();
      const paragraph = body.split(/\n\s*\n/)[0] ?? "";
      const entry = { text: singleLine(paragraph), level: level?.toLowerCase() };
      return [canonicalRuleId(`${misra}-${kind}-${number}`), entry];
    }),
  );
}
