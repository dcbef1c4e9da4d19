import { posix } from "node:path";
import { foldersAbove, memoize } from "../../../util/index.js";
import type { Workspace } from "./workspace.js";

const maxManifests = 400;

/** Keeps what a language has worked out about a workspace, for as long as that lives. */
export const perWorkspace = <Value>(compute: (workspace: Workspace) => Value) => memoize(compute, new WeakMap());

/** All files of one name. */
export async function manifestsNamed(workspace: Workspace, name: string): Promise<{ folder: string; text: string }[]> {
  const paths = await workspace.filesNamed(name);
  const read = async (path: string) => ({ folder: posix.dirname(path), text: await workspace.text(path) });
  return Promise.all(paths.slice(0, maxManifests).map(read));
}

/** The texts of the files of one name in the folders above a path, nearest first. */
export async function manifestsAbove(workspace: Workspace, path: string, name: string): Promise<string[]> {
  const texts = await Promise.all(foldersAbove(path).map((folder) => workspace.text(posix.join(folder, name))));
  return texts.filter(Boolean);
}

/** The folders of the repository's own packages, by the name that their manifest gives them. */
export const packageFolders = (manifest: string, nameIn: (text: string) => unknown) =>
  perWorkspace(async (workspace) => {
    const found = await manifestsNamed(workspace, manifest);
    return new Map(found.map(({ folder, text }) => [String(nameIn(text)), folder]));
  });
