import { refused, type Status } from "../forges/index.js";
import { statusOf } from "../publish/index.js";
import type { RequestState, Visit } from "./visit.js";

/** Brings the commit status in line with the last attempt. */
export async function deliverStatus(visit: Visit): Promise<void> {
  const own = outcomeOf(visit.state, visit);
  await showStatus(visit, (own.state === "success" && (await failureElsewhere(visit))) || own);
}

function outcomeOf({ attempt, reviewed }: RequestState, { shared, repository }: Visit): Status {
  if (attempt?.failure || !reviewed) {
    return { state: "error", description: "The review failed. See the summary comment." };
  }
  const { publicUrl, adminKey } = shared.config;
  const status = statusOf(reviewed.review, repository.settings.mode === "enforcing" ? reviewed.failOn : undefined);
  return { ...status, url: publicUrl && adminKey && `${publicUrl}/reviews/${reviewed.id}` };
}

/** A status belongs to a commit, so a pass here would also pass another request for that commit, into another target. */
async function failureElsewhere(visit: Visit): Promise<Status | undefined> {
  const { shared, forge, job, pull } = visit;
  const others = await shared.db
    .selectFrom("requests")
    .select(["number", "state"])
    .where("repo", "=", job.repo)
    .where("head", "=", pull.head)
    .where("number", "<>", job.number)
    .execute();
  for (const { number, state } of others) {
    const theirs: RequestState = JSON.parse(state);
    const status = outcomeOf(theirs, visit);
    const judged = theirs.attempt?.failure || theirs.reviewed?.review.provenance.head === pull.head;
    if (!judged || status.state === "success") continue;
    const now = await forge.pull(number).catch((error) => {
      if (!refused(error, 404)) throw error;
    });
    if (now?.state === "open" && now.head === pull.head) {
      return { ...status, description: `Request ${number} has the same commit. ${status.description}` };
    }
  }
}

/** Sets the head commit's status, if it is not that already. */
export async function showStatus(visit: Visit, status: Status): Promise<void> {
  const { pull, state, repository } = visit;
  if (repository.settings.mode === "shadow") return;
  if (state.status?.commit !== pull.head) await endPendingStatus(visit, "A newer commit replaced this one.");
  const { status: shown } = state;
  const same = shown?.state === status.state && shown.description === status.description && shown.url === status.url;
  if (same && shown.sent && shown.commit === pull.head) return;
  await send(visit, pull.head, status).catch((error) => {
    // A token that cannot write yet must not keep the review from being made and stored.
    if (!(status.state === "pending" && refused(error, 403))) throw error;
  });
}

/** A review that will not be finished must not leave its status spinning. */
export async function endPendingStatus(visit: Visit, description: string): Promise<void> {
  const { status } = visit.state;
  if (!status || (status.sent && status.state !== "pending")) return;
  await send(visit, status.commit, { state: "error", description }).catch((error) => {
    // After a force-push, the forge may no longer know the commit.
    if (!refused(error, 400, 403, 404, 422)) throw error;
  });
}

/** The intent is stored first: a write that seems to fail may still have happened. */
async function send(visit: Visit, commit: string, status: Status): Promise<void> {
  const record = { ...status, commit, sent: false };
  visit.state.status = record;
  await visit.save();
  await visit.forge.setStatus(commit, status);
  record.sent = true;
  await visit.save();
}
