import { compare, swapSides } from "../compare.js";
import { editsOf, workingTree } from "../differences.js";
import { type Intent, intentOf } from "../intent.js";
import type { Repository } from "../repository.js";
import { attributesFile } from "../roles.js";
import { snapshotOf } from "../snapshot.js";
import { type Edits, editedTree, emptyTree, type Tree } from "../tree.js";
import type { Change } from "../types.js";
import { applyPatches, reversed } from "./apply.js";
import { type FilePatch, parseDiff } from "./parse.js";
import { sketchPairs } from "./sketch.js";

/** A diff that fits no version of the repository is reviewed on its own lines, as a partial change. */
export async function pastedChange(text: string, given: Partial<Intent>, repository?: Repository): Promise<Change> {
  const { patches, messages, commit } = parseDiff(text);
  const scope = { text: "the given diff", leftOut: [] };
  const common = { ...intentOf(messages, given), scope, close: async () => repository?.close() };
  const checkedOut = await repository?.commitOf("HEAD");
  const placed = repository && (await place(patches, repository, checkedOut, commit));
  const pairs = placed?.pairs ?? sketchPairs(patches);

  const removed: Edits = new Map(pairs.flatMap(({ path, oldPath }) => [path, oldPath].map((name) => [name, null])));
  const side = (id: string, entries: Edits) =>
    snapshotOf(id, editedTree(placed?.tree ?? emptyTree, new Map([...removed, ...entries])));
  const base = side("before-diff", new Map(pairs.flatMap((p) => (p.before ? [[p.oldPath, p.before]] : []))));
  const head = side("after-diff", editsOf(pairs.filter(({ after }) => after)));
  // What the diff touches may be its own work, so it sets no policy.
  const untouched = editedTree(repository?.tree(checkedOut) ?? emptyTree, removed);
  const policyFiles = placed ? base : snapshotOf(checkedOut, untouched);
  const files = await compare(pairs, await policyFiles.read(attributesFile));
  return { ...common, base, head, policyFiles, files, root: placed && repository?.layout.root, partial: !placed };
}

/** Finds a version of the repository that the diff leads from, or to. */
async function place(patches: FilePatch[], repository: Repository, checkedOut?: string, commit?: string) {
  const { prefix } = repository.layout;
  const committed = repository.tree(checkedOut);
  const named = commit && (await repository.commitOf(commit));
  const trees = new Set<Tree>([
    await workingTree(repository, checkedOut, committed),
    committed,
    ...(named ? [repository.tree(named)] : []),
  ]);
  for (const tree of trees) {
    // Git's paths start at the root; those of `diff -u` start where it was run.
    for (const folder of new Set(["", prefix])) {
      const moved = patches.map((p) => ({ ...p, path: folder + p.path, oldPath: folder + p.oldPath }));
      const [forward, backward] = await Promise.all([applyPatches(tree, moved), applyPatches(tree, reversed(moved))]);
      // Lines added or removed at the edge of a file fit both ways. The way that matches more lines is the true one.
      if (forward && !(backward && backward.fit > forward.fit)) return { tree, pairs: forward.pairs };
      if (backward) return { tree, pairs: backward.pairs.map(swapSides) };
    }
  }
  return undefined;
}
