import { posix } from "node:path";
import { foldersAbove } from "../../../util/index.js";
import { type Change, linesOf } from "../../repo/index.js";
import { familyOf, hasWord, languages, type Workspace } from "../../symbols/index.js";

const isManifest = (path: string) =>
  Object.values(languages).some(({ manifests }) => manifests.test(posix.basename(path)));

/**
 * The deleted files whose folder lost all its code, while a manifest gained a line that names it. Their code now comes
 * from a package, which is out of view.
 */
export async function nowPackaged(change: Change, workspace: Workspace): Promise<Set<string>> {
  const dependencies = change.files
    .filter(({ path }) => isManifest(path))
    .flatMap((file) => linesOf(file, "+"))
    .map(({ text }) => text)
    .join("\n");
  if (!dependencies || !workspace.deleted.size) return new Set();
  const { paths } = await workspace.index();
  const kept = new Set(
    workspace
      .remaining([...paths])
      .filter(familyOf)
      .flatMap(foldersAbove),
  );
  const isPackaged = (path: string) => {
    const gone = foldersAbove(path).findLast((folder) => folder !== "." && !kept.has(folder));
    return !!gone && hasWord(dependencies, posix.basename(gone));
  };
  return new Set([...workspace.deleted].filter(isPackaged));
}
