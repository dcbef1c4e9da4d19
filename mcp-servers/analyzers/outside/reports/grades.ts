import { linters } from "../../lint/linters.js";
import { lintRules } from "../../lint/rules.js";
import { isTool, syntaxCodes, toolNames } from "../programs.js";
import type { Diagnostic } from "./types.js";

type Grade = Pick<Diagnostic, "severity" | "category">;

const taste: Grade = { severity: "low", category: "maintainability" };
const crash: Grade = { severity: "high", category: "defect" };

const ruffUnparsed = new RegExp(`^(${syntaxCodes.flake8}|${syntaxCodes.ruff})$`);
const eslintUnparsed = new RegExp(`^${syntaxCodes.eslint}$`);

/** With these, ESLint, Ruff and Flake8 say that their other rules did not run on the file. */
export const isUnparsed = ({ ruleId }: Diagnostic): boolean => ruffUnparsed.test(ruleId) || eslintUnparsed.test(ruleId);

const ruffGrades: [RegExp, Grade][] = [
  [ruffUnparsed, crash],
  // These fail whenever the line runs, like those that our own packs rate high.
  [/^(F704|F822)$/, crash],
  [/^(F50|F52|F6|PLE|B)\d+$/, { severity: "medium", category: "defect" }],
  // S101 is every `assert`.
  [/^S(?!101)\d+$/, { severity: "medium", category: "security" }],
];

const eslintGrades: [RegExp, Grade][] = [
  [eslintUnparsed, crash],
  // These throw whenever the line runs, like those that our own packs rate high.
  [/^(no-(undef|import-assign|obj-calls)|constructor-super|react-hooks\/rules-of-hooks)$/, crash],
  [
    /^(security|no-unsanitized)\/|no-(implied-)?eval$|^no-(new-func|script-url)$/,
    { severity: "medium", category: "security" },
  ],
  [
    /^(no-(dupe-.*|duplicate-case|(class|cond|ex|func|global|self)-assign|constant-.*|unsafe-.*|unreachable.*|unmodified-.*|fallthrough|self-compare|sparse-arrays|setter-return|loss-of-precision|compare-neg-zero|async-promise-executor|unexpected-multiline|template-curly-in-string|use-before-define)|(array-callback|getter)-return|for-direction|use-isnan|valid-typeof|require-atomic-updates)$/,
    { severity: "medium", category: "defect" },
  ],
  // The other rules of ESLint itself, and the rules of plug-ins that are named as matters of taste.
  [
    /^[^/]*$|stylistic|prettier|jsdoc|perfectionist|\bsort|order|naming|[-/](case|style|indent|quotes|semi|spacing)\b|\/(prefer|consistent|explicit|max|require-await|no-(unused|useless|unnecessary|inferrable|empty|explicit))\b/,
    taste,
  ],
];

/** An entry that holds only for some messages or lines says nothing of the code as such. */
function graveInPack(code: string): Grade | undefined {
  const entry = linters
    .flatMap(lintRules)
    .find(({ codes, message, unless }) => codes.includes(code) && !message && !unless);
  return entry?.severity === "high" ? { severity: entry.severity, category: entry.category } : undefined;
}

/**
 * A linter's level says how strict its config is, not how grave the fault is: `prefer-const` and a missing docstring
 * are errors like a crash. So these tools are graded by rule, and no other finding of theirs is above medium.
 */
export function regraded(diagnostic: Diagnostic): Diagnostic {
  const { tool, ruleId, severity, category } = diagnostic;
  const byRule = (grades: [RegExp, Grade][], id = ruleId) =>
    graveInPack(id) ?? grades.find(([ids]) => ids.test(id))?.[1];
  const capped: Grade = { severity: severity === "high" ? "medium" : severity, category };
  // Flake8 numbers its rules as Ruff does. Other codes of four digits are Pylint's, ShellCheck's or a compiler's.
  const isRuffCode = /^([A-Z]+\d{3}|PL[CERW]\d{4})$/.test(ruleId) || ruffUnparsed.test(ruleId);
  if (isTool(tool, toolNames.ruff) || (!tool && isRuffCode && diagnostic.isUngraded))
    return { ...diagnostic, ...(byRule(ruffGrades) ?? taste) };
  if (isTool(tool, toolNames.eslint))
    return { ...diagnostic, ...(byRule(eslintGrades, ruleId.replace(/^eslint\.rules\./, "")) ?? capped) };
  return isTool(tool, toolNames.shellcheck) ? { ...diagnostic, ...capped } : diagnostic;
}
