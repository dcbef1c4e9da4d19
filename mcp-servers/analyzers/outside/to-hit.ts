import type { OperatorConfig, Rule } from "../../../policies/index.js";
import { clip, singleLine } from "../../../util/index.js";
import { maskSecrets } from "../../repo/index.js";
import type { Hit } from "../types.js";
import type { Placed } from "./reports/place.js";
import { canonicalRuleId, loadRuleTexts, misraRule } from "./rule-texts.js";

/** A tool's words as they may be shown. They can quote the real bytes of a file, secrets included. */
export function toolText(text: string | undefined, maxLength = 300): string {
  const line = singleLine(maskSecrets((text ?? "").slice(0, 20_000)));
  return clip(line, maxLength);
}

/** Gives each diagnostic its rule: MISRA's where it is one, with the operator's text where there is one. */
export function hitMaker(operator: OperatorConfig): (placed: Placed) => Hit {
  const licensed = loadRuleTexts(operator.analyzers.ruleTexts);
  return ({ diagnostic, path, fromLine, toLine, evidence }) => {
    const id = canonicalRuleId(toolText(diagnostic.ruleId, 200));
    const misra = misraRule(id, licensed);
    // Without the licensed texts, cppcheck's MISRA message only says how to supply them.
    const message = /^misra violation/i.test(diagnostic.message) ? "" : toolText(diagnostic.message);
    const tool = toolText(diagnostic.tool, 60) || undefined;
    const cwe = diagnostic.cwe ? ` (CWE-${diagnostic.cwe})` : "";
    const reported = tool || cwe ? `${tool ?? "An analyzer"} reports this as ${id}${cwe}.` : "";
    const described = diagnostic.rule;
    const rule: Rule = misra ?? {
      id,
      title: toolText(described?.title) || message || id,
      category: diagnostic.category ?? "defect",
      severity: diagnostic.severity,
      certainty: "certain",
      rationale:
        toolText(licensed.get(id.toLowerCase())?.text, 2000) ||
        toolText(described?.rationale, 500) ||
        (message.endsWith("…") ? toolText(diagnostic.message, 1000) : reported),
      remedy: toolText(described?.remedy, 500),
      cwe: diagnostic.cwe,
    };
    const title = message || rule.title;
    const fix = toolText(diagnostic.fix?.words) || undefined;
    const helpUrl = /^https?:\/\/[\w.~:/?#@!$&*+,;=%-]{1,500}$/.exec(diagnostic.helpUrl ?? "")?.[0];
    return { rule, path, fromLine, toLine, evidence, title, fix, tool, helpUrl, source: "analyzer" };
  };
}
