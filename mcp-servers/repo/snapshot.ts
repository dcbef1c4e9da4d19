import { LRUCache } from "lru-cache";
import { inGlobs } from "../../util/glob.js";
import { inBatches, once } from "../../util/index.js";
import { limits } from "./limits.js";
import { lineMatcher } from "./matcher.js";
import { textOf } from "./read-entry.js";
import { maskSecrets } from "./secrets/find.js";
import { decode, splitLines } from "./text.js";
import { type Edits, editedTree, emptyTree, isFile, modes, type Tree, textEntry } from "./tree.js";
import type { Match, Snapshot } from "./types.js";
import { writeTree } from "./write-tree.js";

/** Reading this many files is quicker than asking git which of them match. */
const fewFiles = 50;

/** Before the first commit there is no id. */
export function snapshotOf(id: string | undefined, tree: Tree): Snapshot {
  const name = id ?? "empty";
  const sortedPaths = once(async () => [...(await tree.entries()).keys()].sort());
  const read = remembering(async (path) => {
    const text = await textOf((await tree.entries()).get(path));
    return text && maskSecrets(text);
  });
  return {
    id: name,
    list: async () => [...(await sortedPaths())],
    read,
    async linkTarget(path) {
      const entry = (await tree.entries()).get(path);
      const content = entry?.mode === modes.symlink ? await entry.load(limits.fileBytes) : undefined;
      return typeof content === "object" ? decode(content.bytes) : undefined;
    },
    async search(query) {
      const patterns = query.patterns.filter((pattern) => pattern && !pattern.includes("\n"));
      if (!patterns.length) return [];
      const { paths: globs, files, limit = Number.POSITIVE_INFINITY } = query;
      const matchingLines = lineMatcher({ ...query, patterns });
      const scope = inGlobs(files ?? (await sortedPaths()), globs);
      const candidates = scope.length > fewFiles ? await tree.candidates({ ...query, patterns }) : undefined;
      const mayMatch = new Set(candidates ?? scope);
      const paths = scope.filter((path) => mayMatch.has(path));
      const matches: Match[] = [];
      // Git only narrows down the files. Lines are matched in the masked text.
      for (const batch of inBatches(paths)) {
        const texts = await Promise.all(batch.map(read));
        for (const [index, path] of batch.entries()) {
          for (const found of matchingLines(texts[index] ?? "")) {
            if (matches.length >= limit) return matches;
            matches.push({ path, ...found });
          }
        }
      }
      return matches;
    },
    withFiles(given) {
      const files = new Map(given);
      const patched = once(async () => {
        const edits: Edits = new Map();
        const entries = await tree.entries();
        for (const [path, text] of files) {
          const old = entries.get(path);
          edits.set(path, text === null ? null : textEntry(text, old && isFile(old) ? old.mode : undefined));
        }
        return editedTree(tree, edits);
      });
      return snapshotOf(`${name}+patch`, {
        entries: async () => (await patched()).entries(),
        candidates: async (query) => (await patched()).candidates(query),
      });
    },
    writeTo: (folder, paths) => writeTree(tree, folder, paths),
  };
}

export function memorySnapshot(id: string, files: Map<string, string>): Snapshot {
  return snapshotOf(id, editedTree(emptyTree, new Map([...files].map(([path, text]) => [path, textEntry(text)]))));
}

/** Keeps the texts used most recently, up to a total size. */
function remembering(read: (path: string) => Promise<string | undefined>): typeof read {
  const kept = new LRUCache<string, { text: string | undefined }>({
    maxSize: limits.cachedCharacters,
    sizeCalculation: ({ text }, path) => path.length + (text?.length ?? 0) + 1,
    fetchMethod: async (path) => ({ text: await read(path) }),
    ignoreFetchAbort: true,
  });
  return async (path) => (await kept.fetch(path))?.text;
}

/** None for a file that cannot be read. */
export const readLines = async (snapshot: Pick<Snapshot, "read">, path: string): Promise<string[]> =>
  splitLines((await snapshot.read(path)) ?? "");
