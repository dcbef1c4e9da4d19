import { flatMapAsync, InputError, unique } from "../../util/index.js";
import { compare, type Pair } from "./compare.js";
import { committedPairs, editsOf, followedBy, stagedPairs, uncommittedPairs, workingTree } from "./differences.js";
import { removedSecrets } from "./history.js";
import { type Intent, intentOf } from "./intent.js";
import { linesOf } from "./lines.js";
import { findRepository, openRepository, type Repository } from "./repository.js";
import { countCommits, messagesOf, type Range, resolveCommit, resolveRange } from "./revisions.js";
import { scopeOf, withinPaths } from "./scope.js";
import { isMasked } from "./secrets/mask.js";
import { snapshotOf } from "./snapshot.js";
import { editedTree, textEntry } from "./tree.js";
import type { Change, ChangeSource, Snapshot } from "./types.js";

const workingTreeId = "working-tree";

const namesRange = ({ base, head }: ChangeSource) => (base ?? head) !== undefined;

/** In how many ways it says which change is meant. With none, that is the branch. */
export const selectorsIn = (source: ChangeSource): number =>
  [namesRange(source), source.commit !== undefined, source.staged, source.diff !== undefined].filter(Boolean).length;

export async function openChange(source: ChangeSource): Promise<Change> {
  const { repo = ".", head, commit, diff, staged, uncommitted, paths } = source;
  if (selectorsIn(source) > 1) {
    throw new InputError("choose one of a range (--base, --head), a commit, --staged and --diff");
  }
  if (uncommitted && (staged || (head ?? commit ?? diff) !== undefined)) {
    throw new InputError("--uncommitted goes alone, or with --base");
  }
  if (diff !== undefined) {
    if (paths?.length) throw new InputError("a diff is reviewed whole; give it or paths, not both");
    const [{ pastedChange }, repository] = await Promise.all([import("./pasted/change.js"), findRepository(repo)]);
    return closingOnError(repository, () => pastedChange(diff, source, repository));
  }
  const repository = await openRepository(repo);
  return closingOnError(repository, async () => withinPaths(await gitChange(repository, source), paths, repository));
}

/** The commits of a range, which may be none, and then any staged or uncommitted work on top of them. */
async function gitChange(repository: Repository, source: ChangeSource): Promise<Change> {
  const { staged, uncommitted } = source;
  const { root } = repository.layout;
  if ((staged || uncommitted) && !root) throw new InputError("a bare repository has no staged or uncommitted work");
  const checkedOut = root && (await repository.commitOf("HEAD"));
  const isNamed = namesRange(source) || source.commit !== undefined;
  const takesWork = Boolean(root && (uncommitted || !isNamed));
  const reading = takesWork ? (staged ? stagedPairs : uncommittedPairs)(repository, checkedOut) : Promise.resolve([]);
  const [work, range] = await Promise.all([reading, rangeFor(repository, source, checkedOut, reading)]);

  const [committed, attributes, commits, messages] = await Promise.all([
    committedPairs(repository, range.mergeBase, range.head),
    repository.attributes(range.tip),
    countCommits(repository, range),
    source.title === undefined || source.description === undefined ? messagesOf(repository, range) : [],
  ]);
  const pairs = await followedBy(committed, work);
  const isCheckedOut = Boolean(root) && range.head === checkedOut;
  const [files, scope] = await Promise.all([
    compare(pairs, attributes),
    scopeOf(repository, { source, range, commits, work, takesWork, isCheckedOut, pairs }),
  ]);
  const tree = repository.tree(range.head);
  // Undoing the change in head's list of files is quicker than having git list them all again.
  const undone = editedTree(tree, new Map(committed.map(({ path, before }) => [path, before ?? null])));
  const base = snapshotOf(range.mergeBase, undone);
  const headId = staged ? "index" : work.length ? workingTreeId : range.head;
  return {
    ...intentOf(messages, source),
    ...within(repository),
    scope,
    fromCommits: source.title === undefined && source.description === undefined,
    isCheckedOut,
    base,
    head: snapshotOf(headId, editedTree(tree, editsOf(work))),
    policyFiles: range.tip === range.mergeBase ? base : snapshotOf(range.tip, repository.tree(range.tip)),
    files,
    removedSecrets: async () => (commits ? removedSecrets(repository, range, pairs) : []),
  };
}

async function rangeFor(
  repository: Repository,
  source: ChangeSource,
  checkedOut: string | undefined,
  work: Promise<Pair[]>,
) {
  if (source.commit !== undefined) return resolveCommit(repository, source.commit);
  if (namesRange(source) || !repository.layout.root) return resolveRange(repository, source);
  const noCommits: Range = { tip: checkedOut, mergeBase: checkedOut, head: checkedOut, baseName: "HEAD" };
  if (source.staged || source.uncommitted || !checkedOut) return noCommits;
  return resolveRange(repository, source).catch(async (error): Promise<Range> => {
    if (!(await work).length || !(error instanceof InputError)) throw error;
    return { ...noCommits, unknown: error.message };
  });
}

/** A change of nothing, for looking around: both sides are the working tree, or HEAD in a bare repository. */
export async function openSnapshotChange(repo = "."): Promise<Change> {
  const repository = await openRepository(repo);
  return closingOnError(repository, async () => {
    const commit = await repository.commitOf("HEAD");
    const { root } = repository.layout;
    const head = snapshotOf(root ? workingTreeId : commit, await workingTree(repository, commit));
    return { ...intentOf([]), ...within(repository), base: head, head, policyFiles: head, files: [] };
  });
}

/** The change that turns the given paths of one snapshot into those of another. */
export async function changeBetween(
  base: Snapshot,
  head: Snapshot,
  paths: string[],
  intent: Partial<Intent> = {},
): Promise<Change> {
  const entry = (text: string | undefined) => (text === undefined ? undefined : textEntry(text));
  const pairsAt = async (path: string): Promise<Pair[]> => {
    const [before, after] = await Promise.all([base.read(path), head.read(path)]);
    return before === after ? [] : [{ path, oldPath: path, before: entry(before), after: entry(after) }];
  };
  const files = await compare(await flatMapAsync(unique(paths), pairsAt));
  // Snapshots give out masked text, so only the masks tell where secrets were.
  for (const file of files) {
    const masked = linesOf(file, "+").filter(({ text }) => isMasked(text));
    file.secrets = masked.map(({ newLine }) => ({ line: newLine, kind: "secret" }));
  }
  return { ...intentOf([], intent), base, head, policyFiles: base, files, partial: false, close: async () => {} };
}

const within = ({ layout, close }: Repository) => ({ root: layout.root, partial: false, close });

async function closingOnError(repository: Repository | undefined, open: () => Promise<Change>): Promise<Change> {
  try {
    return await open();
  } catch (error) {
    await repository?.close();
    throw error;
  }
}
