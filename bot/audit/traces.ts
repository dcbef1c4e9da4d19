import type { ReviewEvent } from "../../agent/review/index.js";
import type { SizeAndAge } from "../../agent/store/index.js";
import type { Database } from "../database.js";

/** What the model was asked and shown. Unlike the audit record, traces are large and expire. */
export type Trace = (Extract<ReviewEvent, { type: "phase" | "tool-call" | "model-call" }> & { afterMs: number })[];

export async function saveTrace(db: Database, review: string, trace: Trace): Promise<void> {
  const events = JSON.stringify(trace);
  await db.insertInto("traces").values({ review, at: Date.now(), bytes: events.length, events }).execute();
}

export async function loadTrace(db: Database, review: string): Promise<Trace | undefined> {
  const row = await db.selectFrom("traces").select("events").where("review", "=", review).executeTakeFirst();
  return row && JSON.parse(row.events);
}

export async function pruneTraces(db: Database, { maxMegabytes, maxDays }: SizeAndAge): Promise<void> {
  let room = maxMegabytes * 2 ** 20;
  const newestFirst = await db.selectFrom("traces").select(["at", "bytes"]).orderBy("at", "desc").execute();
  const firstOver = newestFirst.find(({ bytes }) => {
    room -= bytes;
    return room < 0;
  });
  const limit = Math.max(firstOver?.at ?? 0, Date.now() - maxDays * 86_400_000);
  await db.deleteFrom("traces").where("at", "<=", limit).execute();
}
