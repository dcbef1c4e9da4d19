// The one place that writes comments and statuses, for the service and for a one-shot run. It reads what the forge
// shows and writes what differs from the facts, so it can be repeated, or killed at any point.
import { isDeepStrictEqual } from "node:util";
import type { Facts } from "./facts.js";
import {
  type Forge,
  type InlineComment,
  ifRefused,
  type PullRequest,
  refused,
  retryAtOf,
  type StatusPlace,
} from "./forges/index.js";
import type { Standing } from "./marker.js";
import { readPage } from "./page.js";
import {
  answerCopies,
  appliesTo,
  dueStatus,
  newThreads,
  type Placement,
  replyPosts,
  type Subject,
  settleThreads,
  standingOf,
  statusChanges,
  summaryBody,
} from "./publish/index.js";

/** A forge, and what is known of the other requests on it. */
export interface Peers {
  forge: Forge;
  enforcing: boolean;
  /** Undefined where nothing is known. */
  standingOf(request: Subject): Promise<Standing | undefined>;
}

export interface Reconciled {
  /** With the page as it is afterwards. */
  facts: Facts;
  placement: Placement;
  /** What the forge threw when it refused a status. The comments are in place all the same. */
  statusError?: unknown;
  /** The forge has no place for a status yet. */
  statusWaits?: boolean;
}

export async function reconcile(peers: Peers, given: Facts): Promise<Reconciled> {
  const { pull } = given;
  const show = (own: Standing) => reconcileStatuses(peers, { commit: pull.head, number: pull.number }, own);
  const { facts, placement } = await reconcilePage(peers.forge, given).catch(async (error) => {
    // An earlier pass must not outlive its facts because a comment failed. A new one waits for its comments.
    const own = standingOf(given);
    if (own.state !== "success" && !retryAtOf(error)) await show(own).catch(() => {});
    throw error;
  });
  return show(standingOf(facts)).then(
    (placed) => ({ facts, placement, statusWaits: !placed }),
    (statusError) => ({ facts, placement, statusError }),
  );
}

async function reconcilePage(forge: Forge, given: Facts): Promise<Pick<Reconciled, "facts" | "placement">> {
  const { pull, progress } = given;
  let facts = given;
  const readAgain = async () => {
    facts = { ...facts, page: await readPage(forge, pull) };
  };

  const replies = replyPosts(facts);
  for (const { thread, body } of replies) {
    await forge.comment(pull, body, thread).catch((error) => {
      // The thread may be gone or locked.
      if (!refused(error, 400, 404, 422)) throw error;
      return forge.comment(pull, body);
    });
  }
  if (replies.length) await readAgain();
  const copies = answerCopies(facts);
  for (const { thread, comment, body } of copies) await forge.edit(pull, thread, comment, body);
  if (copies.length) await readAgain();

  let placement: Placement = { posted: [], withheld: {} };
  if (progress.kind === "reviewed") {
    const { comments } = newThreads(facts, progress.reviewed);
    await postThreads(forge, pull, comments);
    if (comments.length) await readAgain();
    const { posted, edits } = settleThreads(facts, progress.reviewed);
    for (const { thread, comment, body } of edits) await forge.edit(pull, thread, comment, body);
    placement = { posted, withheld: newThreads(facts, progress.reviewed).withheld };
  }

  const old = facts.page.summary;
  const body = summaryBody(facts, placement);
  if (body && old?.comment.body.replaceAll("\r", "").trim() !== body.trim()) {
    await (old ? forge.edit(pull, old.thread, old.comment, body) : forge.comment(pull, body));
    await readAgain();
  }
  return { facts, placement };
}

/** One bad anchor makes a forge refuse the whole review, without naming it. */
async function postThreads(forge: Forge, pull: PullRequest, comments: InlineComment[]): Promise<void> {
  const accepted = (some: InlineComment[]) =>
    forge.postReview(pull, some).then(() => true, ifRefused([400, 413, 422], false));
  if (forge.batches && comments.length > 1 && (await accepted(comments))) return;
  for (const comment of comments) await accepted([comment]);
}

/** With these, a forge refuses a status for good. */
export const statusRefusals = [400, 403, 404, 422];

/**
 * Sets a commit's statuses from the standings of the open requests at it. `own` is that of the request that `at` names;
 * there is none if it has left the commit. Returns false if the forge has no place for that request's status yet.
 */
export async function reconcileStatuses(peers: Peers, at: StatusPlace, own?: Standing): Promise<boolean> {
  const { forge, enforcing } = peers;
  const changes = async (number: number, standings: Map<number, Standing>) => {
    const shown = await forge.statuses({ ...at, number });
    return shown && statusChanges({ standings, shown, enforcing, requiresByName: forge.requiresByName });
  };
  // The usual case, which spares the list of open requests. A shared commit's status names the number of its requests.
  const alone = own && (await changes(at.number, new Map([[at.number, own]])));
  if (own && !alone?.length) return Boolean(alone);

  // Another job may write at the same moment. Each looks again afterwards, so the last word is a true one.
  for (let written: Map<number, Standing> | undefined; ; ) {
    const standings = await standingsAt(peers, at, own);
    if (isDeepStrictEqual(standings, written)) return true;
    // On GitLab each request has a pipeline of its own. Elsewhere the first leaves nothing to do for the rest.
    for (const number of standings.size ? standings.keys() : [at.number]) {
      for (const [name, status] of (await changes(number, standings)) ?? []) {
        await forge.setStatus({ ...at, number }, name, status);
      }
    }
    written = standings;
  }
}

async function standingsAt(peers: Peers, { commit, number }: StatusPlace, own?: Standing) {
  // Our own request counts even if the forge's list lags.
  const standings = new Map(own ? [[number, own]] : []);
  for (const request of await peers.forge.listOpen()) {
    if (request.head !== commit || (request.number === number && appliesTo(own, request))) continue;
    const known = await peers.standingOf(request);
    standings.set(request.number, appliesTo(known, request) ? known : { ...dueStatus, commit, target: request.target });
  }
  return standings;
}
