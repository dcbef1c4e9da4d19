import { isDeepStrictEqual } from "node:util";
import { withWaived } from "../../agent/review/index.js";
import type { NewEvent } from "../audit/index.js";
import { checkOut } from "../clones.js";
import type { MergeSettings } from "../config.js";
import type { Decision } from "../facts.js";
import { refused } from "../forges/index.js";
import { sendAlert } from "../gate/alert.js";
import { contested, decide, type GateFacts } from "../gate/decide.js";
import { blockers, wasTouched } from "../publish/index.js";
import { type Reconciled, statusRefusals } from "../reconcile.js";
import type { Case } from "./case.js";
import { holdsOwnCommit } from "./fixing.js";
import type { Visit } from "./visit.js";

const soonMs = 10_000;

type Shown = Pick<Reconciled, "placement" | "statusError">;

/** Gathers the facts, records the gate's decision and acts on it. */
export async function runGate(visit: Visit, settings: MergeSettings, now: Case, shown: Shown) {
  // A passing fault ends the job, which is then tried again.
  if (shown.statusError && !refused(shown.statusError, ...statusRefusals)) throw shown.statusError;
  const facts = await gather(visit, settings, now, shown);
  let decision: Decision = facts ? decide(facts) : { action: "person", reasons: ["the review failed"] };
  const isNew = await record(visit, decision, facts);

  if (decision.action === "merge" && facts) {
    try {
      await visit.forge.merge(facts.pull, settings.method);
      return { decision, isNew, recheckAt: Date.now() + 1000 };
    } catch (error) {
      // 409: it moved in the last moment.
      if (!refused(error, 401, 403, 405, 422) || /try again/i.test(error.message)) throw error;
      decision = { action: "person", reasons: [`the merge was refused: ${error.message}`] };
      await record(visit, decision, facts);
    }
  }
  const next = Date.now() + settings.recheckSeconds * 1000;
  const unsettled = facts?.pull.mergeable === "unknown" ? Date.now() + soonMs : next;
  return { decision, isNew, recheckAt: Math.min(next, unsettled, (await alertIfDue(visit)) ?? next) };
}

async function gather(visit: Visit, settings: MergeSettings, now: Case, shown: Shown): Promise<GateFacts | undefined> {
  const { forge, record, shared, job, pull } = visit;
  const { progress, page } = now.facts;
  if (progress.kind !== "reviewed") return undefined;
  const { reviewed, awaited } = progress;
  const { posted, withheld } = shown.placement;
  const [objectors, checks, authorAccess] = await Promise.all([
    forge.objectors(pull),
    forge.checks(pull),
    forge.access(pull.author),
  ]);
  const own = objectors.filter((name) => name === page.login).length;
  // From our own ledger, so that deleting a comment does not hide its finding.
  const { ledger } = record;
  const unfixed = [
    ...Object.entries(ledger.posted).filter(([, state]) => state !== "addressed"),
    ...Object.entries(ledger.claims ?? {}).filter(([, footing]) => !wasTouched(footing, reviewed)),
  ];
  const found = withWaived(reviewed.review);
  const overlooked = unfixed.filter(
    ([id]) =>
      !found.some(({ fingerprint }) => fingerprint === id) &&
      !posted.some(({ fingerprint, current }) => fingerprint === id && current) &&
      !now.dismissals.some(({ mark, by }) => mark.fingerprint === id && by !== pull.author),
  );
  const facts: GateFacts = {
    settings,
    reviewed,
    awaited,
    checks,
    authorAccess,
    pull,
    target: pull.target,
    tip: reviewed.tip,
    ownCommit: Object.keys(record.orders.fixCommits ?? {}).length > 0,
    statusRefused: shown.statusError !== undefined,
    blocking: blockers(now.facts, reviewed).length,
    unposted: Object.keys(withheld).length,
    overlooked: overlooked.length,
    openThreads: { own, others: objectors.length - own },
    waited: record.gate?.waited ?? false,
  };
  if (decide(facts).action !== "merge") return facts;

  // A forge can be told which commit to merge, but not into what. So the target is read last of all.
  const checkout = await checkOut(shared.session.home, forge, pull, job.signal);
  const ownCommit = await holdsOwnCommit(checkout).finally(() => checkout.change.close());
  return { ...facts, ownCommit, tip: checkout.tip, pull: await forge.pull(job.number) };
}

/** Returns whether it is news. */
async function record(visit: Visit, decision: Decision, facts?: GateFacts): Promise<boolean> {
  const { record, pull } = visit;
  const again = decision.action === "review-again";
  const { action, reasons, waited, alertAt } = record.gate ?? {};
  const isNew = decision.action === "merge" || !isDeepStrictEqual({ action, reasons }, decision);
  record.gate = { ...decision, alertAt, waited: !again && Boolean(waited || (facts && contested(facts))) };
  if (again) record.orders.rounds++;
  const data = { ...decision, head: pull.head, target: pull.target, tip: facts?.tip ?? "" };
  await visit.save(isNew ? [{ kind: "gate", review: record.reviewed?.id, data }] : []);
  return isNew;
}

/** Returns when the alert is next due. */
async function alertIfDue(visit: Visit): Promise<number | undefined> {
  const { record, shared, job, pull } = visit;
  const { gate } = record;
  if (gate?.action !== "person") return undefined;
  if (gate.alertAt && gate.alertAt > Date.now()) return gate.alertAt;

  const { desktop, repeatMinutes } = shared.config.alerts;
  const { reasons } = gate;
  await job.confirm();
  const alert = { repository: job.repo, number: pull.number, title: pull.title, url: pull.url, reasons };
  const problems = await sendAlert(alert, { desktop, webhookUrl: shared.alertUrl });
  gate.alertAt = Date.now() + (problems.length ? Math.min(repeatMinutes, 5) : repeatMinutes) * 60_000;
  const errors = problems.map((message): NewEvent => ({ kind: "error", data: { message } }));
  await visit.save([{ kind: "alert", data: { reasons } }, ...errors]);
  return gate.alertAt;
}
