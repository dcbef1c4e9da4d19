import { refused, type Status } from "../forges/index.js";
import type { Visit } from "./visit.js";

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
