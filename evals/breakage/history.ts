import { addedLines, type Change, isMasked } from "../../mcp-servers/repo/index.js";
import { languageOf, parse, spanOf } from "../../mcp-servers/symbols/index.js";
import { spliced } from "../../util/index.js";
import { type Commit, commitsOf, hunkLines, isCode, mainLine, type Origin, withChanges } from "../commits.js";
import { shuffled } from "../random.js";
import { mostVaried, withId } from "./cases.js";
import { faultsIn } from "./faults.js";
import type { BreakageCase, Generating } from "./types.js";

/** Commits of the main line that change code, and are neither trivial nor more than one would read at a sitting. */
async function* ordinaryCommits(origin: Origin, seed: unknown) {
  const all = await commitsOf(origin, [...mainLine, "-m", "-n600", "--name-only"]);
  const small = shuffled(all, seed).filter(({ files }) => files.length <= 8 && files.some(isCode));
  for await (const commit of withChanges(origin.repo, small)) {
    const { files } = commit.change;
    const added = hunkLines(files, "+").filter(({ path }) => isCode(path));
    if (added.length >= 8 && hunkLines(files).length <= 350 && !files.some(({ unreadable }) => unreadable))
      yield commit;
  }
}

const fromCommit = ({ name, repo }: Origin, { base, head }: Commit, path: string) => ({
  source: name,
  language: languageOf(path) ?? "",
  repo,
  base,
  head,
  broken: [],
});

export async function replayCases(origin: Origin, { count, seed }: Generating): Promise<BreakageCase[]> {
  const cases: BreakageCase[] = [];
  for await (const commit of ordinaryCommits(origin, [seed, "replay"])) {
    const path = commit.change.files.find((file) => isCode(file.path))?.path ?? "";
    const common = fromCommit(origin, commit, path);
    cases.push(withId({ ...common, kind: "replay", variant: "merged-commit", oracle: "merged", files: {}, sites: [] }));
    if (cases.length === count) break;
  }
  return cases;
}

/** One fault planted in the new code of a real commit. Its twin is that commit as it was merged. */
export async function localCases(origin: Origin, { count, seed }: Generating): Promise<BreakageCase[]> {
  const pairs: [BreakageCase, BreakageCase][] = [];
  const planted = (variant: string) => pairs.filter(([faulty]) => faulty.variant === variant).length;
  for await (const commit of ordinaryCommits(origin, [seed, "local"])) {
    const [fault] = shuffled(await faultsOf(commit.change), [seed, commit.head]).sort(
      (a, b) => planted(a.variant) - planted(b.variant),
    );
    if (!fault) continue;
    const { path, variant, claim, text, site, twinSite } = fault;
    const common = { ...fromCommit(origin, commit, path), variant, claim, oracle: "planted" };
    pairs.push([
      withId({ ...common, kind: "local", files: { [path]: text }, sites: site }),
      withId({ ...common, kind: "local-twin", files: {}, sites: twinSite }),
    ]);
    // Conditions are everywhere; looking further finds the rarer sorts.
    if (pairs.length === count * 3) break;
  }
  return mostVaried(pairs, count);
}

async function faultsOf(change: Change) {
  const found = [];
  for (const file of change.files.filter(
    ({ path, role, status }) => isCode(path) && role === "source" && status !== "renamed",
  )) {
    const { path } = file;
    const [source, language] = [await change.head.read(path), languageOf(path)];
    if (!source || !language || isMasked(source)) continue;
    const added = addedLines(file);
    for (const { node, use, edit, variant, claim } of faultsIn(parse(language, source), source)) {
      const span = spanOf(path, node);
      const twinSite = [use ? spanOf(path, use) : span];
      if (![span, ...twinSite].every(({ fromLine, toLine }) => added.has(fromLine) && added.has(toLine))) continue;
      const gone = use ? span.toLine - span.fromLine + 1 : 0;
      const site = twinSite.map((one) => ({ path, fromLine: one.fromLine - gone, toLine: one.toLine - gone }));
      if (use) site.push({ ...span, toLine: span.fromLine });
      found.push({ path, variant, claim, text: spliced(source, [edit]), site, twinSite });
    }
  }
  return found;
}
