import type { Insertable, Kysely } from "kysely";
import { InputError, mapValues } from "../../util/index.js";

export type Dialect = "sqlite" | "postgres";

// biome-ignore lint/suspicious/noExplicitAny: a migration works on a schema that is still changing.
type AnyDatabase = Kysely<any>;

/** Runs inside a transaction. Steps are only ever appended: a database remembers how many it has had. */
export type Migration = (db: AnyDatabase, dialect: Dialect) => Promise<void>;

/** Sets with different names can share one database. */
interface Migrations {
  name: string;
  steps: Migration[];
}

export const dialectOf = (location: string): Dialect => (/^postgres(ql)?:\/\//i.test(location) ? "postgres" : "sqlite");

export function checkPostgresUrl(setting: string, url?: string): void {
  if (url && dialectOf(url) !== "postgres") throw new InputError(`${setting} must start with postgres://`);
}

export function checkRedisUrl(setting: string, url?: string): void {
  if (url && !(/^rediss?:\/\//.test(url) && URL.canParse(url))) {
    throw new InputError(`${setting} must be a URL that starts with redis:// or rediss://`);
  }
}

/**
 * Opens a SQLite file or a PostgreSQL URL and brings it up to date. In both, a bound boolean is stored as 1 or 0,
 * so flags belong in integer columns, and big integers come back as numbers.
 */
export async function openDatabase<Schema>(location: string, migrations: Migrations): Promise<Kysely<Schema>> {
  const dialect = dialectOf(location);
  const [{ Kysely }, { openDialect }] = await Promise.all([
    import("kysely"),
    dialect === "postgres" ? import("./postgres.js") : import("./sqlite.js"),
  ]);
  const db = new Kysely<Schema>({ dialect: await openDialect(location) });
  try {
    await migrate(db, dialect, migrations);
    return db;
  } catch (error) {
    await db.destroy();
    throw error;
  }
}

async function migrate(db: AnyDatabase, dialect: Dialect, { name, steps }: Migrations): Promise<void> {
  const stepsDone = async (on: AnyDatabase): Promise<number> =>
    (await on.selectFrom("schema_versions").select("version").where("name", "=", name).executeTakeFirst())?.version ??
    0;
  // The usual case takes no write lock. A new database has no such table yet.
  if ((await stepsDone(db).catch(() => undefined)) === steps.length) return;

  await db.transaction().execute(async (trx) => {
    // One process migrates at a time. In SQLite the transaction itself is that lock.
    if (dialect === "postgres") {
      await trx.selectNoFrom((eb) => eb.fn("pg_advisory_xact_lock", [eb.lit(0x70726f6f)]).as("lock")).execute();
    }
    await trx.schema
      .createTable("schema_versions")
      .ifNotExists()
      .addColumn("name", "text", (column) => column.primaryKey())
      .addColumn("version", "integer", (column) => column.notNull())
      .execute();
    const done = await stepsDone(trx);
    if (done > steps.length) {
      throw new InputError(`the ${name} database was written by a newer version of Proofmark; upgrade to use it`);
    }
    for (const step of steps.slice(done)) await step(trx, dialect);
    await upsert(trx, "schema_versions", { name }, { version: steps.length });
  });
}

/** Writes these values into the row with that primary key, which is made if there is none. */
export async function upsert<Schema, Table extends keyof Schema & string>(
  db: Kysely<Schema>,
  table: Table,
  key: Partial<Insertable<Schema[Table]>>,
  values: Partial<Insertable<Schema[Table]>>,
): Promise<void> {
  await (db as AnyDatabase)
    .insertInto(table as string)
    .values({ ...key, ...values })
    .onConflict((conflict) =>
      conflict
        .columns(Object.keys(key))
        .doUpdateSet(({ ref }) => mapValues(values, (_, column) => ref(`excluded.${column}`))),
    )
    .execute();
}
