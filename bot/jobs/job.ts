import type { Logger } from "pino";
import { messageOf } from "../../util/index.js";
import { append } from "../audit/index.js";
import type { Database, RequestKey } from "../database.js";
import { refused, retryAtOf } from "../forges/index.js";
import { claim, type Ending, LeaseLost, type Rest, release, renew } from "./queue.js";

export interface Job extends RequestKey {
  hintedAt?: number;
  /** Fires when the lease is lost or the service stops. */
  signal: AbortSignal;
  /** Throws unless this job still holds its lease. Inside a transaction, it holds it until the commit. */
  confirm(transaction?: Database): Promise<void>;
  /** Set it to hear of hints that arrive while the job runs. */
  onHint?: () => Promise<void>;
}

/** Between looks for due jobs, and after a job's first failure, from where it doubles. */
export interface Pauses {
  lookMs: number;
  firstRetryMs: number;
}

export interface Workplace {
  pauses: Pauses;
  db: Database;
  log: Logger;
  leaseMs: number;
  stopping: AbortSignal;
  /** Does all that a request needs now. */
  work(job: Job): Promise<Rest>;
}

const longestBackoffMs = 15 * 60_000;
const triesWhenMissing = 10;

/** Runs the request's job, unless it is not due or another worker has it. */
export async function runJob(key: RequestKey, { db, log, leaseMs, pauses, stopping, work }: Workplace): Promise<void> {
  const lease = stopping.aborted ? undefined : await claim(db, key, leaseMs);
  if (!lease) return;
  const { repo, number, failures, hintedAt } = lease;
  const ended = new AbortController();
  const stop = () => ended.abort();
  stopping.addEventListener("abort", stop);
  if (stopping.aborted) stop();
  const confirm = async (on = db) => void (await renew(on, lease, leaseMs));
  const job: Job = { repo, number, hintedAt, signal: ended.signal, confirm };

  let heard = lease.hints;
  const beat = async () => {
    const hints = await renew(db, lease, leaseMs);
    if (hints === heard || !job.onHint) return;
    heard = hints;
    await job.onHint();
  };
  const onMissedBeat = (error: unknown) =>
    error instanceof LeaseLost ? ended.abort(error) : log.warn({ repo, number, error: messageOf(error) }, "heartbeat");
  const heart = setInterval(() => beat().catch(onMissedBeat), Math.min(1000, leaseMs / 4));

  let ending: Ending;
  try {
    ending = await work(job);
  } catch (error) {
    const interrupted = ended.signal.aborted || error instanceof LeaseLost;
    ending = interrupted ? { runAt: Date.now() } : afterFailure(error, failures, pauses);
  } finally {
    clearInterval(heart);
    stopping.removeEventListener("abort", stop);
  }
  await release(db, lease, ending);
  if (!ending.error) return;
  log.warn({ repo, number, ...ending }, "job failed");
  // The first few tell the story; a long outage must not fill the record.
  if (failures < 5) await append(db, key, [{ kind: "error", data: { message: ending.error } }]);
}

function afterFailure(cause: unknown, failures: number, { firstRetryMs }: Pauses): Ending {
  const error = messageOf(cause);
  if (refused(cause, 404) && failures >= triesWhenMissing) return { error };
  const backoff = Math.min(firstRetryMs * 2 ** failures, longestBackoffMs);
  const asked = retryAtOf(cause);
  // A hint may cut a long wait short, but never so far that a failing job spins.
  return { error, runAt: asked ?? Date.now() + backoff, notBefore: asked ?? Date.now() + Math.min(backoff, 10_000) };
}
