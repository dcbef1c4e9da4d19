import { rm } from "node:fs/promises";
import type { Kysely } from "kysely";
import { dialectOf, type Migration, openDatabase } from "../../store/index.js";

export interface Row {
  kind: string;
  key: string;
  state: "pending" | "complete" | "error";
  bytes: number;
  used_at: number;
  expires_at: number;
  /** By state: the claim of whoever computes it, the JSON value, or the cause. */
  value: string;
}

export type CacheDatabase = Kysely<{ cache_entries: Row }>;

const steps: Migration[] = [
  async ({ schema }) => {
    await schema
      .createTable("cache_entries")
      .addColumn("kind", "text", (column) => column.notNull())
      .addColumn("key", "text", (column) => column.notNull())
      .addColumn("state", "text", (column) => column.notNull())
      .addColumn("bytes", "integer", (column) => column.notNull())
      .addColumn("used_at", "bigint", (column) => column.notNull())
      .addColumn("expires_at", "bigint", (column) => column.notNull())
      .addColumn("value", "text", (column) => column.notNull())
      .addPrimaryKeyConstraint("cache_entries_key", ["kind", "key"])
      .execute();
    await schema.createIndex("cache_entries_use").on("cache_entries").columns(["used_at", "bytes"]).execute();
    await schema.createIndex("cache_entries_expiry").on("cache_entries").column("expires_at").execute();
  },
];

const isDamage = (error: unknown) => /not a database|malformed|unsupported file format/i.test(String(error));

/** Connects on first use and again after a failure. A damaged SQLite file is replaced by an empty one. */
export function cacheDatabase(location: string) {
  const isFile = dialectOf(location) === "sqlite";
  let opening: Promise<CacheDatabase> | undefined;

  async function open(): Promise<CacheDatabase> {
    const db: CacheDatabase = await openDatabase(location, { name: "cache", steps });
    // A power cut may lose the last entries, which is worth not waiting for the disk after each.
    if (isFile) await execute(db, "pragma synchronous = normal");
    return db;
  }
  async function replace(damaged: Promise<CacheDatabase>): Promise<CacheDatabase> {
    await disconnect(damaged);
    for (const suffix of ["-wal", "-shm", ""]) await rm(location + suffix, { force: true });
    return open();
  }
  function connect(attempt: Promise<CacheDatabase>): Promise<CacheDatabase> {
    opening = attempt;
    attempt.catch((error) => {
      if (opening === attempt && !isDamage(error)) opening = undefined;
    });
    return attempt;
  }

  async function use<T>(action: (db: CacheDatabase) => Promise<T>): Promise<T> {
    const used = opening ?? connect(open());
    try {
      return await action(await used);
    } catch (error) {
      if (!isFile || !isDamage(error)) throw error;
      return action(await (opening && opening !== used ? opening : connect(replace(used))));
    }
  }

  return {
    use,
    /** Gives the space of deleted rows back to the disk, which PostgreSQL does by itself. */
    async shrink() {
      if (!isFile) return;
      await use((db) => execute(db, "vacuum", "pragma wal_checkpoint(truncate)"));
    },
    close: () => disconnect(opening),
  };
}

const disconnect = async (opening?: Promise<CacheDatabase>) => opening?.then((db) => db.destroy()).catch(() => {});

async function execute(db: CacheDatabase, ...statements: string[]): Promise<void> {
  const { sql } = await import("kysely");
  for (const statement of statements) await sql.raw(statement).execute(db);
}
