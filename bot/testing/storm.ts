import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { startModelServer } from "../../testing/model-server.js";
import { reviewerReply } from "../../testing/reviewer.js";
import { startPostgres, startRedis } from "../../testing/services.js";
import { listEvents } from "../audit/index.js";
import { openRecords, recordsLocation } from "../database.js";
import { ownNotes, signedWebhook, unfinishedJobs } from "./bot.js";
import { startFakeForge } from "./fake-forge.js";
import { spawnServe } from "./serve.js";
import { claims, faulty } from "./shop.js";

/**
 * Sends five webhooks for each request to the built service, and kills a worker with SIGKILL when a third of the
 * requests have their comment: just as the forge stores one, before the worker hears so.
 * `embedded` is one process on SQLite, started again; `spread` is a web process and two workers on Redis and PostgreSQL.
 */
export async function storm(setUp: "embedded" | "spread", requests: number) {
  const home = mkdtempSync(join(tmpdir(), "proofmark-storm-"));
  const cleanUps: (() => unknown)[] = [() => rmSync(home, { recursive: true, force: true })];
  const keep = <T extends { stop(): unknown }>(part: T) => {
    cleanUps.unshift(() => part.stop());
    return part;
  };
  try {
    const forge = keep(await startFakeForge("github"));
    const model = await startModelServer((request) => reviewerReply(request, [claims.discount]));
    cleanUps.unshift(model.close);
    const numbers: number[] = [];
    while (numbers.length < requests)
      numbers.push(await forge.open({ "price.js": `${faulty["price.js"]}// ${numbers.length}\n` }));

    const spread = setUp === "spread";
    const services = spread ? { DB: keep(await startPostgres()).url, REDIS: keep(await startRedis()).url } : undefined;
    const work = { type: "github", url: forge.world.url, token: { env: "TOKEN" }, webhookSecret: { env: "HOOK" } };
    const config = {
      ...(spread && { databaseUrl: { env: "DB" }, redisUrl: { env: "REDIS" } }),
      jobs: { leaseSeconds: 10 },
      // Without polling, a lost job stays lost.
      forges: { work: { ...work, pollSeconds: 0, repositories: { "team/app": {} } } },
    };
    const env = { ...services, TOKEN: forge.address.token, HOOK: "hook-secret" };
    const start = async (role: string, folder = role) =>
      keep(await spawnServe(join(home, folder), config, ["--role", role, "--model-url", model.url], env));
    const processes = await Promise.all(
      spread ? [start("worker"), start("worker", "second"), start("web")] : [start("all")],
    );
    const [victim, front] = [processes[0]!, processes.at(-1)!];
    const db = await openRecords(recordsLocation(join(home, "all"), services?.DB));
    cleanUps.unshift(() => db.destroy());

    const started = performance.now();
    const answerMs: number[] = [];
    let killed: Promise<unknown> | undefined;
    let reviewsPosted = 0;
    forge.world.fault = (call) => {
      const isDue = /^POST.*reviews$/.test(call) && ++reviewsPosted >= requests / 3;
      // Webhooks that a dead process never answered are the sender's loss, so the lone process gets them all first.
      if (isDue && (spread || answerMs.length === 5 * requests)) killed ??= victim.stop("SIGKILL");
      return undefined;
    };
    const webhooks = [1, 2, 3, 4, 5].flatMap(() =>
      numbers.map((number) => signedWebhook({ pull_request: { number } })),
    );
    const workerData = { url: `${front.url}/webhooks/work`, webhooks, senders: 4 };
    const sender = new Worker(new URL("./webhook-sender.mjs", import.meta.url), { workerData, execArgv: [] });
    await once(
      sender.on("message", (ms) => answerMs.push(ms)),
      "exit",
    );

    const deadline = Date.now() + 100_000 + requests * 10_000;
    const unfinished = async () => Date.now() < deadline && (await unfinishedJobs(db)).length;
    while (!killed && (await unfinished())) await sleep(100);
    await killed;
    const leftAtKill = await unfinished();
    if (!spread) await start("all");
    while (await unfinished()) await sleep(200);

    const tally = (kind: string) => numbers.map((number) => ownNotes(forge, number, kind).length);
    const notes = [...tally("finding"), ...tally("summary")];
    const statuses = await Promise.all(numbers.map((number) => forge.statusOf(forge.at(number).head)));
    const recorded = async (kind: "finding" | "posted") =>
      new Set((await listEvents(db, { kinds: [kind] })).map(({ number }) => number)).size;
    return {
      killedMidway: Boolean(killed && leftAtKill),
      lost: notes.filter((count) => !count).length + statuses.filter((state) => state !== "success").length,
      duplicates: notes.filter((count) => count > 1).length,
      unrecorded: 2 * requests - (await recorded("finding")) - (await recorded("posted")),
      answerMs,
      seconds: (performance.now() - started) / 1000,
    };
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
