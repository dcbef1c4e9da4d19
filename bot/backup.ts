import { rm, writeFile } from "node:fs/promises";
import { sql } from "kysely";
import { InputError, messageOf } from "../util/index.js";
import type { Database } from "./database.js";

/** Copies a SQLite database as it is at one moment, while the service runs. A plain copy would miss its journal. */
export async function backUp(db: Database, file: string): Promise<void> {
  // SQLite takes an empty file, and would make one that everyone can read.
  await writeFile(file, "", { flag: "wx", mode: 0o600 }).catch((error) => {
    throw new InputError(
      error.code === "EEXIST" ? `${file} exists already` : `cannot write ${file}: ${messageOf(error)}`,
    );
  });
  await sql`vacuum into ${file}`.execute(db).catch(async (error) => {
    await rm(file);
    throw error;
  });
}
