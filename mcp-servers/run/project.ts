import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import { foldersAbove, isWithin, unique } from "../../util/index.js";
import type { Project } from "./languages/index.js";
import type { RunContext } from "./types.js";

/** What the user has installed beside the code. A folder that the change itself brings could lead anywhere. */
export async function projectOf({ change, operator }: RunContext): Promise<Project> {
  const root = change.root && realpathSync(change.root);
  const listed = [...(await change.base.list()), ...(await change.head.list())];
  const isListed = (folder: string) => listed.some((path) => isWithin(path, folder));
  return {
    mounts: operator.sandbox.mounts,
    home: root && homedir(),
    installed(names, paths) {
      const parents = unique(paths.flatMap(foldersAbove));
      return parents.flatMap((parent) =>
        names.flatMap((name) => {
          const folder = posix.join(parent, name);
          if (!root || !existsSync(join(root, folder)) || isListed(folder)) return [];
          const isInside = realpathSync(join(root, parent)) === join(root, parent);
          return isInside ? { folder, real: realpathSync(join(root, folder)) } : [];
        }),
      );
    },
  };
}
