import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** A fact that is slow to find out, kept in `HOME/models/notes/`. A note that cannot be read is found out again. */
export async function remembered<T>(home: string, name: string, findOut: () => Promise<T>): Promise<T> {
  const path = join(home, "models", "notes", `${name}.json`);
  try {
    return JSON.parse(await readFile(path, "utf8"));
  } catch {
    const fact = await findOut();
    const draft = `${path}.${randomUUID()}`;
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFile(draft, JSON.stringify(fact), { mode: 0o600 });
      await rename(draft, path);
    } catch {
      // A full or read-only disk costs only the time to find it out again.
      await rm(draft, { force: true }).catch(() => {});
    }
    return fact;
  }
}
