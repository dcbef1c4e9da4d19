import { sha256 } from "../../util/index.js";
import { authorRule } from "../conversation/dismissals.js";
import { coveredIn, dismissalsFor, notesOf, reflects } from "../conversation/index.js";
import { isRequest } from "../database.js";
import { type Facts, noDrafts, type Progress } from "../facts.js";
import type { PullRequest } from "../forges/index.js";
import { pageOf, readPage } from "../page.js";
import { missingReports, reportVersions } from "../reports.js";
import type { Repository } from "../repositories.js";
import { reviewSettingsHash } from "./policy.js";
import type { Basis, RequestRecord } from "./record.js";
import type { Shared } from "./visit.js";

/** What of the request itself a review rests on. */
export const basisIn = ({ head, target, title, description }: PullRequest) => ({
  head,
  target,
  text: sha256([title, description]),
});

/** A request's facts as they are now, with what the service derived them from. */
export async function readCase(shared: Shared, repository: Repository, pull: PullRequest, record: RequestRecord) {
  const { db } = shared;
  const { forge, settings } = repository;
  const { attempt, reviewed, orders } = record;
  const key = { repo: repository.key, number: pull.number };
  // In shadow mode, no comment is read or written.
  const page = settings.mode === "shadow" ? pageOf("", []) : await readPage(forge, pull);
  const reports = await reportVersions(db, key.repo, pull.head);
  const retries = db.selectFrom("audit").select("id").where(isRequest(key));
  const basis: Basis = {
    ...basisIn(pull),
    reports: sha256(reports),
    settings: reviewSettingsHash(shared, repository),
    // The dashboard's button has no lease on the record, so its event is all that it leaves.
    round: orders.rounds + (await retries.where("kind", "=", "retry").execute()).length,
  };

  const notes = await notesOf(db, key.repo);
  const dismissals = await dismissalsFor(db, key);
  const noted = reviewed?.noted.filter(({ id }) => notes.some((note) => note.id === id)) ?? [];
  const rule = authorRule(settings, pull.author, reviewed?.failOn);
  const covered = reviewed ? coveredIn(reviewed.review, [...dismissals, ...noted], rule) : [];

  const sameBasis =
    attempt && Object.entries(attempt.basis).every(([part, value]) => basis[part as keyof Basis] === value);
  const willRetry = attempt?.retryAt !== undefined;
  const stopped = pull.draft ? noDrafts : orders.paused && "Reviews are paused.";
  function progressNow(): Progress {
    if (sameBasis && attempt.failure) return { kind: "failed", message: attempt.failure, willRetry };
    // A dismissal can change the verdict, which only a review can give. The model's stored work is reused.
    if (sameBasis && reviewed && reflects(reviewed.review, covered)) {
      return { kind: "reviewed", reviewed, willRetry, awaited: missingReports(reports, settings.requiredReports) };
    }
    return stopped ? { kind: "stopped", why: stopped } : { kind: "due" };
  }
  const progress = progressNow();
  const merge = stopped ? undefined : settings.merge;
  const gate = merge ? record.gate : undefined;
  const facts: Facts = { pull, page, settings, progress, gate, replies: record.conversation.replies, syntax: forge };
  const retryAt = sameBasis && !stopped ? attempt.retryAt : undefined;
  return {
    facts,
    basis,
    notes,
    dismissals,
    noted,
    rule,
    covered,
    retryAt,
    stopped,
    /** The gate's settings, while it is active. */
    merge,
    /** Those in a row on this same basis. */
    tries: sameBasis ? attempt.tries : 0,
    reviewIsDue: progress.kind === "due" || (retryAt !== undefined && retryAt <= Date.now()),
  };
}
export type Case = Awaited<ReturnType<typeof readCase>>;
