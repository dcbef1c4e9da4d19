import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import type { Logger } from "pino";
import { messageOf, sha256 } from "../../util/index.js";
import { atMostEvery } from "../../util/throttle.js";
import type { RequestKey } from "../database.js";

const name = "proofmark-jobs";

/** Hands jobs to whichever worker has a free slot. The database stays the truth: this only says who tries to claim. */
export function spreadOverRedis(
  url: string,
  { concurrency, leaseMs, log }: { concurrency: number; leaseMs: number; log: Logger },
  run: (key: RequestKey) => Promise<void>,
) {
  // Offers must fail at once while Redis is away; the worker's connection must wait for it.
  const offering = new Redis(url, { enableOfflineQueue: false, commandTimeout: 2000 });
  const waiting = new Redis(url, { maxRetriesPerRequest: null });
  const queue = new Queue<RequestKey>(name, { connection: offering });
  const timing = { lockDuration: leaseMs, stalledInterval: leaseMs };
  const worker = new Worker<RequestKey>(name, ({ data }) => run(data), { connection: waiting, concurrency, ...timing });

  const warn = atMostEvery(60_000, (error: unknown) =>
    log.warn({ error: messageOf(error) }, "Redis is not answering; jobs are taken straight from the database"),
  );
  offering.on("error", warn);
  waiting.on("error", warn);
  queue.on("error", warn);
  worker.on("error", warn);

  return {
    /** False when Redis did not take them. */
    async offer(due: (RequestKey & { claims: number })[]): Promise<boolean> {
      if (offering.status !== "ready") return false;
      // Every worker offers every due job. The id makes that one entry for each turn of the job.
      const entries = due.map(({ repo, number, claims }) => ({
        name: "sync",
        data: { repo, number },
        opts: { jobId: `job-${sha256([repo, number, claims])}`, removeOnComplete: true, removeOnFail: true },
      }));
      try {
        await queue.addBulk(entries);
        return true;
      } catch (error) {
        warn(error);
        return false;
      }
    },
    async close() {
      await Promise.allSettled([worker.close(true), queue.close()]);
      for (const connection of [offering, waiting]) connection.disconnect();
    },
  };
}
