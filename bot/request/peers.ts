// Several requests can be at one commit, and its statuses speak for them all.
import type { RequestKey } from "../database.js";
import { ifRefused } from "../forges/index.js";
import { hasWork, hint } from "../jobs/index.js";
import { standingOf } from "../publish/index.js";
import { type Peers, reconcileStatuses, statusRefusals } from "../reconcile.js";
import type { Repository } from "../repositories.js";
import { commitsCounting, hasStatus, setCounted } from "../statuses.js";
import { readCase } from "./case.js";
import { loadRecord } from "./record.js";
import type { Shared, Visit } from "./visit.js";

export function peersIn(shared: Shared, repository: Repository): Peers {
  const { db } = shared;
  const { key: repo, forge, settings } = repository;
  return {
    forge,
    enforcing: settings.mode === "enforcing",
    async standingOf({ number, head }) {
      const key = { repo, number };
      await setCounted(db, key, head, true);
      const { record } = await loadRecord(db, key);
      const { facts, reviewIsDue } = await readCase(shared, repository, await forge.pull(number), record);
      // The commit cannot pass without it, so it is reviewed even if no one asked.
      if (reviewIsDue && !(await hasWork(db, key))) await hint(db, key);
      return standingOf(facts);
    },
  };
}

/** Gives the statuses of each commit that the request has left, by a push or by closing, to the requests still at it. */
export async function leaveCommits({ shared, repository, job, pull }: Visit): Promise<void> {
  for (const commit of await commitsCounting(shared.db, job)) {
    if (pull.state === "open" && pull.head === commit) continue;
    // After a force-push, the forge may no longer know the commit.
    const ifUnknown = ifRefused(statusRefusals, false);
    await reconcileStatuses(peersIn(shared, repository), { commit, number: job.number }).catch(ifUnknown);
    await setCounted(shared.db, job, commit, false);
  }
}

/** A request that waits behind long reviews must not show a pass that it has not earned. Its record is left alone. */
export async function showStatusOfQueued(shared: Shared, repository: Repository, key: RequestKey): Promise<void> {
  if (repository.settings.mode === "shadow") return;
  const pull = await repository.forge.pull(key.number);
  if (pull.state !== "open" || !(await hasStatus(shared.db, key.repo, pull.head))) return;
  const peers = peersIn(shared, repository);
  // A pass is for the request's own job to give, after its comments.
  if ((await peers.standingOf(pull))?.state === "success") return;
  await reconcileStatuses(peers, { commit: pull.head, number: key.number });
}
