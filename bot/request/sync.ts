import { endOfDay, messageOf } from "../../util/index.js";
import { ForgeError } from "../forges/index.js";
import type { Job, Rest } from "../jobs/index.js";
import { standingOf } from "../publish/index.js";
import type { Repository } from "../repositories.js";
import { type Case, readCase } from "./case.js";
import { converse } from "./conversing.js";
import { runGate } from "./gating.js";
import { recordPlacement } from "./ledger.js";
import { leaveCommits } from "./peers.js";
import { review } from "./reviewing.js";
import { type Shared, Visit } from "./visit.js";

/** Then the job goes to the back of the queue. */
const mostVisits = 8;
const statusRecheckMs = 300_000;

/**
 * A job is no list of events. It reads the facts, takes the one step that they call for and reads them again, so it
 * can be repeated, merged with others or killed at any point.
 */
export async function syncRequest(shared: Shared, repository: Repository, job: Job): Promise<Rest> {
  for (let visits = 0; visits < mostVisits; visits++) {
    job.signal.throwIfAborted();
    const visit = await Visit.begin(shared, repository, job);
    const rest = await attend(visit).finally(() => visit.end());
    if (rest) return rest;
  }
  return { runAt: Date.now() };
}

/** Returns nothing when the facts have changed. */
async function attend(visit: Visit): Promise<Rest | undefined> {
  const { shared, repository, pull, record } = visit;
  const posts = repository.settings.mode !== "shadow";
  if (pull.state !== "open") return posts ? leaveCommits(visit).then(() => ({})) : {};
  const now = await readCase(shared, repository, pull, record);
  if (record.attempt && !record.attempt.basis.settings) {
    // From here on, a change in what an upgraded record did not say is noticed.
    record.attempt.basis = { ...now.basis, ...record.attempt.basis };
    await visit.save();
  }

  // An outcome that no longer holds is taken down before anything slow begins.
  if (posts && (now.reviewIsDue || now.facts.progress.kind === "stopped")) await showInterim(visit, now);
  if (await converse(visit, now)) return undefined;
  // A review takes long enough for anything to change, so the forge is read again before a word of it is posted.
  if (now.reviewIsDue) return void (await review(visit, now));
  return posts ? deliver(visit, now) : { runAt: now.retryAt };
}

/** Only a rate limit puts the review off. Whatever else the forge refuses now is tried again afterwards. */
async function showInterim(visit: Visit, now: Case): Promise<void> {
  try {
    const { facts, statusError } = await visit.reconcile(now.facts);
    now.facts = facts;
    if (statusError) throw statusError;
    await leaveCommits(visit);
  } catch (error) {
    if (!(error instanceof ForgeError) || error.retryAt) throw error;
    visit.shared.log.warn(
      { repo: visit.job.repo, number: visit.job.number, error: messageOf(error) },
      "not posted yet",
    );
  }
}

async function deliver(visit: Visit, now: Case): Promise<Rest | undefined> {
  const { merge } = now;
  const { facts, placement, statusError, statusWaits } = await visit.reconcile(now.facts);
  await recordPlacement(visit, facts, placement);
  await leaveCommits(visit);

  // The forge's own rules may want our status before they allow a merge, and the summary gives the gate's reasons.
  const gate = merge ? await runGate(visit, merge, now, { placement, statusError }) : undefined;
  if (gate?.decision.action === "review-again") return undefined;
  if (gate?.isNew) await visit.reconcile({ ...facts, gate: gate.decision });
  if (statusError) throw statusError;

  const lapses = now.dismissals.flatMap(({ until }) => (until && now.covered.length ? endOfDay(until) : []));
  const times = [now.retryAt, gate?.recheckAt, statusWaits && Date.now() + statusRecheckMs, ...lapses];
  const standing = standingOf(facts);
  const waitsFor = [
    ["pending", "error"].includes(standing.state) && !visit.pull.draft && standing.description,
    statusWaits && "The forge has no pipeline for the status yet.",
    gate?.decision.reasons.length && `Merge gate: ${gate.decision.reasons.join("; ")}.`,
  ];
  const due = times.filter((time) => typeof time === "number");
  return {
    runAt: due.length ? Math.min(...due) : undefined,
    waitsFor: waitsFor.filter(Boolean).join(" ") || undefined,
  };
}
