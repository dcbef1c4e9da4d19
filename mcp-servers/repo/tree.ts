import { once, unique } from "../../util/index.js";
import type { Query } from "./types.js";

export const modes = { file: "100644", executable: "100755", symlink: "120000", submodule: "160000" };

export interface Content {
  /** Only the start of a file that is larger than the caller's limit. */
  bytes: Buffer;
  size: number;
}

export interface Entry {
  mode: string;
  /** Git's object id, where it is known. */
  id?: string;
  /** Gives the content, or the reason why it cannot be had. */
  load(maxBytes: number): Promise<Content | string>;
}

/** The real, unmasked files behind a snapshot. */
export interface Tree {
  entries(): Promise<Map<string, Entry>>;
  /** The files that may match. Undefined means any. */
  candidates(query: Query): Promise<string[] | undefined>;
}

/** Entries by path; null deletes. */
export type Edits = Map<string, Entry | null>;

export const isFile = ({ mode }: Pick<Entry, "mode">): boolean => mode.startsWith("100");

/** A crafted commit or diff can name a path outside the tree or inside `.git`, also as Windows spells that. */
export const isSafePath = (path: string): boolean => !/(^|[/\\])(\.{0,2}|\.git[. ]*|git~1)([/\\]|$)|\0/i.test(path);

export function textEntry(text: string, mode = modes.file): Entry {
  return {
    mode,
    async load() {
      const bytes = Buffer.from(text);
      return { bytes, size: bytes.length };
    },
  };
}

export const emptyTree: Tree = { entries: async () => new Map(), candidates: async () => [] };

export function editedTree(tree: Tree, edits: Edits): Tree {
  if (!edits.size) return tree;
  return {
    entries: once(async () => {
      const entries = new Map(await tree.entries());
      for (const [path, entry] of edits) {
        if (entry && isSafePath(path)) entries.set(path, entry);
        else entries.delete(path);
      }
      return entries;
    }),
    async candidates(query) {
      const paths = await tree.candidates(query);
      return paths && unique([...paths, ...edits.keys()]);
    },
  };
}
