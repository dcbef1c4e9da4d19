import { setTimeout as sleep } from "node:timers/promises";
import retry from "p-retry";
import type { Dismissal, Review } from "../agent/review/index.js";
import type { Change } from "../mcp-servers/repo/index.js";
import { failOnOf, loadPolicy, type Severity } from "../policies/index.js";
import { InputError, messageOf } from "../util/index.js";
import { checkOut, pruneClones } from "./clones.js";
import { defaultCloneLimits, defaultCommentLimits } from "./config.js";
import { authorRule } from "./conversation/dismissals.js";
import { dismissalsOnPage } from "./conversation/index.js";
import type { Facts, Progress } from "./facts.js";
import { type Forge, ForgeError, openForge, type PullRequest, refused } from "./forges/index.js";
import { marksIn, pageOf, readPage } from "./page.js";
import { reviewedOf } from "./publish/index.js";
import { type Peers, reconcile, reconcileStatuses } from "./reconcile.js";

export interface OpenRequest {
  change: Change;
  /** Those that people with write access have asked for in the request's comments. */
  dismissals: Dismissal[];
  /** The review without those of them that turn out to overreach. `own`, the user's local dismissals, all stand. */
  vetted(review: Review, own: Dismissal[]): Review;
  /** Posts nothing twice, however often it runs. */
  post(review: Review): Promise<void>;
  close(): Promise<void>;
}

const settings = {
  mode: "enforcing",
  comments: defaultCommentLimits,
  authorMayDismiss: false,
  pushFixes: false,
} as const;

/**
 * A pull request without the service: the forge is the only memory. With `willPost`, its commit is marked as being
 * reviewed before anything else can fail, so that it does not go on showing an earlier pass.
 */
export async function openRequest(
  home: string,
  address: Parameters<typeof openForge>[0],
  number: number,
  { willPost, failOn }: { willPost: boolean; failOn?: Severity },
): Promise<OpenRequest> {
  const forge = openForge(address);
  let unfinished: PullRequest | undefined;
  // A forge that refuses a write is reported by `post`, once the review has been printed.
  const mark = async (progress: Progress) => unfinished && show(forge, unfinished, progress).catch(() => {});
  const giveUp = () => mark({ kind: "stopped", why: "The review did not finish." });

  const { pull, checkout } = await withRetries(async () => {
    const pull = await forge.pull(number);
    unfinished = willPost ? pull : undefined;
    await mark({ kind: "due" });
    return { pull, checkout: await checkOut(home, forge, pull) };
  }).catch(async (error) => {
    await giveUp();
    throw new InputError(`cannot read the pull request: ${messageOf(error)}`, { cause: error });
  });
  const { change } = checkout;
  const close = async () => {
    await giveUp();
    await change.close();
    await pruneClones(home, defaultCloneLimits);
  };

  try {
    const policy = await loadPolicy(change.policyFiles);
    const rule = authorRule(settings, pull.author, failOnOf(policy, failOn));
    const page = address.token ? await withRetries(() => readPage(forge, pull)) : pageOf("", []);
    const { dismissals, vetted, repliesAfter } = await withRetries(() => dismissalsOnPage(page, rule, forge.access));

    const post = async (review: Review) => {
      const reviewed = await reviewedOf(review, checkout, { forge, policy, failOn, earlier: marksIn(page) });
      const replies = repliesAfter(review);
      await show(forge, pull, { kind: "reviewed", reviewed, awaited: [], willRetry: false }, replies).catch((error) => {
        const advice = refused(error, 401, 403) ? "; the token may be read-only, as it is in CI for a fork" : "";
        throw new Error(`the review was not posted in full: ${messageOf(error)}${advice}`);
      });
      unfinished = undefined;
    };
    return { change, dismissals, vetted, post, close };
  } catch (error) {
    await close();
    throw error;
  }
}

const show = (forge: Forge, reviewed: PullRequest, progress: Progress, replies: Facts["replies"] = {}) =>
  withRetries(async () => {
    const peers: Peers = {
      forge,
      enforcing: settings.mode === "enforcing",
      async standingOf({ number }) {
        const { summary } = await readPage(forge, await forge.pull(number));
        return summary?.marker.standing && { ...summary.marker.standing, url: summary.comment.url };
      },
    };
    const { number, head, target } = reviewed;
    const pull = await forge.pull(number);
    // After a newer push or a new target, that one's own run has the say.
    if (pull.head !== head || pull.target !== target)
      return void (await reconcileStatuses(peers, { commit: head, number }));
    const facts = {
      pull,
      page: await readPage(forge, pull),
      settings,
      progress,
      replies,
      oneShot: true,
      syntax: forge,
    };
    const { statusError, statusWaits } = await reconcile(peers, facts);
    if (statusError) throw statusError;
    if (statusWaits) throw new ForgeError("the request has no pipeline yet that could take a status", 409);
  });

const longestWaitMs = 120_000;

/** Starts the whole step again after a passing fault, so that it sees what an unanswered write has stored. */
const withRetries = <T>(step: () => Promise<T>): Promise<T> =>
  retry(step, {
    retries: 3,
    minTimeout: 500,
    async shouldRetry({ error }) {
      if (!(error instanceof ForgeError)) return false;
      if (!error.retryAt) return (error.status ?? 500) >= 500;
      const waitMs = error.retryAt - Date.now();
      return waitMs <= longestWaitMs && sleep(Math.max(0, waitMs), true);
    },
  });
