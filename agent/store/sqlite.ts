import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  SqliteAdapter,
  type SqliteDatabase,
  SqliteDriver,
  SqliteIntrospector,
  SqliteQueryCompiler,
  type SqliteStatement,
} from "kysely";
import Database from "libsql";
import pRetry from "p-retry";
import { makePrivateFolder } from "../../util/index.js";
import { withStorableParameters } from "./parameters.js";

const lockWaitMs = 10_000;

export async function openDialect(path: string): Promise<Dialect> {
  await makePrivateFolder(dirname(path));
  // SQLite gives its journal files the mode of the database. An existing file is not opened here: closing any
  // handle on it would drop the locks that this process holds.
  await writeFile(path, "", { flag: "wx", mode: 0o600 }).catch((error) => {
    if (error.code !== "EEXIST") throw error;
  });
  const handle = new Handle(path);
  await handle.open();
  return {
    createDriver: () => new RetryingDriver(handle),
    createQueryCompiler: () => withStorableParameters(new SqliteQueryCompiler()),
    createAdapter: () => new SqliteAdapter(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
}

/**
 * libsql leaves a statement that met a lock unfinished, and an unfinished write keeps every later one from being
 * committed. So a retry runs the same statement again, and giving up takes a new connection.
 */
class Handle implements SqliteDatabase {
  private database?: Database.Database;
  private last?: { sql: string; statement: SqliteStatement };

  constructor(private readonly path: string) {}

  async open(): Promise<void> {
    if (this.database) return;
    const database = new Database(this.path);
    try {
      database.exec("pragma busy_timeout = 50");
      const settings = ["journal_mode = wal", "foreign_keys = on"];
      for (const setting of settings) await whenUnlocked(() => database.exec(`pragma ${setting}`));
    } catch (error) {
      database.close();
      throw error;
    }
    this.database = database;
  }

  prepare(sql: string): SqliteStatement {
    if (!this.database) throw new Error("the database is closed");
    if (this.last?.sql !== sql)
      this.last = { sql, statement: this.database.prepare(sql) as unknown as SqliteStatement };
    return this.last.statement;
  }

  close(): void {
    this.database?.close();
    this.database = undefined;
    this.last = undefined;
  }
}

const isLocked = (error: unknown) => /database is locked/.test(String(error));

/** SQLite's own wait blocks the event loop, and with it any lock holder in this process, so most waiting is done here. */
const whenUnlocked = <T>(action: () => T | Promise<T>): Promise<T> =>
  pRetry(action, {
    shouldRetry: ({ error }) => isLocked(error),
    retries: Infinity,
    maxRetryTime: lockWaitMs,
    minTimeout: 10,
    factor: 1,
    randomize: true,
  });

class RetryingDriver extends SqliteDriver {
  constructor(private readonly handle: Handle) {
    super({ database: handle });
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    const connection = await super.acquireConnection();
    return {
      executeQuery: async (query) => {
        await this.handle.open();
        try {
          return await whenUnlocked(() => connection.executeQuery(query));
        } catch (error) {
          // A transaction holds the lock from its start, so none is open here.
          if (isLocked(error)) this.handle.close();
          throw error;
        }
      },
      streamQuery: (query, chunkSize) => connection.streamQuery(query, chunkSize),
    };
  }

  /** A transaction that starts as a reader fails for good if another process writes before it does. */
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }
}
