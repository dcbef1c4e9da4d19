import { isDeepStrictEqual } from "node:util";
import { Meter, type ModelAccess } from "../../agent/conversation/index.js";
import { ModelError } from "../../agent/model/index.js";
import { amended, type Review, standingOf } from "../../agent/review/index.js";
import { reviewChange } from "../../agent/run.js";
import { git } from "../../mcp-servers/repo/index.js";
import { messageOf } from "../../util/index.js";
import { type NewEvent, saveTrace } from "../audit/index.js";
import { type Dismissed, dismissable, dismissedAs, isSecret, noteAnswering } from "../conversation/index.js";
import { ForgeError } from "../forges/index.js";
import { shortHash } from "../marker.js";
import { marksIn } from "../page.js";
import { reviewedOf } from "../publish/index.js";
import { loadReports } from "../reports.js";
import { basisIn, type Case } from "./case.js";
import { Observer } from "./observer.js";
import { policyFor, storeFor, trustsModel } from "./policy.js";
import type { Attempt } from "./record.js";
import type { Visit } from "./visit.js";

const mostTries = 12;

/** Makes one attempt, and stores how it ended. */
export async function review(visit: Visit, now: Case): Promise<void> {
  const { shared, job } = visit;
  const tries = now.tries + 1;
  const waitMs = shared.config.jobs.retrySeconds * 1000 * 2 ** (tries - 1);
  const unfinished = (): Attempt => ({
    basis: now.basis,
    tries,
    retryAt: tries < mostTries ? Date.now() + waitMs : undefined,
  });
  try {
    await record(visit, now, await run(visit, now), unfinished());
  } catch (error) {
    if (error instanceof ForgeError || job.signal.aborted) throw error;
    const message = messageOf(error);
    visit.record.attempt = { ...unfinished(), failure: message };
    await visit.save([{ kind: "error", data: { message } }]);
    shared.log.error({ repo: job.repo, number: job.number, error: message }, "review failed");
  } finally {
    job.onHint = undefined;
  }
  job.hintedAt = undefined;
}

/** A hint that shows the request to have changed ends the review early. */
async function run(visit: Visit, now: Case) {
  const { shared, repository, forge, job, pull } = visit;
  const { session } = shared;
  const observer = new Observer();
  const superseded = new AbortController();
  job.onHint = async () => {
    const fresh = await forge.pull(pull.number);
    const stand = (one: typeof pull) => [basisIn(one), one.state, one.draft];
    if (!isDeepStrictEqual(stand(fresh), stand(pull))) superseded.abort();
  };
  const signal = AbortSignal.any([job.signal, superseded.signal]);

  const checkout = await visit.code();
  const policy = await policyFor(visit);
  const uploads = await loadReports(shared.db, job.repo, pull.head);
  const { model } = session;
  const store = session.store && storeFor(job.repo, session.store, observer.onLookUp);
  const trustModel = trustsModel(shared, repository);
  const result = await reviewChange(checkout.change, {
    policy,
    signal,
    model,
    store,
    operator: session.operator,
    dismissals: now.covered,
    build: true,
    run: repository.settings.run,
    reports: uploads.reports,
    trustModel,
    onEvent: observer.onEvent,
  });

  const access = model && { model, store, signal, trustModel, meter: new Meter({ emit: observer.onEvent }) };
  const noted = [...now.noted, ...(access ? await newlyNoted(result, now, access) : [])];
  observer.enter("done");
  const { publicUrl } = shared.config;
  const earlier = [...marksIn(now.facts.page), ...Object.values(visit.record.ledger.claims ?? {})];
  const whole = withFailures(result, uploads.failures);
  const reviewed = await reviewedOf(whole, checkout, { forge, policy, earlier, publicUrl });
  reviewed.review.secretLines = await secretLinesOf(result, checkout.clone);
  const cancelled = signal.aborted && result.status === "incomplete";
  return { result, reviewed: { ...reviewed, noted }, cancelled, uploads, observer };
}

async function secretLinesOf(review: Review, clone: string): Promise<Record<string, string>> {
  const hashes: Record<string, string> = {};
  for (const { fingerprint, path, fromLine, toLine, commit } of dismissable(review).filter(isSecret)) {
    const text = await git(["cat-file", "blob", `${commit ?? review.provenance.head}:${path}`], { cwd: clone });
    const lines = text.split("\n").slice(fromLine - 1, toLine);
    hashes[fingerprint] = shortHash(lines.map((line) => line.trim()));
  }
  return hashes;
}

async function newlyNoted(
  review: Review,
  { notes, noted }: Case,
  access: ModelAccess & { trustModel: boolean },
): Promise<Dismissed[]> {
  const dismissals: Dismissed[] = [];
  // Answers are stored, so they need the scope of the model's standing.
  const scoped = async () => (await standingOf(access)).access;
  for (const finding of review.findings) {
    if (noted.some(({ mark }) => mark.fingerprint === finding.fingerprint)) continue;
    const note = await noteAnswering(finding, notes, scoped).catch((error) => {
      // A note that could not be weighed waives nothing.
      if (!(error instanceof ModelError || access.signal?.aborted)) throw error;
    });
    if (note)
      dismissals.push(
        dismissedAs(finding, review, {
          id: note.id,
          by: note.by,
          byNote: true,
          reason: `standing note ${note.id}: ${note.text}`,
        }),
      );
  }
  return dismissals;
}

/** `result` is what the reviewer gave. `reviewed` also counts the reports that failed. */
type Run = Awaited<ReturnType<typeof run>>;

/** Stores the outcome, its audit events and its trace in one transaction. */
async function record(visit: Visit, now: Case, run: Run, unfinished: Attempt): Promise<void> {
  const { shared, repository, job, pull } = visit;
  const { result, reviewed, cancelled, uploads, observer } = run;
  const { id, review } = reviewed;
  if (!cancelled) {
    // Waiting does not mend a report: its upload does.
    visit.record.attempt = result.status === "incomplete" ? unfinished : { basis: now.basis, tries: 0 };
    adopt(visit, run);
  }

  const { findings, unconfirmed: _unconfirmed, suppressed: _suppressed, preExisting: _preExisting, ...rest } = review;
  const data = {
    ...rest,
    secretLines: undefined,
    cancelled,
    title: pull.title,
    url: pull.url,
    mode: repository.settings.mode,
    findings: findings.length,
    settingsHash: now.basis.settings ?? "",
    reportHashes: uploads.hashes,
    effort: observer.effort,
  };
  const events: NewEvent[] = [{ kind: "review", review: id, data }, ...observer.events(id, review)];
  const failures = cancelled ? [] : result.failures;
  for (const message of failures) events.push({ kind: "error", review: id, data: { message } });
  await visit.save(events, (transaction) => saveTrace(transaction, job.repo, id, observer.trace));
  const outcome = { status: review.status, cancelled, findings: findings.length, failures, ...review.usage };
  shared.log[failures.length ? "error" : "info"](
    { repo: job.repo, number: job.number, review: id, head: pull.head, ...outcome },
    "reviewed",
  );
}

/** Makes it the request's review: the one that is posted, and that the gate judges. */
function adopt({ job, pull, record }: Visit, { reviewed, uploads, observer }: Run): void {
  // One that this very commit had, and has no more, was withdrawn.
  const elsewhere = Object.entries(record.reports).filter(
    ([name, commit]) => commit !== pull.head && !(name in uploads.hashes),
  );
  record.reports = Object.fromEntries([...elsewhere, ...Object.keys(uploads.hashes).map((name) => [name, pull.head])]);

  const earlier = record.reviewed?.review.provenance.head === pull.head ? record.reviewed.wait : undefined;
  const since = job.hintedAt ?? observer.startedAt;
  record.reviewed = {
    ...reviewed,
    requested: record.orders.reviewOf === pull.head,
    lacksReport: elsewhere.length > 0,
    wait: earlier ?? { since, phases: { queue: observer.startedAt - since, ...observer.effort.phases } },
  };
}

const withFailures = (review: Review, failures: string[]): Review =>
  failures.length ? amended(review, { failures: [...review.failures, ...failures] }) : review;
