import { lineSpan } from "../../../policies/index.js";
import { escapeRegex, groupBy, range, runsOf } from "../../../util/index.js";
import { type ChangedFile, holdsLines } from "../../repo/index.js";
import { holds, type ImportAt, type SourceFile } from "../../symbols/index.js";
import { workspaceOf } from "../changed-code.js";
import { isMisread } from "../grammar-errors.js";
import { mentions, usableText } from "../mentions.js";
import { type Named, newInHead } from "../new-in-head.js";
import { type Remark, ruleCheck } from "../rule-check.js";
import type { CheckContext } from "../types.js";
import { bindsName } from "./broken-imports.js";

const maxRunLines = 20;

/** The linters have this rule too, but they see one file, and so take a re-export for unused and would delete it. */
export const unusedImports = ruleCheck(
  {
    id: "unused-import",
    title: "An import is not used",
    category: "maintainability",
    severity: "low",
    rationale: "It suggests a dependency that is not there, and may be what is left of code that was meant to use it.",
    remedy: "Remove the import.",
  },
  newInHead(unusedIn, (found, source, file) =>
    [...groupBy(found, ({ certainty }) => certainty).values()]
      .flatMap((alike) => closeTogether(alike, file))
      .flatMap((run) => asOne(run, source)),
  ),
);

function unusedIn(source: SourceFile, file: ChangedFile): Named[] {
  const uses = source.facts.checks.imports;
  if (!uses) return [];
  const text = usableText(source);
  const statements = source.imports.filter((each) => !each.exported || !source.facts.exportLists);
  const inStatement = (offset: number) => statements.some((each) => holds(each, offset));
  const isUsed = ({ local }: ImportAt) => mentions(text, local, source).some((offset) => !inStatement(offset));
  const unused = statements.filter(
    (each) => bindsName(each) && !isUsed(each) && !uses.usedInFile?.(each, source) && !isMisread(source, each),
  );
  const staying = source.imports.filter((each) => !unused.includes(each));
  return unused.map((each) => {
    const named = remark(each, source);
    const isLoadedAnyway = staying.some(({ module }) => module === each.module);
    const refine = async (context: CheckContext): Promise<Named | undefined> => {
      const workspace = workspaceOf(context);
      if (await uses.usedElsewhere?.(each, source, workspace)) return undefined;
      const canGo = (await uses.canGo?.(each, isLoadedAnyway, source, workspace)) ?? true;
      if (canGo) return uses.holdsFileTogether?.(each, staying, source) ? { ...named, suggestion: undefined } : named;
      // One that the change leaves behind had another purpose. A new one may be there just to run its module.
      const base = await context.symbols.file(file.oldPath, "base");
      const isNew = !base?.hasImport(each);
      return {
        ...named,
        suggestion: undefined,
        fix: "Remove the import, unless the module has to be loaded for what it does.",
        certainty: isNew && uses.mayBeForEffect?.(each) ? "lead" : undefined,
      };
    };
    return { ...named, refine };
  });
}

/** Imports that stand close together make one comment, which a forge can show only if one hunk holds it all. */
function closeTogether(found: Named[], { hunks }: ChangedFile): Named[][] {
  const inOneHunk = (fromLine: number, toLine: number) => hunks.some((hunk) => holdsLines(hunk, { fromLine, toLine }));
  return runsOf(
    found.toSorted((a, b) => a.fromLine - b.fromLine),
    ([{ fromLine: from }], { fromLine: to }) => from === to || (to - from < maxRunLines && inOneHunk(from, to)),
  );
}

function asOne(run: Named[], source: SourceFile): Remark[] {
  const [first, last] = [run[0], run.at(-1)];
  if (!first || !last || first === last) return run;
  const patches = new Map(run.map(({ fromLine, suggestion }) => [fromLine, suggestion]));
  // Two patches for one line would undo each other.
  const canPatch = patches.size === run.length && run.every(({ suggestion }) => suggestion !== undefined);
  const kept = range(first.fromLine, last.fromLine)
    .filter((line) => patches.get(line) !== "")
    .map((line) => patches.get(line) ?? source.textOfLines(line));
  const names = new Intl.ListFormat("en").format(run.map(({ name }) => `\`${name}\``));
  return [
    {
      ...first,
      toLine: last.fromLine,
      title: `${names} are imported but not used`,
      fix: run.find(({ fix }) => fix)?.fix?.replace("the import", "them") ?? "Remove these imports.",
      suggestion: canPatch ? kept.join("\n") : undefined,
    },
  ];
}

function remark(unused: ImportAt, source: SourceFile): Named {
  const { local, start, end } = unused;
  const statement = source.spanOf({ start, end: start + source.text.slice(start, end).trimEnd().length });
  const bound = new RegExp(`(?<![\\w$])${escapeRegex(local)}(?![\\w$./])`);
  const line = source.lineAt(start + Math.max(0, source.code.slice(start, end).search(bound)));
  const why = source.facts.checks.refusesUnused?.import;
  return {
    ...lineSpan(source.path, line),
    name: local,
    title: `\`${local}\` is imported but not used`,
    suggestion: withoutImport(unused, source, line, statement.fromLine === statement.toLine),
    ...(why && { severity: "high", why }),
  };
}

/** The line without the name, where the layout leaves no doubt. */
function withoutImport(unused: ImportAt, source: SourceFile, line: number, isOneLine: boolean): string | undefined {
  const { local, start, end } = unused;
  const text = source.textOfLines(line);

  const bare = (code: string) => code.trim().replace(/;$/, "");
  if (source.importsAlone(unused))
    return isOneLine && bare(text) === bare(source.text.slice(start, end)) ? "" : undefined;
  const item = `(?:type )?(?:[\\w$]+ as )?${escapeRegex(local)}`;
  if (new RegExp(`^\\s*${item},?\\s*$`).test(text)) return "";
  const shorter = text.replace(new RegExp(`(?<=(?:[{(,]|\\bimport) ?)${item}, (?![{*])|, ${item}(?= ?[})]|$)`), "");
  return shorter === text ? undefined : shorter;
}
