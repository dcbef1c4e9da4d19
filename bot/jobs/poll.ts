import { messageOf } from "../../util/index.js";
import { append } from "../audit/index.js";
import { isPattern } from "../config.js";
import { type Database, openRequests } from "../database.js";
import { refused, retryAtOf } from "../forges/index.js";
import { type Repositories, type Repository, repoKey } from "../repositories.js";
import { hasStatus } from "../statuses.js";
import { eachInTurn } from "./each.js";
import { hint, hintOpen } from "./queue.js";

/** The next poll of a repository that is gone. Its row stays, since `audit --repo` looks names up there. */
const never = Number.MAX_SAFE_INTEGER;

/** Notes when a repository was first served, so that its old requests are left alone. One that was gone is back. */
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
    .onConflict((conflict) =>
      conflict.column("repo").doUpdateSet({ next_poll: 0 }).where("repositories.next_poll", "=", never),
    )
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
      const later = Math.max(retryAtOf(error) ?? 0, now + pauseSeconds * 1000);
      await update.set({ next_poll: (await isGone(repositories, repo, error)) ? never : later }).execute();
      await append(db, { repo }, [{ kind: "error", data: { message: `polling failed: ${messageOf(error)}` } }]);
      throw error;
    }
  });
}

const keysUnder = async ({ site, forge }: Repository) =>
  (await forge.repositories()).map((name) => repoKey(site.name, name));

async function discover(db: Database, repositories: Repositories, pattern: Repository) {
  for (const key of await keysUnder(pattern)) {
    const found = repositories.entryFor(key) === pattern && repositories.get(key);
    if (found) await startServing(db, found);
  }
}

/** Whether one that came through `OWNER/*` was deleted, renamed or closed to us. One that the settings name is kept. */
async function isGone(repositories: Repositories, repo: string, error: unknown): Promise<boolean> {
  const entry = repositories.entryFor(repo);
  if (!entry || !isPattern(entry.key) || !refused(error, 301, 307, 403, 404)) return false;
  const keys = await keysUnder(entry).catch(() => undefined);
  return keys !== undefined && !keys.includes(repo);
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
