// What is up and what is down. Workers write it to the database, so that every process can show it.

import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { Logger } from "pino";
import { failedWith, type Model, withComplete } from "../agent/model/index.js";
import { upsert } from "../agent/store/index.js";
import { messageOf, unique } from "../util/index.js";
import type { Database } from "./database.js";
import { ifRefused } from "./forges/index.js";
import type { Repositories } from "./repositories.js";

export const healthEveryMs = 30_000;
const staleMs = 3 * healthEveryMs;

/** One worker's view. Each change is logged once. */
export class Health {
  private readonly worker = `${hostname()} ${randomUUID().slice(0, 4)}`;
  private readonly problems = new Map<string, string | null>();

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
  ) {}

  async check(repositories: Repositories, model: Model | undefined, stopping: AbortSignal): Promise<void> {
    const probe = async (part: string, ask: () => Promise<unknown>) => {
      const problem = await ask().then(() => null, messageOf);
      if (!stopping.aborted) await this.note(part, problem);
    };
    const signal = AbortSignal.any([stopping, AbortSignal.timeout(healthEveryMs / 2)]);
    const forges = new Map(repositories.listed.map(({ site, forge }) => [site.name, forge]));
    await Promise.all([
      this.note("worker", null),
      // An embedded model cannot be asked without loading it, so its last request speaks for it.
      model &&
        (model.ping
          ? probe("model", async () => model.ping?.(signal))
          : this.note("model", this.problems.get("model") ?? null)),
      ...[...forges].map(([name, forge]) =>
        probe(`forge ${name}`, () =>
          // A forge that is up may have no such repository, which that repository's own errors say.
          forge.ping().catch(ifRefused([404], undefined)),
        ),
      ),
    ]);
    await this.db
      .deleteFrom("health")
      .where("at", "<", Date.now() - 3_600_000)
      .execute();
  }

  /** The same model, whose requests tell of an outage at once. */
  watch(model: Model): Model {
    return withComplete(model, async (request) => {
      try {
        const reply = await model.complete(request);
        if (!reply.stored && this.problems.get("model")) await this.note("model", null);
        return reply;
      } catch (error) {
        if (failedWith(error, "unavailable")) await this.note("model", error.message);
        throw error;
      }
    });
  }

  /** For a worker that stops in good order. */
  async leave(): Promise<void> {
    await this.db.deleteFrom("health").where("worker", "=", this.worker).execute();
  }

  private async note(part: string, problem: string | null): Promise<void> {
    const before = this.problems.get(part);
    this.problems.set(part, problem);
    if (problem && !before) this.log.error({ part, error: problem }, "down");
    if (!problem && before) this.log.info({ part }, "up again");
    await upsert(this.db, "health", { worker: this.worker, part }, { problem, at: Date.now() });
  }
}

/** The workers, the model and each forge. A part is down if any living worker finds it so. */
export async function healthOf(db: Database) {
  const rows = await db.selectFrom("health").selectAll().orderBy("part", "desc").orderBy("worker").execute();
  const fresh = rows.filter(({ at }) => at > Date.now() - staleMs);
  const workers = rows.filter(({ part }) => part === "worker");
  const silent = workers.filter((row) => !fresh.includes(row)).map(({ worker }) => worker);
  const living = workers.length - silent.length;
  const detail = `${living} running${silent.length ? `; gone silent: ${silent.join(", ")}` : ""}`;
  const parts = unique(rows.map(({ part }) => part)).filter((part) => part !== "worker");
  return [
    { part: "workers", up: living > 0, detail },
    ...parts.map((part) => {
      const views = fresh.filter((row) => row.part === part);
      const problem = views.length ? views.find((row) => row.problem)?.problem : "no worker has looked lately";
      return { part, up: !problem, detail: problem ?? "" };
    }),
  ];
}
