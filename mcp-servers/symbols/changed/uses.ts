import { addedLines, type Change, type ChangedFile, type Match } from "../../repo/index.js";
import { Resolver } from "../resolve/resolver.js";
import { Workspace } from "../resolve/workspace.js";
import type { SourceFile } from "../source/source-file.js";
import type { ChangedUses, Symbols, Use } from "../types.js";
import { candidatesFor, placeCost, searchWords } from "./candidates.js";
import { changedKeys, isConfig } from "./config-keys.js";
import { confirmer } from "./confirm.js";
import { changedDeclarations } from "./declarations.js";
import { changedLiterals } from "./literals.js";
import { editedLines, type Subject } from "./subject.js";

/** Counts, not clocks, so that one change always gives the same list. */
const limits = {
  files: 150,
  subjects: 80,
  entries: 24,
  uses: 5,
  tries: 14,
};

/** For each thing that the change touched, where else it is used. One search serves all of them. */
export async function changedUses(change: Change, symbols: Symbols): Promise<ChangedUses[]> {
  const workspace = new Workspace(change.head, symbols);
  const subjects = await subjectsOf(change, symbols);
  await Promise.all(subjects.flatMap(searchWords).map((word) => workspace.mentions(word)));
  workspace.searches = false;

  const added = new Map(change.files.map((file) => [file.path, addedLines(file)]));
  const isNew = ({ path, line }: Match) => added.get(path)?.has(line) ?? false;
  const found = await Promise.all(
    subjects.map(async (subject) => ({ subject, matches: await candidatesFor(workspace, subject, isNew) })),
  );
  const promising = found
    .filter(({ subject, matches }) => score(subject, matches) > 0)
    .sort((a, b) => score(b.subject, b.matches) - score(a.subject, a.matches));

  const confirm = confirmer(new Resolver(workspace), new Set(added.keys()));
  const entries: (ChangedUses & { score: number })[] = [];
  const listed = new Set<string>();
  for (const { subject, matches } of promising.slice(0, limits.entries)) {
    const uses: Use[] = [];
    let rejected = 0;
    for (const match of matches.slice(0, limits.tries)) {
      if (uses.length === limits.uses) break;
      const use = await confirm(subject, match, matches);
      if (use) uses.push(use);
      else rejected++;
    }
    // Several edits often lead to the same lines; the weightiest speaks for them.
    const keys = uses.map(({ path, line }) => `${path} ${line}`);
    if (keys.every((key) => listed.has(key))) continue;
    for (const key of keys) listed.add(key);
    const { name, at, siblings } = subject;
    const total = Math.round((matches.length * uses.length) / (uses.length + rejected));
    const what = siblings ? `added; missing where ${siblings.slice(0, 2).join(" and ")} are handled` : subject.change;
    entries.push({ name, change: what, at, uses, total, score: score(subject, uses, total) });
  }
  return entries.sort((a, b) => b.score - a.score).map(({ score: _, ...entry }) => entry);
}

async function subjectsOf(change: Change, symbols: Symbols): Promise<Subject[]> {
  const inFile = async (file: ChangedFile) => {
    const lines = editedLines(file);
    if (!lines.length) return [];
    if (isConfig(file.path)) return changedKeys(change, file, lines);
    const [base, head] = await Promise.all([
      file.status === "added" ? undefined : symbols.file(file.oldPath, "base"),
      symbols.file(file.path),
    ]);
    const isCode = ({ kind, oldLine, newLine }: (typeof lines)[number]) => {
      const source = kind === "+" ? head : base;
      const { start = 0, end = 0 } = source?.rangeOfLine(kind === "+" ? newLine : oldLine) ?? {};
      return (
        !source ||
        (source.code.slice(start, end).trim() !== "" && !source.inImport(end - 1) && !isTestCode(source, start))
      );
    };
    const declarations = changedDeclarations(file, lines, base, head).filter(
      ({ declaration }) => declaration && !isTestCode(declaration.file, declaration.start),
    );
    return [...declarations, ...changedLiterals(file, lines.filter(isCode))];
  };
  const sources = change.files.filter(({ role, kind }) => role === "source" && kind === "text");
  const ordered = sources
    .toSorted((a, b) => Number(a.status === "added") - Number(b.status === "added"))
    .slice(0, limits.files);
  const all = (await Promise.all(ordered.map(inFile))).flat().sort((a, b) => b.weight - a.weight);
  const keyOf = ({ declaration, name, spellings, siblings }: Subject) =>
    declaration ? name : `${spellings[0]} ${!siblings}`;
  const declared = new Set(all.flatMap(({ declaration }) => declaration?.name ?? []));
  const seen = new Set<string>();
  const distinct = all.filter(
    (subject) =>
      (subject.declaration || !declared.has(subject.name)) && !seen.has(keyOf(subject)) && seen.add(keyOf(subject)),
  );
  // What left one file and is declared in another has moved.
  const arrived = new Set(all.filter(({ change: what }) => what === "added").map(({ name }) => name));
  return distinct
    .map((subject) =>
      subject.change === "removed" && arrived.has(subject.name) ? { ...subject, change: "moved", weight: 4 } : subject,
    )
    .slice(0, limits.subjects);
}

/** Rust keeps its tests beside the code. */
const isTestCode = (file: SourceFile, at: number) =>
  file.language === "rust" && /(^|\.)tests?$/.test(file.namespaceAt(at));

/** Changed things with consumers in other source files come first. What is everywhere says little about any one place. */
function score(subject: Subject, uses: { path: string }[], total = uses.length): number {
  if (!uses.length) return 0;
  const best = Math.min(...uses.slice(0, 10).map(({ path }) => placeCost(path, subject.at.path)));
  const crowd = subject.declaration && !subject.siblings ? 40 : 8;
  if (total > crowd * 4 && crowd < 40) return 0;
  const onlyTests = best > 5;
  if (onlyTests && subject.weight < 4) return 0;
  return subject.weight * (onlyTests ? 0.3 : best > 0.5 ? 0.75 : 1) * (total > crowd ? 0.6 : 1);
}
