import { lstatSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt, isWithin, mapInBatches, unique } from "../../util/index.js";
import { isFile, modes, type Tree } from "./tree.js";

/** Files whose content is not in the clone, and links that lead out of the folder or nowhere, are left out. */
export async function writeTree(tree: Tree, folder: string, paths?: string[]): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const root = realpathSync(folder);
  const made = new Set([root]);
  // An earlier build may have left links here. They are replaced, never written through.
  const makeFolder = (path: string) => {
    if (made.has(path)) return;
    makeFolder(dirname(path));
    if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      rmSync(path, { force: true });
      mkdirSync(path);
    }
    made.add(path);
  };

  const entries = await tree.entries();
  const links = new Map<string, Buffer>();
  await mapInBatches(unique(paths ?? entries.keys()), async (path) => {
    const entry = entries.get(path);
    if (!entry || entry.mode === modes.submodule) return;
    const content = await entry.load(Number.POSITIVE_INFINITY);
    if (typeof content === "string") return;
    const target = join(root, path);
    makeFolder(dirname(target));
    if (lstatSync(target, { throwIfNoEntry: false })) rmSync(target, { recursive: true });
    if (isFile(entry)) writeFileSync(target, content.bytes, { mode: entry.mode === modes.executable ? 0o755 : 0o644 });
    else links.set(target, content.bytes);
  });

  for (const [link, target] of links) attempt(() => symlinkSync(target, link));
  // Judged once all exist, since one link can lead out through another.
  const leadsOut = (link: string) => !isWithin(attempt(() => realpathSync.native(link)) ?? "", root);
  for (const link of [...links.keys()].filter(leadsOut)) rmSync(link, { force: true });
}
