import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { join, posix, sep } from "node:path";
import { foldersAbove, isBelow, unique } from "../../../util/index.js";
import type { Change } from "../../repo/index.js";
import { languages } from "../languages/index.js";

const ecosystems = unique(Object.values(languages).flatMap(({ libraries = [] }) => libraries));

/** A link that the change brings could lead anywhere, so a library must really lie in a place for libraries. */
const isForLibraries = (path: string, root: string) =>
  ecosystems.some(({ within }) =>
    "cache" in within
      ? isBelow(path, join(homedir(), within.cache))
      : isBelow(path, root) && path.slice(root.length).includes(sep + within.folder + sep),
  );

/** Finds the installed libraries of the projects that hold the changed files. Undefined if there are none to find. */
export function libraryFinder({ root, files, head }: Change): ((library: string) => Promise<string[]>) | undefined {
  if (!root) return undefined;
  const folders = new Set(files.flatMap(({ path }) => foldersAbove(path)));
  const projects = [...folders].flatMap((folder) =>
    ecosystems
      .filter(({ marker }) => existsSync(join(root, folder, marker)))
      .map((ecosystem) => ({ folder, ecosystem })),
  );
  if (!projects.length) return undefined;
  return async (library) => {
    const top = await realpath(root);
    const found = new Set<string>();
    for (const { folder, ecosystem } of projects) {
      const read = async () => (await head.read(posix.join(folder, ecosystem.marker))) ?? "";
      for (const place of await ecosystem.places(library, join(top, folder), read)) {
        const real = await realpath(place).catch(() => undefined);
        if (real && isForLibraries(real, top)) found.add(real);
      }
    }
    return [...found];
  };
}
