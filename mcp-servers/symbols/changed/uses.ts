import { flatMapAsync, uniqueBy } from "../../../util/index.js";
import { type Change, type ChangedFile, type DiffLine, isAddedIn, type Match, numberOf } from "../../repo/index.js";
import { clipAround } from "../../tool.js";
import { type Break, brokenContracts } from "../contracts/index.js";
import { spacingMatters } from "../languages/index.js";
import { lineKey } from "../paths.js";
import { Resolver } from "../resolve/resolver.js";
import { pathsOf, Workspace } from "../resolve/workspace.js";
import type { ChangedUses, Symbols, Use } from "../types.js";
import { type Candidate, candidatesFor, searchWords } from "./candidates.js";
import { changedKeys, isConfig } from "./config-keys.js";
import { confirmer, maxUseLength } from "./confirm.js";
import { rewrittenLines } from "./copies.js";
import { changedDeclarations } from "./declarations.js";
import { changedLiterals } from "./literals.js";
import { asideCost } from "./rank.js";
import { editedLines, type Subject } from "./subject.js";

/** Counts, not clocks, so that one change always gives the same list. */
const limits = {
  files: 150,
  subjects: 80,
  entries: 24,
  uses: 5,
  tries: 14,
};

/** For each thing that the change touched, where else it is used. Broken contracts come first; one search serves the rest. */
export async function changedUses(change: Change, symbols: Symbols): Promise<ChangedUses[]> {
  const workspace = new Workspace(change.head, symbols);
  const subjects = await subjectsOf(change, symbols);
  await Promise.all(subjects.flatMap(searchWords).map((word) => workspace.mentions(word)));
  workspace.searches = false;

  const isNew = isAddedIn(change);
  const found = await Promise.all(
    subjects.map(async (subject) => {
      const { candidates, isUnique } = await candidatesFor(workspace, subject, isNew);
      return { subject, candidates, isUnique, promise: score(subject, candidates, candidates[0]?.cost) };
    }),
  );
  const promising = found.filter(({ promise }) => promise > 0).sort((a, b) => b.promise - a.promise);

  const confirm = confirmer(new Resolver(workspace), new Set(change.files.map(({ path }) => path)));
  const entries: { entry: ChangedUses; score: number }[] = [];
  const broken = (await brokenContracts(change, symbols)).map(asUses);
  const listed = new Set(broken.flatMap(({ uses }) => uses.map(lineKey)));
  for (const { subject, candidates, isUnique } of promising.slice(0, limits.entries)) {
    const { uses, best, total } = await confirmed(candidates, (match) => confirm(subject, match, isUnique));
    // Several edits often lead to the same lines; the weightiest speaks for them.
    const keys = uses.map(lineKey);
    if (keys.every((key) => listed.has(key))) continue;
    for (const key of keys) listed.add(key);
    const { name, at, siblings } = subject;
    const what = siblings ? `added; missing where ${siblings.slice(0, 2).join(" and ")} are handled` : subject.change;
    entries.push({ entry: { name, change: what, at, uses, total }, score: score(subject, candidates, best) });
  }
  return [...broken.slice(0, limits.entries), ...entries.sort((a, b) => b.score - a.score).map(({ entry }) => entry)];
}

const asUses = ({ noun, name, to, at, consumers }: Break): ChangedUses => ({
  name,
  change: `${noun} ${to ? `renamed to ${to}` : "removed"}`,
  at,
  uses: consumers
    .slice(0, limits.uses)
    .map(({ path, line, text }) => ({ path, line, text: clipAround(text.trim(), name, maxUseLength) })),
  total: consumers.length,
});

/** The first few candidates that are real uses, the cost of the best, and an estimate of how many there are in all. */
async function confirmed(candidates: Candidate[], confirm: (match: Match) => Promise<Use | undefined>) {
  const uses: Use[] = [];
  let best: number | undefined;
  let [tried, real] = [0, 0];
  for (const candidate of candidates.slice(0, limits.tries)) {
    // Tests and examples stand in only where nothing else uses it.
    const isSpare = candidate.cost >= asideCost && uses.length > 0;
    if (uses.length === limits.uses || isSpare) break;
    const use = await confirm(candidate);
    tried++;
    if (!use) continue;
    real++;
    best ??= candidate.cost;
    if (!uses.some((other) => other.text === use.text && other.path === use.path)) uses.push(use);
  }
  return { uses, best, total: Math.round((candidates.length * real) / Math.max(tried, 1)) };
}

async function subjectsOf(change: Change, symbols: Symbols): Promise<Subject[]> {
  const inFile = async (file: ChangedFile) => {
    const lines = editedLines(file, spacingMatters(file.path));
    if (!lines.length) return [];
    if (isConfig(file.path)) return changedKeys(change, file);
    const [base, head] = await Promise.all([
      file.status === "added" ? undefined : symbols.file(file.oldPath, "base"),
      symbols.file(file.path),
    ]);
    const isCode = (line: DiffLine) => {
      const source = line.kind === "+" ? head : base;
      const { start = 0, end = 0 } = source?.rangeOfLine(numberOf(line)) ?? {};
      return (
        !source || (source.code.slice(start, end).trim() !== "" && !source.inImport(end - 1) && !source.inTests(start))
      );
    };
    const declarations = changedDeclarations(file, lines, base, head).filter(
      ({ declaration }) => declaration && !declaration.file.inTests(declaration.start),
    );
    const code = editedLines(file, false).filter(isCode);
    return [...declarations, ...changedLiterals(file, code, base?.text), ...(base ? rewrittenLines(file, code) : [])];
  };
  const sources = change.files.filter(({ role, kind }) => role === "source" && kind === "text");
  const ordered = sources
    .toSorted((a, b) => Number(a.status === "added") - Number(b.status === "added"))
    .slice(0, limits.files);
  const all = (await flatMapAsync(ordered, inFile)).sort((a, b) => b.weight - a.weight);
  const keyOf = ({ declaration, name, at, spellings, siblings }: Subject) =>
    declaration ? `${at.path} ${name}` : `${spellings[0]} ${!siblings}`;
  const declared = new Set(all.flatMap(({ declaration }) => declaration?.name ?? []));
  const distinct = uniqueBy(
    all.filter((subject) => subject.declaration || !declared.has(subject.name)),
    keyOf,
  );
  // What left one file and is declared in another has moved.
  const namesOf = (what: string) => new Set(all.flatMap((subject) => (subject.change === what ? subject.name : [])));
  const [left, arrived] = [namesOf("removed"), namesOf("added")];
  return distinct
    .filter((subject) => subject.change !== "added" || !left.has(subject.name))
    .map((subject) =>
      subject.change === "removed" && arrived.has(subject.name) ? { ...subject, change: "moved", weight: 4 } : subject,
    )
    .slice(0, limits.subjects);
}

/** Changed things with consumers in other source files come first. */
function score(subject: Subject, candidates: Candidate[], best: number | undefined): number {
  if (best === undefined || isEverywhere(subject, candidates)) return 0;
  const isCrowded = candidates.length > (subject.declaration && !subject.siblings ? 40 : 8);
  return (subject.weight / (1 + (best + 1) / 5)) * (isCrowded ? 0.6 : 1);
}

/** What is known by its spelling alone, and stands in many places, is an idiom or a word that many share. */
function isEverywhere({ declaration, siblings, kind, wants, spellings }: Subject, candidates: Candidate[]): boolean {
  if (kind === "key" || (declaration && !siblings)) return false;
  const isOneWord = kind === "literal" && spellings.every((word) => /^[A-Z]?[a-z]+$/.test(word));
  if (kind === "copy" || (isOneWord && !siblings)) return candidates.length > 3;
  return wants === "tests of it" ? candidates.length > 8 : pathsOf(candidates).length > (wants ? 6 : 12);
}
