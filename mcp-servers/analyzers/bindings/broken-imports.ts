import { lineSpan } from "../../../policies/index.js";
import { flatMapAsync, groupBy } from "../../../util/index.js";
import { addedLines, linesOf } from "../../repo/index.js";
import { type ImportAt, isAmbient, type SourceFile, wordOffsets } from "../../symbols/index.js";
import { workspaceOf } from "../changed-code.js";
import { mentions } from "../mentions.js";
import { eachSource, ruleCheck } from "../rule-check.js";

/** Not a wildcard, nor an import for its effect alone. */
export const bindsName = ({ local }: ImportAt): boolean => /^[A-Za-z$]/.test(local);

export const importedTwice = (name: string, line: number | undefined) =>
  `\`${name}\` is imported twice, here and on line ${line}`;
export const stillUsed = (name: string) => `\`${name}\` is still used, but its import was removed`;

export const duplicateImports = ruleCheck(
  {
    id: "duplicate-import",
    title: "A name is imported twice",
    category: "defect",
    severity: "high",
    rationale: "The name is declared twice, so the file does not compile.",
    remedy: "Remove one of the two imports.",
  },
  eachSource(
    (source, file) => {
      if (!source.facts.checks.imports?.refusesRepeats) return [];
      const added = addedLines(file);
      const named = source.imports.filter(bindsName);
      // Two packages can end in the same word and still have names of their own.
      const keyOf = ({ local, module }: ImportAt) => `${local} ${module}`;
      return [...groupBy(named, keyOf).values()].flatMap((same) => {
        const lines = same.map(({ start }) => source.lineAt(start));
        const own = lines.findLast((line) => added.has(line));
        const other = lines.find((line) => line !== own);
        if (!own || !other) return [];
        const title = importedTwice(same[0].local, other);
        return { ...lineSpan(file.path, own), title, evidence: [lineSpan(file.path, other)] };
      });
    },
    ["source", "test"],
  ),
);

export const missingImports = ruleCheck(
  {
    id: "missing-import",
    title: "An import was removed while its name is still used",
    category: "defect",
    severity: "high",
    rationale: "Nothing else in the file declares the name, so the code fails to compile or to run.",
    remedy: "Restore the import, or replace the uses that are left.",
  },
  eachSource(
    async (source, file, context) => {
      const facts = source.facts.checks.imports?.whenRemoved;
      if (!facts) return [];
      if (!linesOf(file, "-").some(({ text }) => /\bimport\b|^\s*(\w+ )?("\S+"|\w+,)$/.test(text))) return [];
      const base = await context.symbols.file(file.oldPath, "base");
      if (!base) return [];
      const added = addedLines(file);
      const removedImports = base.imports.filter(
        (old) => !maySupply(old, source) && !facts.maySupply(old, base, source),
      );
      return flatMapAsync(removedImports, async (old) => {
        const [first, ...others] = plainUses(old.local, facts.usedBefore, source).map((at) => source.lineAt(at));
        // A new line could be what declares the name now.
        if (!first || [first, ...others].some((line) => added.has(line))) return [];
        if (await isAmbient(workspaceOf(context), source, old.local)) return [];
        return [
          {
            ...lineSpan(file.path, first),
            title: stillUsed(old.local),
            evidence: [base.spanOf(old), ...others.map((line) => lineSpan(file.path, line))],
          },
        ];
      });
    },
    ["source", "test"],
  ),
);

/** Whether head may have the name of an import of base, by the means that all languages have. */
const maySupply = ({ local }: ImportAt, head: SourceFile): boolean =>
  !/^[A-Za-z]/.test(local) ||
  head.imports.some((each) => [local, "*"].includes(each.local)) ||
  head.scopes.declarations.some(({ name }) => name === local);

/** Where a name is called or has a member read. None if it also stands in another way, which could declare it. */
function plainUses(name: string, follows: RegExp, source: SourceFile): number[] {
  const { code } = source;
  // The `t` of `$t` is a mention, as in a template, and yet no use that would fail.
  const whole = new Set(wordOffsets(code, name));
  const uses = mentions(code, name, source).filter((at) => whole.has(at) && !source.inImport(at));
  const isPlain = (at: number) =>
    follows.test(code[at + name.length] ?? "") && !/(\.|\bfunction\b)\s*$/.test(source.codeBefore(at, 40));
  return uses.every(isPlain) ? uses : [];
}
