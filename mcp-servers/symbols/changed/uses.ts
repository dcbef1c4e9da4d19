import { addedLines, type Change, type ChangedFile, type Match } from "../../repo/index.js";
import { meaningOf, occurrencesIn } from "../resolve/occurrences.js";
import { refersTo } from "../resolve/references.js";
import { Resolver } from "../resolve/resolver.js";
import { mayDeclare, pathsOf, Workspace } from "../resolve/workspace.js";
import { holds } from "../source/declarations.js";
import { chainEndingAt } from "../source/expressions.js";
import type { SourceFile } from "../source/source-file.js";
import { isDistinctive, wordsOf } from "../source/words.js";
import type { ChangedUses, Symbols, Use } from "../types.js";
import { candidatesFor, placeCost, searchWords } from "./candidates.js";
import { changedKeys, isConfig } from "./config-keys.js";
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
  parsedLength: 500_000,
  fileLength: 120_000,
  text: 140,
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

  const judge = useJudge(new Resolver(workspace), new Set(added.keys()));
  const entries: (ChangedUses & { score: number })[] = [];
  const listed = new Set<string>();
  for (const { subject, matches } of promising.slice(0, limits.entries)) {
    const uses: Use[] = [];
    let rejected = 0;
    for (const match of matches.slice(0, limits.tries)) {
      if (uses.length === limits.uses) break;
      const use = await judge(subject, match, matches);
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

/** Confirms a matching line by parsing its file, while the allowance for parsing lasts. */
function useJudge(resolver: Resolver, parsed: Set<string>) {
  const { workspace } = resolver;
  let allowance = limits.parsedLength;
  const affordable = async (path: string) => {
    if (!parsed.has(path)) {
      const { length } = (await workspace.read(path)) ?? "";
      if (length > Math.min(allowance, limits.fileLength)) return undefined;
      allowance -= length;
      parsed.add(path);
    }
    return workspace.file(path);
  };
  return async (subject: Subject, match: Match, all: Match[]): Promise<Use | undefined> => {
    const { declaration, kind, siblings } = subject;
    const words = siblings ?? subject.spellings;
    const word = words.find((one) => match.text.includes(one)) ?? "";
    const file = await affordable(match.path);
    const within = file?.functionAt(match.line)?.qualifiedName;
    const use = {
      path: match.path,
      line: match.line,
      text: clipAround(match.text.trim(), word),
      ...(within && { within }),
    };
    const unique =
      isDistinctive(word) &&
      !!declaration?.owner &&
      pathsOf(all.filter(({ text }) => mayDeclare(text, word))).length === 0;
    if (
      !file &&
      kind === "symbol" &&
      /\b(class|def|fn|func|function|public|private|protected)\s/.test(match.text) &&
      mayDeclare(match.text, word)
    )
      return undefined;
    if (!file)
      return kind !== "symbol" ||
        (isDistinctive(word) && (unique || !declaration?.owner)) ||
        match.text.includes(`${declaration?.owner}.${word}`)
        ? use
        : undefined;
    if (kind !== "symbol") {
      const at = file.rangeOfLine(match.line).start + match.text.indexOf(word);
      return file.comments.some((range) => holds(range, at)) || file.inImport(at) ? undefined : use;
    }
    const here = occurrencesIn(file, word).filter(
      ({ line, at, call }) => line === match.line && !file.inImport(at) && (call || !declaration?.isConstructor),
    );
    if (!here.length || !declaration || unique) return here.length ? use : undefined;
    const pool = declaration.parent?.members ?? declaration.file.declarations;
    const target = (siblings && pool.find(({ name }) => name === word)) || declaration;
    for (const occurrence of here) {
      const meaning = await meaningOf(resolver, occurrence);
      const verdict = await refersTo(resolver, meaning, target);
      // Without further searches, a name that resolves to nothing may still be ours.
      const open =
        verdict === undefined || (meaning.is !== "declared" && meaning.is !== "variable" && isDistinctive(word));
      // `cart.total()` is taken for `Cart.total` when nothing says otherwise.
      const receiver = wordsOf(chainEndingAt(file, occurrence.end).at(-2)?.name ?? "").at(-1);
      const fits = isDistinctive(word) || (!!receiver && receiver === wordsOf(target.owner ?? "").at(-1));
      if (verdict || (open && fits)) return use;
    }
    return undefined;
  };
}

function clipAround(text: string, word: string): string {
  if (text.length <= limits.text) return text;
  const from = Math.max(Math.min(text.indexOf(word) - limits.text / 3, text.length - limits.text), 0);
  return `${from ? "…" : ""}${text.slice(from, from + limits.text)}${from + limits.text < text.length ? "…" : ""}`;
}
