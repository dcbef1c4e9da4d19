import { posix } from "node:path";
import { foldersAbove, uniqueBy } from "../../../../util/index.js";
import { type ToolchainName, toolchains } from "./toolchains.js";

export interface Project {
  toolchain: ToolchainName;
  /** Empty for the top of the repository. */
  folder: string;
}

/**
 * The project at the top, and those below it that hold one of the source files.
 * A file belongs to the first toolchain that compiles its kind and has a marker above it.
 */
export function findProjects(paths: string[], sources: string[], only?: ToolchainName): Project[] {
  const names = only ? [only] : (Object.keys(toolchains) as ToolchainName[]);
  const marked = names.map((toolchain) => {
    const markers = paths.filter((path) => toolchains[toolchain].marker.test(posix.basename(path)));
    return { toolchain, markers, folders: new Set(markers.map(posix.dirname)) };
  });
  const projectOf = (path: string): Project[] =>
    marked.flatMap(({ toolchain, markers, folders }) => {
      const { compiles, nested } = toolchains[toolchain];
      if (!compiles.test(path) && !markers.includes(path)) return [];
      const folder = foldersAbove(path)
        .filter((each) => folders.has(each))
        .at(nested === "apart" ? 0 : -1);
      return folder === undefined ? [] : { toolchain, folder };
    });

  const top = marked.find(({ folders }) => folders.has("."));
  const below = sources.flatMap((path) => projectOf(path).slice(0, 1)).filter(({ folder }) => folder !== ".");
  const all = [...(top ? [{ toolchain: top.toolchain, folder: "" }] : []), ...below];
  return uniqueBy(all, (project) => JSON.stringify(project));
}
