import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { messageOf } from "../../util/index.js";
import type { RequestKey } from "../database.js";
import { runJob, type Workplace } from "./job.js";
import { dueJobs } from "./queue.js";

interface RunnerOptions extends Workplace {
  repos: string[];
  concurrency: number;
  redisUrl?: string;
}

/** Runs due jobs until `stopping` fires, and resolves once they have all let go. */
export async function runJobs(options: RunnerOptions): Promise<void> {
  const { db, log, repos, concurrency, redisUrl, stopping } = options;
  setMaxListeners(0, stopping);
  const running = new Set<Promise<void>>();
  const run = (key: RequestKey): Promise<void> => {
    const done = runJob(key, options)
      .catch((error) => log.error({ ...key, error: messageOf(error) }, "job not recorded"))
      .finally(() => running.delete(done));
    running.add(done);
    return done;
  };
  const redis = redisUrl ? (await import("./redis.js")).spreadOverRedis(redisUrl, options, run) : undefined;

  await repeat("jobs", options.pauses.lookMs, { log, stopping }, async () => {
    const due = await dueJobs(db, repos, 100);
    if (!due.length || (await redis?.offer(due))) return;
    for (const key of due.slice(0, Math.max(0, concurrency - running.size))) run(key);
  });
  await Promise.all(running);
  await redis?.close();
}

/** Does a chore again and again until `stopping` fires. A failure is logged and slows it down. */
export async function repeat(
  chore: string,
  pauseMs: number,
  { log, stopping }: { log: Logger; stopping: AbortSignal },
  step: () => Promise<void>,
): Promise<void> {
  while (!stopping.aborted) {
    let pause = pauseMs;
    await step().catch((error) => {
      log.warn({ chore, error: messageOf(error) }, "chore failed");
      pause = Math.max(pauseMs, 2000);
    });
    await sleep(pause, undefined, { signal: stopping }).catch(() => {});
  }
}
