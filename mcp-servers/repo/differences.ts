import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { join } from "node:path";
import { InputError, mapInBatches } from "../../util/index.js";
import type { Pair } from "./compare.js";
import { fieldsOf, runGit } from "./git.js";
import { limits } from "./limits.js";
import { rawListing, rawRows } from "./raw-rows.js";
import { textOf } from "./read-entry.js";
import type { Repository } from "./repository.js";
import { printable, sampleBytes } from "./text.js";
import { type Content, type Edits, type Entry, editedTree, isFile, modes } from "./tree.js";

// Git is asked only which paths differ. That needs no content, so no attribute and no missing blob can affect it.
const raw = ["-r", ...rawListing, "--ignore-submodules=dirty"];

/** An undefined `base` is the state before the first commit. */
export async function committedPairs(repository: Repository, base?: string, head?: string): Promise<Pair[]> {
  if (!head || head === base) return [];
  return parseRaw(repository, await repository.git("diff-tree", ...raw, base ?? emptyTreeId(repository), head, "--"));
}

export async function stagedPairs(repository: Repository, head: string | undefined): Promise<Pair[]> {
  const from = head ?? emptyTreeId(repository);
  const output = await repository.git("diff-index", "--cached", "--ita-invisible-in-index", ...raw, from, "--");
  const conflict = / U\0([^\0]*)/.exec(output)?.[1];
  if (conflict) throw new InputError(`${printable(conflict)} has a merge conflict; resolve it and run git add`);
  return parseRaw(repository, output);
}

/** Staged, unstaged and untracked work together. Up to `keptBytes` of it are kept as they are now. */
export async function uncommittedPairs(repository: Repository, head?: string, keptBytes = limits.changeBytes) {
  const from = head ?? emptyTreeId(repository);
  const [output, untracked] = await Promise.all([
    withoutFilters(repository).then((settings) => repository.git(...settings, "diff-index", ...raw, from, "--")),
    repository.git("ls-files", "-z", "--others", "--exclude-standard"),
  ]);
  const pairs = new Map(parseRaw(repository, output).map((pair) => [pair.path, pair]));
  const onDisk = diskReader(repository, keptBytes);
  for (const pair of pairs.values()) {
    if (pair.after && pair.after.mode !== modes.submodule) pair.after = onDisk(pair.path, pair.after.mode, pair.before);
  }
  // A path that ends in a slash is another repository.
  for (const path of fieldsOf(untracked).filter((name) => !name.endsWith("/"))) {
    const before = pairs.get(path)?.before;
    pairs.set(path, { path, oldPath: path, before, after: onDisk(path, undefined, before) });
  }

  // The index is never refreshed, so git also lists files that were only touched, or checked out with CRLF.
  return thatDiffer([...pairs.values()]);
}

/** Two steps as one. A file that the second step puts back as it was has not changed. */
export async function followedBy(first: Pair[], second: Pair[]): Promise<Pair[]> {
  const earlier = new Map(first.map((pair) => [pair.path, pair]));
  const later = new Set(second.map(({ path }) => path));
  const twice = second.flatMap((pair) => {
    const start = earlier.get(pair.path);
    return start ? { ...pair, before: start.before } : [];
  });
  return [
    ...first.filter(({ path }) => !later.has(path)),
    ...second.filter(({ path }) => !earlier.has(path)),
    ...(await thatDiffer(twice)),
  ];
}

async function thatDiffer(pairs: Pair[]): Promise<Pair[]> {
  const differs = async ({ before, after }: Pair) => {
    if (!before || !after || before.mode !== after.mode) return Boolean(before ?? after);
    if (before.id === after.id) return false;
    const text = await textOf(after);
    return text === undefined || text !== (await textOf(before));
  };
  const answers = await mapInBatches(pairs, differs);
  return pairs.filter((_, index) => answers[index]);
}

export const editsOf = (pairs: Pair[]): Edits => new Map(pairs.map(({ path, after }) => [path, after ?? null]));

/** `committed`, the tree of `commit`, with what is not committed. A bare repository has no more than that. */
export const workingTree = async (repository: Repository, commit?: string, committed = repository.tree(commit)) =>
  repository.layout.root ? editedTree(committed, editsOf(await uncommittedPairs(repository, commit))) : committed;

const parseRaw = (repository: Repository, output: string): Pair[] =>
  Array.from(rawRows(repository, output), ({ path, before: [before], after }) => ({
    path,
    oldPath: path,
    before,
    after,
  }));

const objectId = ({ layout }: Repository, type: string, bytes: Buffer) =>
  createHash(layout.hash).update(`${type} ${bytes.length}\0`).update(bytes).digest("hex");

const emptyTreeId = (repository: Repository) => objectId(repository, "tree", Buffer.alloc(0));

/** Git passes a recently written file through its clean filter, which the change's own attributes can select. */
async function withoutFilters({ options }: Repository): Promise<string[]> {
  const { stdout } = await runGit(["config", "-z", "--name-only", "--get-regexp", "^filter\\."], options);
  return fieldsOf(stdout).flatMap((key) => ["-c", `${key}=`]);
}

/** Changed files are kept as first read, so that an edit during the review cannot move their lines. */
function diskReader(repository: Repository, keptBytes: number) {
  let bytesLeft = keptBytes;
  return (path: string, gitMode: string | undefined, before: Entry | undefined): Entry => {
    const file = join(repository.options.cwd, path);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    const fileMode = stats && stats.mode & 0o100 ? modes.executable : modes.file;
    const entry: Entry = {
      mode: stats?.isSymbolicLink() ? modes.symlink : (gitMode ?? fileMode),
      load: async (maxBytes) => readDisk(file, maxBytes),
    };
    // A large tracked file is read whole, once: only its hash can tell whether it was merely touched.
    if (!before && bytesLeft <= 0) return entry;
    const content = readDisk(file, before ? limits.changeBytes : limits.fileBytes);
    if (typeof content === "string" || content.bytes.length < content.size) return entry;
    entry.id = objectId(repository, "blob", content.bytes);
    if (entry.id === before?.id || content.size > Math.min(limits.fileBytes, bytesLeft) || !isFile(entry)) return entry;
    bytesLeft -= content.size;
    return { ...entry, load: async () => content };
  };
}

/** Never follows a link, and never waits on a pipe. */
function readDisk(file: string, maxBytes: number): Content | string {
  let handle: number | undefined;
  try {
    if (lstatSync(file).isSymbolicLink()) {
      const bytes = readlinkSync(file, "buffer");
      return { bytes, size: bytes.length };
    }
    handle = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(handle);
    if (!stats.isFile()) return "it is not a regular file";
    const bytes = stats.size > maxBytes ? Buffer.alloc(sampleBytes) : readFileSync(handle);
    if (stats.size <= maxBytes) return { bytes, size: bytes.length };
    readSync(handle, bytes);
    return { bytes, size: stats.size };
  } catch (error) {
    return `it cannot be read (${(error as NodeJS.ErrnoException).code})`;
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}
