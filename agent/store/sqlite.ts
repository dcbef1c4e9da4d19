import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  SqliteAdapter,
  type SqliteDatabase,
  SqliteDriver,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import Database from "libsql";
import { withStorableParameters } from "./parameters.js";

const lockWaitMs = 10_000;

export async function openDialect(path: string): Promise<Dialect> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  // SQLite gives its journal files the mode of the database. An existing file is not opened here: closing any
  // handle on it would drop the locks that this process holds.
  await writeFile(path, "", { flag: "wx", mode: 0o600 }).catch((error) => {
    if (error.code !== "EEXIST") throw error;
  });
  const database = new Database(path);
  try {
    database.exec("pragma busy_timeout = 50");
    const settings = ["journal_mode = wal", "foreign_keys = on"];
    for (const setting of settings) await whenUnlocked(async () => database.exec(`pragma ${setting}`));
  } catch (error) {
    database.close();
    throw error;
  }
  return {
    createDriver: () => new PatientDriver({ database: database as unknown as SqliteDatabase }),
    createQueryCompiler: () => withStorableParameters(new SqliteQueryCompiler()),
    createAdapter: () => new SqliteAdapter(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
}

/** SQLite's own wait blocks the event loop, and with it any lock holder in this process, so most waiting is done here. */
async function whenUnlocked<T>(action: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + lockWaitMs;
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (!/database is locked/.test(String(error)) || Date.now() > deadline) throw error;
      await sleep(5 + Math.random() * 20);
    }
  }
}

class PatientDriver extends SqliteDriver {
  override async acquireConnection(): Promise<DatabaseConnection> {
    const connection = await super.acquireConnection();
    return {
      executeQuery: (query) => whenUnlocked(() => connection.executeQuery(query)),
      streamQuery: (query, chunkSize) => connection.streamQuery(query, chunkSize),
    };
  }

  /** A transaction that starts as a reader fails for good if another process writes before it does. */
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }
}
