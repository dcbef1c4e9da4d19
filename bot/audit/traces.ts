import type { ReviewEvent } from "../../agent/review/index.js";
import { inBytesAndMs, type SizeAndAge, upsert } from "../../agent/store/index.js";
import { leadingWithin } from "../../util/index.js";
import type { Database } from "../database.js";

/** What the model was asked and shown. Unlike the audit record, traces are large and expire. */
export type Trace = (Exclude<ReviewEvent, { type: "progress" | "finding" }> & { afterMs: number })[];

export async function saveTrace(db: Database, repo: string, review: string, trace: Trace): Promise<void> {
  const events = JSON.stringify(trace);
  await db.insertInto("traces").values({ review, at: Date.now(), bytes: events.length, events }).execute();
  for (const key of new Set(trace.flatMap((step) => (step.type === "model-call" ? step.key : [])))) {
    await upsert(db, "answers", { repo, key }, { review });
  }
}

/** For each stored answer that a trace reused, the review that asked for it, while that one's trace is kept. */
export async function originsOf(db: Database, repo: string, trace: Trace): Promise<Map<string, string>> {
  const origins = new Map<string, string>();
  for (const step of trace) {
    if (step.type !== "reused") continue;
    const asked = db.selectFrom("answers").select("review").where("repo", "=", repo).where("key", "=", step.key);
    const row = await asked.executeTakeFirst();
    if (row) origins.set(step.key, row.review);
  }
  return origins;
}

export async function loadTrace(db: Database, review: string): Promise<Trace | undefined> {
  const row = await db.selectFrom("traces").select("events").where("review", "=", review).executeTakeFirst();
  return row && JSON.parse(row.events);
}

export async function pruneTraces(db: Database, limits: SizeAndAge): Promise<void> {
  const { maxBytes, maxAgeMs } = inBytesAndMs(limits);
  const newestFirst = await db.selectFrom("traces").select(["at", "bytes"]).orderBy("at", "desc").execute();
  const firstOver = newestFirst[leadingWithin(newestFirst, maxBytes, ({ bytes }) => bytes).length];
  const limit = Math.max(firstOver?.at ?? 0, Date.now() - maxAgeMs);
  await db.deleteFrom("traces").where("at", "<=", limit).execute();
  await db.deleteFrom("answers").where("review", "not in", db.selectFrom("traces").select("review")).execute();
}
