import type { Job } from "../jobs/index.js";
import { readPage } from "../publish/index.js";
import type { Repository } from "../repositories.js";
import { converse } from "./conversing.js";
import { deliverComments, deliverSummary } from "./delivering.js";
import { runGate } from "./gating.js";
import { reviewIfDue } from "./reviewing.js";
import { deliverStatus, endPendingStatus, showStatus } from "./status.js";
import { type Shared, Visit } from "./visit.js";

const lookAgain = Symbol("look again");
/** Then the job goes to the back of the queue. */
const mostVisits = 4;

/**
 * A job is no list of events. It compares what the forge shows with what is stored and does what is missing, so it
 * can be repeated, merged with others or killed at any point. Returns when to look again, if at all.
 */
export async function syncRequest(shared: Shared, repository: Repository, job: Job): Promise<number | undefined> {
  for (let visits = 0; visits < mostVisits; visits++) {
    job.signal.throwIfAborted();
    const visit = await Visit.begin(shared, repository, job);
    const next = await attend(visit).finally(() => visit.end());
    if (next !== lookAgain) return next;
    job.hintedAt = undefined;
  }
  return Date.now();
}

async function attend(visit: Visit): Promise<number | undefined | typeof lookAgain> {
  const { pull, state, forge } = visit;
  const { mode, merge } = visit.repository.settings;
  if (pull.state !== "open") return close(visit);
  state.closed = false;
  if (pull.draft) return rest(visit, "Drafts are not reviewed.");

  const before = mode === "shadow" ? undefined : await readPage(forge, pull);
  const interrupted = before && (await converse(visit, before));
  if (state.paused) return interrupted ? lookAgain : rest(visit, "Reviews are paused.");
  // A review takes long enough for anything to change, so the forge is read again before a word is posted.
  if ((await reviewIfDue(visit)) || interrupted) return lookAgain;
  const retryAt = state.attempt?.retryAt;
  if (!before) return retryAt;

  const page =
    state.reviewed && !state.attempt?.failure ? await deliverComments(visit, state.reviewed, before) : before;
  if (!merge) {
    await deliverSummary(visit, page);
    await deliverStatus(visit);
    return retryAt;
  }
  // The forge's own rules may want our status before they allow a merge.
  await deliverStatus(visit);
  const recheckAt = await runGate(visit, merge);
  await deliverSummary(visit, page);
  return Math.min(recheckAt, retryAt ?? recheckAt);
}

async function rest(visit: Visit, why: string): Promise<undefined> {
  const { reviewed } = visit.state;
  // A pass for one target says nothing about another.
  if (reviewed && reviewed.target !== visit.pull.target) await showStatus(visit, { state: "error", description: why });
  else await endPendingStatus(visit, why);
}

/** Only the audit record keeps a closed request's review. */
async function close(visit: Visit): Promise<undefined> {
  const { pull, state } = visit;
  if (state.closed || !state.waiting) return;
  await endPendingStatus(visit, "The request was closed before its review ended.");
  Object.assign(state, {
    closed: true,
    attempt: undefined,
    reviewed: undefined,
    delivered: undefined,
    gate: undefined,
  });
  await visit.save([{ kind: "closed", data: { merged: pull.state === "merged", head: pull.head } }]);
}
