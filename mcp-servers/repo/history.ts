import { commitIdPattern, mapInBatches } from "../../util/index.js";
import { compare, type Pair } from "./compare.js";
import { rawListing } from "./git.js";
import type { Repository } from "./repository.js";
import { commitsIn, type Range } from "./revisions.js";
import { findSecrets } from "./secrets/find.js";
import { snapshotOf, textOf } from "./snapshot.js";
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

const idOrRow = new RegExp(String.raw`(${commitIdPattern})\0|:+([^\0]*)\0([^\0]*)\0`, "g");

/** Every version of a file that the range's commits wrote, oldest first. A merge writes what none of its parents has. */
async function versionsIn(repository: Repository, range: Range): Promise<Version[]> {
  const raw = [...rawListing, "-c", "--root"];
  const output = await repository.git("log", ...raw, "--no-notes", "--reverse", "--format=%H", ...commitsIn(range));
  const versions: Version[] = [];
  let commit = "";
  for (const [, id, row, path = ""] of output.matchAll(idOrRow)) {
    commit = id ?? commit;
    if (!row) continue;
    // Each parent's mode and the commit's own, then their blobs, then the kind of change.
    const fields = row.split(" ");
    const sides = (fields.length - 1) / 2;
    const entries = fields.slice(0, sides).map((mode, side) => repository.entry(mode, fields[sides + side] ?? ""));
    const entry = entries.pop();
    if (entry && isFile(entry)) versions.push({ commit, path, entry, before: entries.filter(isFile) });
  }
  return versions;
}

/** Each hidden value, with the line on which its secret starts. */
async function secretsIn(entry: Entry | undefined): Promise<{ line: number; value: string }[]> {
  const { secrets } = findSecrets((await textOf(entry)) ?? "");
  return secrets.flatMap(({ line, parts }) => parts.map(({ value }) => ({ line, value })));
}
