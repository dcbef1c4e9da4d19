import type { SgNode } from "@ast-grep/napi";
import { clip, singleLine } from "../../../util/index.js";
import { languages, parse, rangeOf } from "../../symbols/index.js";
import { marginOf } from "../edits/indent.js";
import { wrongAmong } from "../rule-examples.js";
import type { StructuralRule } from "./rule-file.js";

const maxNameLength = 60;

export const mayMatch = ({ keywords }: StructuralRule, lowerCaseCode: string): boolean =>
  keywords?.some((word) => lowerCaseCode.includes(word)) ?? true;

/** A chain such as `a + b + c` can match at each link; only the whole of it counts. */
export function matchesOf(rule: StructuralRule, root: SgNode): SgNode[] {
  const byStart = new Map<number, SgNode>();
  for (const node of root.findAll(rule.matcher)) {
    const start = rangeOf(node).start;
    // The grammar pieced such a node together from what it could not read.
    if (!rule.file && node.children().some((child) => child.is("ERROR"))) continue;
    if (!byStart.has(start)) byStart.set(start, node);
  }
  return [...byStart.values()];
}

/** Fills `$NAME` and `$$$NAME` with what the match captured. Any other dollar stays as it is. */
function expand(template: string, node: SgNode, shape = (code: string) => code): string {
  return template.replace(/\$(\$\$)?([A-Z][A-Z0-9_]*)/g, (whole, many, name) => {
    if (!many) return shape(node.getTransformed(name) ?? node.getMatch(name)?.text() ?? whole);
    const parts = node.getMultipleMatches(name).map((part) => part.range());
    const offset = rangeOf(node).start;
    const [from, to] = [parts[0]?.start.index ?? offset, parts.at(-1)?.end.index ?? offset];
    return shape(node.text().slice(from - offset, to - offset));
  });
}

export const titleOf = (rule: StructuralRule, node: SgNode): string =>
  expand(rule.message, node, (code) => clip(singleLine(code), maxNameLength));

/** The lines of the match, with the rule's `fix` in its place. */
export function suggestionOf(rule: StructuralRule, node: SgNode, lines: string[]): string | undefined {
  if (rule.fix === undefined) return undefined;
  const { start, end } = node.range();
  const [before, after] = [lines[start.line]?.slice(0, start.column), lines[end.line]?.slice(end.column)];
  // Columns count characters, and strings count UTF-16 units: beyond the basic plane the two part ways.
  const old = lines.slice(start.line, end.line + 1).join("\n");
  if (`${before}${node.text()}${after}` !== old) return undefined;
  const fix = rule.fix.trim().replace(/\n(?=.)/g, `\n${marginOf(old)}`);
  const fixed = `${before}${expand(fix, node)}${after}`;
  if (fixed === old) return undefined;
  return fixed.trim() ? fixed : "";
}

export function failedExamples(rule: StructuralRule): string[] {
  return rule.languages.flatMap((language) => {
    const { opening = "" } = languages[language].checks;
    const isReported = (code: string, isValid: boolean) => {
      const source = `${code.includes(opening.slice(0, 2)) ? "" : opening}${code}\n`;
      return (isValid || mayMatch(rule, code.toLowerCase())) && matchesOf(rule, parse(language, source)).length;
    };
    return wrongAmong(rule.examples, isReported, `example (${language})`);
  });
}
