import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { writeAtomically } from "../../../util/index.js";

export const modelsFolder = (home: string): string => join(home, "models");

/** A fact that is slow to find out, kept in `HOME/models/notes/`. A note that cannot be read is found out again. */
export async function remembered<T>(home: string, name: string, findOut: () => Promise<T>): Promise<T> {
  const path = join(modelsFolder(home), "notes", `${name}.json`);
  try {
    return JSON.parse(await readFile(path, "utf8"));
  } catch {
    const fact = await findOut();
    // A full or read-only disk costs only the time to find it out again.
    await writeAtomically(path, JSON.stringify(fact)).catch(() => {});
    return fact;
  }
}
