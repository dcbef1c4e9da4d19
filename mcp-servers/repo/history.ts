import { mapInBatches } from "../../util/index.js";
import { compare, type Pair } from "./compare.js";
import { rawListing, rawRows } from "./raw-rows.js";
import { textOf } from "./read-entry.js";
import type { Repository } from "./repository.js";
import { commitsIn, type Range } from "./revisions.js";
import { secretValues } from "./secrets/find.js";
import { snapshotOf } from "./snapshot.js";
import { type Entry, isFile } from "./tree.js";
import type { ChangedFile, Snapshot } from "./types.js";

/** A file as an earlier commit had it, shown as added. Its `secrets` are those that only the history holds. */
export interface PastFile {
  commit: Snapshot;
  file: ChangedFile;
}

interface Version {
  commit: string;
  path: string;
  entry: Entry;
  /** The file in each of the commit's parents. */
  before: Entry[];
}

/** Where the range's commits added a secret that the change as a whole, given as `pairs`, no longer adds there. */
export async function removedSecrets(repository: Repository, range: Range, pairs: Pair[]): Promise<PastFile[]> {
  const final = new Map(pairs.map(({ path, after }) => [path, after]));
  const versions = (await versionsIn(repository, range)).filter(({ path, entry }) => final.get(path)?.id !== entry.id);
  const past: PastFile[] = [];
  const found = await mapInBatches(versions, ({ entry }) => secretsIn(entry));
  for (const [index, { commit, path, entry, before }] of versions.entries()) {
    const secrets = found[index] ?? [];
    if (!secrets.length) continue;
    const earlier = await Promise.all(before.map(textOf));
    const kept = (await secretsIn(final.get(path))).map(({ value }) => value);
    const lines = new Set<number>();
    for (const { line, value } of secrets) {
      if (lines.has(line) || kept.includes(value) || earlier.some((text) => text?.includes(value))) continue;
      // A file that was moved brings along what the base held already.
      const inBase = await repository.tree(range.mergeBase).candidates({ patterns: [value] });
      if (!inBase?.length) lines.add(line);
    }
    if (!lines.size) continue;
    for (const file of await compare([{ path, oldPath: path, after: entry }], await repository.attributes(range.tip))) {
      const removed = file.secrets.filter(({ line }) => lines.has(line));
      past.push({ commit: snapshotOf(commit, repository.tree(commit)), file: { ...file, secrets: removed } });
    }
  }
  return past;
}

/** Every version of a file that the range's commits wrote, oldest first. A merge writes what none of its parents has. */
async function versionsIn(repository: Repository, range: Range): Promise<Version[]> {
  const raw = [...rawListing, "-c", "--root"];
  const output = await repository.git("log", ...raw, "--no-notes", "--reverse", "--format=%H", ...commitsIn(range));
  const files = (entries: (Entry | undefined)[]) => entries.flatMap((entry) => (entry && isFile(entry) ? entry : []));
  return [...rawRows(repository, output)].flatMap(({ commit, path, before, after }) =>
    files([after]).map((entry) => ({ commit, path, entry, before: files(before) })),
  );
}

const secretsIn = async (entry: Entry | undefined) => secretValues((await textOf(entry)) ?? "");
