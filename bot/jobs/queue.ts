import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { isPattern, prefixOf } from "../config.js";
import { type Database, isRequest, openRequests, type RequestKey } from "../database.js";
import { retryAtOf } from "../forges/index.js";
import { eachInTurn } from "./each.js";

/** The right to work on one request, until it runs out or is given back. */
interface Lease extends RequestKey {
  token: string;
  hints: number;
  /** How many attempts in a row have failed before this one. */
  failures: number;
  /** When the oldest hint that it serves arrived. */
  hintedAt?: number;
}

export class LeaseLost extends Error {
  override name = "LeaseLost";
  override message = "another worker has taken over this job";
}

const fresh = { hints: 1, claims: 0, failures: 0, not_before: 0, lease_until: 0 };

const hinted = (now: number) => ({
  hints: sql<number>`jobs.hints + 1`,
  run_at: sql<number>`case when jobs.run_at < ${now} then jobs.run_at else ${now} end`,
  hinted_at: sql<number>`coalesce(jobs.hinted_at, ${now})`,
});

/** Stores that a request needs a look. Hints pile onto one job. Of those from polling, a repeat is dropped. */
export async function hint(db: Database, key: RequestKey, polled?: string): Promise<void> {
  const now = Date.now();
  await db
    .insertInto("jobs")
    .values({ repo: key.repo, number: key.number, ...fresh, run_at: now, hinted_at: now, polled })
    .onConflict((conflict) => {
      const update = conflict.columns(["repo", "number"]).doUpdateSet({ ...hinted(now), polled });
      return polled ? update.where(sql`coalesce(jobs.polled, '')`, "<>", polled) : update;
    })
    .execute();
}

/** Hints every open request of the repository, or only those at a commit. */
export async function hintOpen(db: Database, repo: string, commit?: string): Promise<void> {
  const open = openRequests(db).select(["repo", "number"]).where("repo", "=", repo).orderBy("number");
  for (const key of await (commit ? open.where("head", "=", commit) : open).execute()) await hint(db, key);
}

/** Whether a job will run without another hint. Two that hinted each other regardless would do so forever. */
export async function hasWork(db: Database, key: RequestKey): Promise<boolean> {
  const job = db.selectFrom("jobs").select("number").where(isRequest(key));
  return !!(await job.where("run_at", "is not", null).executeTakeFirst());
}

/** Brings forward every job of the repository that is waiting for something. */
export async function hintWaiting(db: Database, repo: string): Promise<void> {
  await db
    .updateTable("jobs")
    .set(hinted(Date.now()))
    .where("repo", "=", repo)
    .where("run_at", "is not", null)
    .execute();
}

const isDue = (now: number) => sql<boolean>`run_at <= ${now} and not_before <= ${now} and lease_until <= ${now}`;

/** `repos` are keys or patterns. */
const isAmong = (repos: string[]) =>
  sql<boolean>`(${sql.join(
    [
      sql`1 = 0`,
      ...repos.map((key) =>
        isPattern(key) ? sql`substr(repo, 1, ${sql.lit(prefixOf(key).length)}) = ${prefixOf(key)}` : sql`repo = ${key}`,
      ),
    ],
    sql` or `,
  )})`;

/** Oldest first. A job whose worker died is due again once its lease has run out. */
export const dueJobs = (db: Database, repos: string[], limit: number) =>
  db
    .selectFrom("jobs")
    .select(["repo", "number", "claims"])
    .where(isDue(Date.now()))
    .where(isAmong(repos))
    .orderBy("run_at")
    .limit(limit)
    .execute();

/** Calls `check` for each job that has waited a second for a worker, until it has succeeded once for each new hint. */
export async function checkQueued(
  db: Database,
  repos: string[],
  stopping: AbortSignal,
  check: (key: RequestKey) => Promise<void>,
): Promise<void> {
  const unseen = sql<boolean>`checked < hints and ${isDue(Date.now() - 1000)}`;
  const waiting = db.selectFrom("jobs").select(["repo", "number", "hints"]).where(unseen).orderBy("run_at");
  await eachInTurn(await waiting.where(isAmong(repos)).execute(), stopping, async ({ hints, ...key }) => {
    // A worker may have taken it during the checks before this one.
    if (!(await waiting.where(isRequest(key)).executeTakeFirst())) return;
    const job = db.updateTable("jobs").where(isRequest(key));
    try {
      await check(key);
      // Stored afterwards: two workers may then both check, which is harmless, but a crash loses no check.
      await job.set({ checked: hints }).execute();
    } catch (error) {
      const not_before = retryAtOf(error);
      if (not_before) await job.set({ not_before }).execute();
      throw error;
    }
  });
}

/** Of any number of workers that try at once, one gets the lease. */
export async function claim(db: Database, key: RequestKey, leaseMs: number): Promise<Lease | undefined> {
  const token = randomUUID();
  const row = await db
    .updateTable("jobs")
    .set({ lease: token, lease_until: Date.now() + leaseMs, claims: sql`claims + 1` })
    .where(isRequest(key))
    .where(isDue(Date.now()))
    .returning(["hints", "failures", "hinted_at"])
    .executeTakeFirst();
  return row && { ...key, token, hints: row.hints, failures: row.failures, hintedAt: row.hinted_at ?? undefined };
}

const leased = (db: Database, { token, ...key }: Lease) =>
  db.updateTable("jobs").where(isRequest(key)).where("lease", "=", token);

/** Extends the lease, or throws if it is lost. Returns the count of hints. */
export async function renew(db: Database, lease: Lease, leaseMs: number): Promise<number> {
  const row = await leased(db, lease)
    .set({ lease_until: Date.now() + leaseMs })
    .returning("hints")
    .executeTakeFirst();
  if (!row) throw new LeaseLost();
  return row.hints;
}

/** How a job leaves its request. */
export interface Rest {
  /** When to run again, if no hint comes first. */
  runAt?: number;
  /** What keeps the request from its outcome, in plain text. */
  waitsFor?: string;
}

export interface Ending extends Rest {
  notBefore?: number;
  error?: string;
}

/** A hint that came during the job leaves it due. */
export async function release(
  db: Database,
  lease: Lease,
  { runAt, waitsFor, notBefore = 0, error }: Ending,
): Promise<void> {
  const now = Date.now();
  const unlessHinted = (value: number | null) =>
    sql<number>`case when hints = ${lease.hints} then cast(${value} as bigint) else ${now} end`;
  await leased(db, lease)
    .set({
      lease: null,
      lease_until: 0,
      not_before: notBefore,
      error: error ?? null,
      waits_for: waitsFor ?? null,
      failures: error ? lease.failures + 1 : 0,
      run_at: unlessHinted(runAt ?? null),
      ...(!error && { hinted_at: unlessHinted(null) }),
    })
    .execute();
}

export const jobStates = ["running", "queued", "retrying", "scheduled", "waiting"] as const;

/** Every request that has a job to come, or that waits for something outside. */
export async function waitingJobs(db: Database) {
  const now = Date.now();
  const rows = await db
    .selectFrom("jobs")
    .selectAll()
    .where((where) => where("run_at", "is not", null).or("waits_for", "is not", null))
    .orderBy("repo")
    .orderBy("number")
    .execute();
  return rows.map(({ repo, number, run_at, not_before, lease_until, error, waits_for }) => {
    const runAt = run_at === null ? undefined : Math.max(run_at, not_before);
    const later = runAt === undefined ? "waiting" : runAt <= now ? "queued" : error ? "retrying" : "scheduled";
    const state: (typeof jobStates)[number] = lease_until > now ? "running" : later;
    const why =
      { running: "A worker has it.", queued: "No worker is free yet." }[state as string] ?? error ?? waits_for ?? "";
    return { repo, number, runAt, state, why };
  });
}
