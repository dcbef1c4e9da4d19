import { readFileSync } from "node:fs";
import { type Change, changeBetween, numberOf, roleOf } from "../../mcp-servers/repo/index.js";
import { runLanguageOf } from "../../mcp-servers/run/languages/index.js";
import { createSymbols } from "../../mcp-servers/symbols/index.js";
import { shortCommit } from "../../util/index.js";
import { commitsOf, editedLines, type Origin, openRange, saysFix } from "../commits.js";
import { recentCommits } from "../depth.js";
import { shuffled } from "../random.js";

/** A `bug` is a fix, reversed. A `twin` is a commit that keeps behaviour, as it was made. */
export interface RegressionCase {
  kind: "bug" | "twin";
  source: string;
  repo: string;
  commit: string;
  parent: string;
  subject: string;
}

const subjects = {
  bug: saysFix,
  twin: /\b(refactor\w*|simplif\w+|clean ?up|tidy|extract|inline|rename|dedup\w*|readab\w+|unnecessary|redundant)\b/i,
};
const notAtRunTime =
  /typo|\bdoc|lint|\btest|\btyp(e|ing)|style|format|comment|spell|flake|mypy|pep ?8|\bci\b|build|translat|merge/i;
const maxChangedLines = 30;
const maxFiles = 2;

/** Commits that were read and found not to be what their title says, each with the reason. */
const misnamed: Record<string, string> = JSON.parse(readFileSync(new URL("misnamed.json", import.meta.url), "utf8"));

const isCallable = (path: string) => roleOf(path) === "source" && !!runLanguageOf(path)?.calling;

/** The first cases of one kind in a seeded order of the recent commits, less the misnamed. docs/measure-reference.md states the rule. */
export async function pickCases(origin: Origin, kind: RegressionCase["kind"], count: number, seed: number) {
  const { repo, name: source } = origin;
  const commits = await commitsOf(origin, ["--no-merges", `-n${recentCommits}`, "--name-only"]);
  const cases: RegressionCase[] = [];
  for (const { head: commit, base: parent, subject, files: paths } of shuffled(commits, [seed, kind])) {
    const isTitled = subjects[kind].test(subject) && !(kind === "bug" ? notAtRunTime : subjects.bug).test(subject);
    const code = paths.filter(isCallable);
    if (!parent || !isTitled || !code.length || code.length > maxFiles || paths.length > 6) continue;
    const found = { kind, source, repo, commit, parent, subject };
    const change = await openCase(found).catch(() => undefined);
    if (change && (await isSmallChangeOfCode(change).finally(change.close))) cases.push(found);
    if (cases.length === count) break;
  }
  return cases.filter(({ commit }) => !(shortCommit(commit) in misnamed));
}

async function isSmallChangeOfCode(change: Change): Promise<boolean> {
  const files = change.files.filter(({ path }) => isCallable(path));
  const changed = editedLines(files);
  if (changed.length > maxChangedLines || files.some(({ status }) => status !== "modified")) return false;
  const symbols = createSymbols(change);
  for (const line of changed) {
    const file = await symbols.file(line.path, line.kind === "-" ? "base" : "head");
    const { start = 0, end = 0 } = file?.rangeOfLine(numberOf(line)) ?? {};
    if (
      /\w/.test(file?.code.slice(start, end) ?? "") &&
      file?.around(start).some(({ shape }) => shape.kind === "function")
    )
      return true;
  }
  return false;
}

/** A bug's change has no title, and neither side has the fix's tests. */
export async function openCase({ kind, repo, commit, parent }: RegressionCase): Promise<Change> {
  const made = await openRange(repo, parent, commit, { title: "", description: "" });
  if (kind === "twin") return made;
  const paths = made.files.filter(({ role }) => role === "source").map(({ path }) => path);
  const texts = await Promise.all(paths.map(async (path) => [path, (await made.head.read(path)) ?? null] as const));
  const fixed = { ...made.base.withFiles(new Map(texts)), id: commit };
  return { ...(await changeBetween(fixed, made.base, paths)), close: made.close };
}
