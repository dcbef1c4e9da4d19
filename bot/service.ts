import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Logger } from "pino";
import { checkRedisUrl } from "../agent/store/index.js";
import { InputError, messageOf, sha256 } from "../util/index.js";
import { listen } from "../util/listen.js";
import { pruneTraces } from "./audit/index.js";
import { pruneClones } from "./clones.js";
import type { Reveal } from "./config.js";
import { dashboardRoutes, metricsRoutes } from "./dashboard/index.js";
import { type Database, openRecords, recordsLocation } from "./database.js";
import { Health, healthEveryMs } from "./health.js";
import { intakeRoutes } from "./intake.js";
import { checkQueued, type Pauses, pollSite, repeat, runJobs, startServing } from "./jobs/index.js";
import { pruneReports } from "./reports.js";
import { Repositories, type Repository } from "./repositories.js";
import { reviewSettingsHash, type Shared, showStatusOfQueued, syncRequest } from "./request/index.js";
import type { Role } from "./roles.js";
import type { Workspace } from "./workspace.js";

interface ServiceOptions extends Pick<Shared, "config" | "session" | "log" | "answerQuestion" | "applyFixes"> {
  role: Role;
  reveal: Reveal;
  /** Reads a file that the config names. */
  readFile(path: string): string;
  workspace?: Workspace;
  pauses?: Pauses;
}

export async function startService(options: ServiceOptions) {
  const { config, role, reveal, session, log } = options;
  const repositories = new Repositories(config, reveal, options.readFile);
  const [databaseUrl, redisUrl, adminKey, alertUrl] = [
    config.databaseUrl,
    config.redisUrl,
    config.adminKey,
    config.alerts.webhookUrl,
  ].map((secret) => secret && reveal(secret));
  checkRedisUrl("redisUrl", redisUrl);
  if (alertUrl && !URL.canParse(alertUrl)) throw new InputError("alerts.webhookUrl is not a URL");
  const db = await openRecords(recordsLocation(session.home, databaseUrl));
  for (const repository of repositories.listed) await startServing(db, repository);
  await db.updateTable("repositories").set({ next_poll: 0 }).execute();

  const app = baseRoutes(db, log).route("/", metricsRoutes(db, adminKey));
  if (role !== "worker") app.route("/", intakeRoutes(db, repositories)).route("/", dashboardRoutes(db, adminKey));
  const { url, close } = await listen(app.fetch, config.host, config.port).catch(async (error) => {
    await db.destroy();
    throw error;
  });
  log.info({ url, role, repositories: repositories.listed.map(({ key }) => key) }, "listening");

  const stop = new AbortController();
  const shared = { ...options, db, alertUrl };
  const working = role === "web" ? undefined : work(shared, repositories, stop.signal, redisUrl);
  return {
    url,
    /** Running jobs go back to the queue. */
    async close() {
      stop.abort();
      await working;
      close();
      await db.destroy();
    },
  };
}

function baseRoutes(db: Database, log: Logger): Hono {
  return new Hono()
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.getResponse();
      log.error({ path: c.req.path, error: messageOf(error) }, "request failed");
      return c.text("That failed. The service's log says why.\n", 503);
    })
    .get("/healthz", async (c) => {
      await db.selectFrom("jobs").select("repo").limit(1).execute();
      return c.text("ok\n");
    });
}

async function work(
  options: Shared & ServiceOptions,
  repositories: Repositories,
  stopping: AbortSignal,
  redisUrl?: string,
): Promise<void> {
  const { config, db, log, session } = options;
  const { concurrency, leaseSeconds } = config.jobs;
  const health = new Health(db, log);
  const shared = { ...options, session: { ...session, model: session.model && health.watch(session.model) } };
  const repos = repositories.listed.map(({ key }) => key);
  const chore = (name: string, pauseMs: number, step: () => Promise<void>) =>
    repeat(name, pauseMs, { log, stopping }, step);
  const settingsHash = (one: Repository) => sha256([one.settings, reviewSettingsHash(shared, one)]);

  await Promise.all([
    runJobs({
      db,
      log,
      stopping,
      concurrency,
      redisUrl,
      repos,
      pauses: options.pauses ?? { lookMs: 250, firstRetryMs: 1000 },
      leaseMs: leaseSeconds * 1000,
      // Redis may hand over a job that a worker with a newer list of repositories offered.
      work: async (job) => {
        const repository = repositories.get(job.repo);
        return repository ? syncRequest(shared, repository, job) : { runAt: Date.now() + leaseSeconds * 1000 };
      },
    }),
    chore("queued statuses", 500, () =>
      checkQueued(db, repos, stopping, async (key) => {
        const repository = repositories.get(key.repo);
        if (repository) await showStatusOfQueued(shared, repository, key);
      }),
    ),
    ...repositories.sites.map(({ name, pollSeconds }) =>
      chore(`poll ${name}`, Math.min(pollSeconds * 250 || 5000, 5000), () =>
        pollSite(db, repositories, name, settingsHash, stopping),
      ),
    ),
    chore("health", healthEveryMs, () => health.check(repositories, session.model, stopping)),
    chore("tidy", 600_000, async () => {
      await options.workspace?.removeAbandoned();
      await pruneClones(session.home, config.clones);
      await pruneTraces(db, config.traces);
      await pruneReports(db);
    }),
  ]);
  await health.leave().catch(() => {});
}
