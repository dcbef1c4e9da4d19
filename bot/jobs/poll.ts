import { messageOf } from "../../util/index.js";
import { append } from "../audit/index.js";
import { isPattern } from "../config.js";
import { type Database, openRequests } from "../database.js";
import { retryAtOf } from "../forges/index.js";
import { type Repositories, type Repository, repoKey } from "../repositories.js";
import { hasStatus } from "../statuses.js";
import { eachInTurn } from "./each.js";
import { hint, hintOpen } from "./queue.js";

/** Notes when a repository was first served, so that its backlog of old requests is left alone. */
export async function startServing(db: Database, { key: repo, listedAs }: Repository): Promise<void> {
  const entry = await db
    .selectFrom("repositories")
    .select("served_since")
    .where("repo", "=", listedAs)
    .executeTakeFirst();
  // Forges give times in whole seconds.
  const served_since = entry?.served_since ?? Math.floor(Date.now() / 1000) * 1000;
  const row = { repo, served_since, next_poll: 0 };
  await db
    .insertInto("repositories")
    .values(row)
    .onConflict((conflict) => conflict.column("repo").doNothing())
    .execute();
}

/**
 * Gives each repository of a forge its turn: to be polled, or to be looked over once because its settings are new.
 * `OWNER/*` takes its turn to find repositories.
 */
export async function pollSite(
  db: Database,
  repositories: Repositories,
  siteName: string,
  settingsHash: (repository: Repository) => string,
  stopping: AbortSignal,
): Promise<void> {
  const due = await db.selectFrom("repositories").selectAll().where("next_poll", "<=", Date.now()).execute();
  await eachInTurn(due, stopping, async (row) => {
    const repository = repositories.listed.find(({ key }) => key === row.repo) ?? repositories.get(row.repo);
    if (repository?.site.name !== siteName) return;
    const { key: repo, site } = repository;
    const settings = settingsHash(repository);
    if (!site.pollSeconds && row.settings === settings) return;

    const now = Date.now();
    const update = db.updateTable("repositories").where("repo", "=", repo);
    // Of several workers, one gets the turn.
    const turn = update.set({ next_poll: now + site.pollSeconds * 1000 }).where("next_poll", "<=", now);
    if (!(await turn.returning("repo").executeTakeFirst())) return;
    try {
      if (isPattern(repo)) await discover(db, repositories, repository);
      else {
        if (row.settings !== settings) await catchUp(db, repository);
        if (site.pollSeconds) await poll(db, repository, row.served_since);
      }
      if (row.settings !== settings) await update.set({ settings }).execute();
    } catch (error) {
      const pauseSeconds = Math.max(site.pollSeconds, Math.min((site.pollSeconds || 12) * 5, 900));
      await update.set({ next_poll: Math.max(retryAtOf(error) ?? 0, now + pauseSeconds * 1000) }).execute();
      await append(db, { repo }, [{ kind: "error", data: { message: `polling failed: ${messageOf(error)}` } }]);
      throw error;
    }
  });
}

async function discover(db: Database, repositories: Repositories, { key: pattern, site, forge }: Repository) {
  for (const name of await forge.repositories()) {
    const key = repoKey(site.name, name);
    const found = repositories.entryFor(key)?.key === pattern && repositories.get(key);
    if (found) await startServing(db, found);
  }
}

/** Settings are among every request's facts. Where the status is required, a request that we never saw needs it too. */
async function catchUp(db: Database, { key: repo, forge, settings, site }: Repository): Promise<void> {
  await hintOpen(db, repo);
  if (settings.mode !== "enforcing" || !site.webhookSecret) return;
  for (const { number } of await forge.listOpen()) await hint(db, { repo, number });
}

async function poll(db: Database, { key: repo, forge, site }: Repository, servedSince: number): Promise<void> {
  const [login, open] = [await forge.login(), await forge.listOpen()];
  // A forge takes a reviewer off the list once it has reviewed, so requests that we know are followed too.
  const jobs = await db.selectFrom("jobs").select(["number", "polled"]).where("repo", "=", repo).execute();
  const known = new Map(jobs.map(({ number, polled }) => [number, polled]));
  for (const { number, head, target, updatedAt, reviewers } of open) {
    const version = `${head} ${target} ${updatedAt}`;
    const missedWebhook = site.webhookSecret && updatedAt >= servedSince;
    const wanted = known.has(number) || reviewers.includes(login) || missedWebhook;
    // One that shows another request's status is ours too, asked or not.
    const ours = wanted || (await hasStatus(db, repo, head));
    if (ours && known.get(number) !== version) await hint(db, { repo, number }, version);
  }
  // Those that we hold as open and that the forge no longer lists have been closed.
  const held = openRequests(db).select("number").where("repo", "=", repo);
  for (const { number } of await held.execute()) {
    if (!open.some((listed) => listed.number === number)) await hint(db, { repo, number }, "closed");
  }
}
