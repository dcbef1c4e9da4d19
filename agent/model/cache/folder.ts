import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { ifAbsent } from "../../../util/index.js";
import { measureFolder, totalBytes } from "../../store/index.js";

export const cacheFolder = (home: string): string => join(home, "cache");

export const databaseFile = (home: string): string => join(cacheFolder(home), "cache.db");

/** The folders in HOME/cache/, such as the bot's clones and traces. Nothing that must be kept is ever put there. */
export function folderParts(home: string) {
  const root = cacheFolder(home);
  async function names(): Promise<string[]> {
    const entries = await readdir(root, { withFileTypes: true }).catch(ifAbsent([]));
    return entries.flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  }
  return {
    stats: async () =>
      Promise.all(
        (await names()).map(async (name) => {
          const entries = await measureFolder(join(root, name));
          return { name, entries: entries.length, bytes: totalBytes(entries) };
        }),
      ),
    /** The folders themselves stay, since a running bot expects them. */
    async clear(parts?: string[]) {
      for (const name of await names()) {
        if (parts && !parts.includes(name)) continue;
        for (const entry of await readdir(join(root, name))) {
          await rm(join(root, name, entry), { recursive: true, force: true });
        }
      }
    },
  };
}
