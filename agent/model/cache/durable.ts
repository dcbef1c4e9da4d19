import type { ExpressionBuilder } from "kysely";
import { inBytesAndMs, type SizeAndAge, upsert } from "../../store/index.js";
import { type CacheDatabase, cacheDatabase, type Row } from "./database.js";

export interface Address {
  kind: string;
  key: string;
}

export interface Entry {
  json: string;
  until: number;
}

/** A pending row that its process has not renewed for this long is anyone's to take. */
export const leaseMs = 6000;
const hourMs = 3_600_000;
/** Roughly what a row and its index entries take besides the value. */
const rowBytes = 256;

type Where = ExpressionBuilder<{ cache_entries: Row }, "cache_entries">;
const at = (address: Address) => (eb: Where) => eb.and({ ...address });
const heldBy = (address: Address, claim: string) => (eb: Where) =>
  eb.and({ ...address, state: "pending", value: claim });

function row(state: Row["state"], value: string, until: number) {
  return { state, value, bytes: Buffer.byteLength(value) + rowBytes, used_at: Date.now(), expires_at: until };
}

export type DurableTier = ReturnType<typeof durableTier>;

export function durableTier(location: string, limits: SizeAndAge) {
  const { use, shrink, close } = cacheDatabase(location);
  const { maxBytes, maxAgeMs } = inBytesAndMs(limits);
  let pruneAt = 0;
  let bytesSincePrune = 0;

  async function prune(db: CacheDatabase): Promise<void> {
    pruneAt = Date.now() + hourMs;
    bytesSincePrune = 0;
    const remove = db.deleteFrom("cache_entries");
    await remove.where("expires_at", "<=", Date.now()).execute();
    await remove.where("used_at", "<", Date.now() - maxAgeMs).execute();
    const { total } = await db
      .selectFrom("cache_entries")
      .select((eb) => eb.fn.sum<number | null>("bytes").as("total"))
      .executeTakeFirstOrThrow();
    // Pruning to below the limit leaves room for what is written before the next time.
    if ((total ?? 0) <= maxBytes * 0.95) return;
    const newestFirst = db.selectFrom("cache_entries").select((eb) => [
      "used_at",
      eb.fn
        .sum<number>("bytes")
        .over((over) => over.orderBy("used_at", "desc"))
        .as("newer_bytes"),
    ]);
    const cutoff = db
      .selectFrom(newestFirst.as("entries"))
      .select((eb) => eb.fn.max("used_at").as("used_at"))
      .where("newer_bytes", ">", Math.floor(maxBytes * 0.9));
    await remove.where("used_at", "<=", cutoff).where("state", "!=", "pending").execute();
  }

  return {
    get: (address: Address) =>
      use(async (db): Promise<Entry | undefined> => {
        const now = Date.now();
        const found = await db.selectFrom("cache_entries").selectAll().where(at(address)).executeTakeFirst();
        if (found?.state !== "complete" || found.expires_at <= now) return undefined;
        if (found.used_at < now - hourMs) {
          // On a full disk the entry is still worth having.
          const touch = db.updateTable("cache_entries").set({ used_at: now }).where(at(address));
          await touch.execute().catch(() => {});
        }
        return { json: found.value, until: found.expires_at };
      }),

    put: (address: Address, { json, until }: Entry) =>
      use(async (db) => {
        const values = row("complete", json, until);
        await upsert(db, "cache_entries", address, values);
        bytesSincePrune += values.bytes;
        if (Date.now() > pruneAt || bytesSincePrune > maxBytes * 0.05) await prune(db);
      }),

    /** False when the entry is complete or someone else is computing it. */
    claim: (address: Address, claim: string) =>
      use(async (db) => {
        const values = row("pending", claim, Date.now() + leaseMs);
        const isFree = (eb: Where) =>
          eb("cache_entries.state", "=", "error").or("cache_entries.expires_at", "<=", Date.now());
        const { numInsertedOrUpdatedRows } = await db
          .insertInto("cache_entries")
          .values({ ...address, ...values })
          .onConflict((conflict) => conflict.columns(["kind", "key"]).doUpdateSet(values).where(isFree))
          .executeTakeFirstOrThrow();
        return numInsertedOrUpdatedRows === 1n;
      }),

    renew: (address: Address, claim: string) =>
      use((db) =>
        db
          .updateTable("cache_entries")
          .set({ expires_at: Date.now() + leaseMs })
          .where(heldBy(address, claim))
          .execute(),
      ),

    /** The cause stays for an hour, for whoever looks into the table. It is never served. */
    fail: (address: Address, claim: string, cause: string) =>
      use((db) =>
        db
          .updateTable("cache_entries")
          .set(row("error", cause.slice(0, 500), Date.now() + hourMs))
          .where(heldBy(address, claim))
          .execute(),
      ),

    stats: () =>
      use((db) =>
        db
          .selectFrom("cache_entries")
          .select(({ fn }) => [
            "kind as name",
            fn.countAll<number>().as("entries"),
            fn.sum<number>("bytes").as("bytes"),
          ])
          .where("state", "=", "complete")
          .groupBy("kind")
          .orderBy("kind")
          .execute(),
      ),

    async clear(kinds?: string[]) {
      const all = (db: CacheDatabase) => db.deleteFrom("cache_entries");
      await use((db) => (kinds ? all(db).where("kind", "in", kinds) : all(db)).execute());
      await shrink();
    },

    close,
  };
}
