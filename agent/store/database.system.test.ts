import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../testing/repo.js";
import { postgresInstalled, startPostgres } from "../../testing/services.js";
import { type Migration, openDatabase } from "./index.js";

const create =
  (table: string): Migration =>
  (db) =>
    db.schema
      .createTable(table)
      .addColumn("name", "text", (column) => column.unique())
      .addColumn("flag", "integer")
      .addColumn("at", "bigint")
      .execute();

async function open(location: string, name: string, steps = [create(name)]) {
  const db = await openDatabase<any>(location, { name, steps });
  onTestFinished(() => db.destroy());
  return db;
}

function suite(location: () => string) {
  test("flags, big integers, sums and odd text come back alike", async () => {
    const db = await open(location(), "kinds");
    await db.insertInto("kinds").values({ name: "a\0é😀", flag: true, at: 1_800_000_000_123 }).execute();
    expect(await db.selectFrom("kinds").selectAll().where("flag", "=", true).execute()).toEqual([
      { name: "a\uFFFDé😀", flag: 1, at: 1_800_000_000_123 },
    ]);
    const totals = db.selectFrom("kinds").select((eb) => [eb.fn.countAll().as("n"), eb.fn.sum("at").as("sum")]);
    expect(await totals.execute()).toEqual([{ n: 1, sum: 1_800_000_000_123 }]);
  });

  test("a refused row is an error, also when the statement returns rows", async () => {
    const db = await open(location(), "twice");
    const insert = db.insertInto("twice").values({ name: "a" }).returning("name");
    expect(await insert.execute()).toEqual([{ name: "a" }]);
    await expect(insert.execute()).rejects.toThrow(/unique/i);
  });

  test("each step runs once, a failed one leaves nothing, and a newer database is refused", async () => {
    const at = location();
    await Promise.all([open(at, "steps"), open(at, "steps"), open(at, "steps")]);
    const two = [create("steps"), create("second")];
    await expect(open(at, "steps", [...two, create("second")])).rejects.toThrow(/already exists/);
    await open(at, "steps", two);
    await expect(open(at, "steps")).rejects.toThrow(/newer version of Proofmark/);
  });
}

describe("SQLite", () => {
  const location = () => join(scratchFolder(), "state", "test.db");
  suite(location);

  test("only the owner can read the files", async () => {
    const path = location();
    await open(path, "modes");
    const modes = readdirSync(dirname(path)).map((file) => statSync(join(dirname(path), file)).mode & 0o777);
    expect(modes).toEqual([0o600, 0o600, 0o600]);
    expect(statSync(dirname(path)).mode & 0o777).toBe(0o700);
  });

  test("a write that had to wait for a lock leaves nothing in the way of the next commit", async () => {
    const path = location();
    const steps = [(db) => db.schema.createTable("counts").addColumn("n", "integer").execute()];
    const [holder, waiter] = [
      await openDatabase(path, { name: "counts", steps }),
      await openDatabase(path, { name: "counts", steps }),
    ];
    const insert = (db) => db.insertInto("counts").values({ n: 1 });
    const writes = [
      () => insert(waiter).execute(),
      () => insert(waiter).returning("n").execute(),
      () => waiter.transaction().execute((trx) => insert(trx).execute()),
    ];
    for (const write of writes) {
      const held = await holder.startTransaction().execute();
      await Promise.all([
        write(),
        new Promise((resolve) => setTimeout(resolve, 200)).then(() => held.commit().execute()),
      ]);
      await waiter.transaction().execute((trx) => insert(trx).execute());
    }
    const held = await holder.startTransaction().execute();
    await expect(insert(waiter).execute()).rejects.toThrow("locked");
    await held.commit().execute();
    await insert(waiter).returning("n").execute();
    expect(await holder.selectFrom("counts").selectAll().execute()).toHaveLength(7);
    await Promise.all([holder.destroy(), waiter.destroy()]);
  });

  test("processes that create and update one file at once lose nothing", async () => {
    const path = location();
    const script = `
      import { openDatabase } from ${JSON.stringify(new URL("index.ts", import.meta.url).href)};
      const steps = [(db) => db.schema.createTable("counts").addColumn("n", "integer").execute()];
      const db = await openDatabase(process.argv[1], { name: "counts", steps });
      for (let i = 0; i < 50; i++) {
        await db.transaction().execute(async (trx) => {
          const rows = await trx.selectFrom("counts").selectAll().execute();
          await trx.insertInto("counts").values({ n: rows.length }).execute();
        });
        await db.updateTable("counts").set({ n: 0 }).where("n", "=", 0).returning("n").execute();
      }`;
    await Promise.all([1, 2, 3].map(() => execa("node", ["--import=tsx", "--input-type=module", "-e", script, path])));
    const rows = await (await open(path, "counts")).selectFrom("counts").select("n").distinct().execute();
    expect(rows).toHaveLength(150);
  });
});

describe.runIf(postgresInstalled())("PostgreSQL", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());
  suite(() => postgres.url);
});
