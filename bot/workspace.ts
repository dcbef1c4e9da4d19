import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isInUse, keepInUse } from "./clones.js";

const prefix = "proofmark-serve-";

/** One folder for all of a service's scratch files, so that what a killed service leaves behind can be found. */
export async function openWorkspace() {
  const parent = tmpdir();
  const folder = await mkdtemp(join(parent, prefix));
  const letGo = keepInUse(folder);
  const remove = (path: string) => rm(path, { recursive: true, force: true });
  return {
    folder,
    async removeAbandoned() {
      const all = (await readdir(parent)).filter((name) => name.startsWith(prefix)).map((name) => join(parent, name));
      // Another user's cannot be removed, and is not ours to remove.
      await Promise.allSettled(all.filter((path) => path !== folder && !isInUse(path)).map(remove));
    },
    async close() {
      letGo();
      await remove(folder);
    },
  };
}
export type Workspace = Awaited<ReturnType<typeof openWorkspace>>;
