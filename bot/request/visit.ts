import type { Logger } from "pino";
import type { answerQuestion } from "../../agent/chat/index.js";
import type { RunOptions } from "../../agent/run.js";
import type { Finding } from "../../policies/index.js";
import { append, type NewEvent } from "../audit/index.js";
import { type Checkout, checkOut } from "../clones.js";
import type { BotConfig } from "../config.js";
import type { Database } from "../database.js";
import type { Facts } from "../facts.js";
import { type Forge, guardWrites, type PullRequest } from "../forges/index.js";
import type { Job } from "../jobs/index.js";
import { type Reconciled, reconcile } from "../reconcile.js";
import type { Repository } from "../repositories.js";
import { setCounted } from "../statuses.js";
import { peersIn } from "./peers.js";
import { loadRecord, type RequestRecord, saveRecord } from "./record.js";

/** What every job of a service shares. */
export interface Shared {
  config: BotConfig;
  db: Database;
  log: Logger;
  alertUrl?: string;
  answerQuestion: typeof answerQuestion;
  /** Writes checked fixes into the files under a folder. */
  applyFixes(root: string, findings: Finding[]): Promise<{ refused?: string }[]>;
  session: { home: string } & Pick<RunOptions, "operator" | "localGuidelines" | "model" | "trustModel" | "store">;
}

/** One job's work on one request. Each write, to the forge or the database, first checks the job's lease. */
export class Visit {
  readonly forge: Forge;
  private checkout?: Promise<Checkout>;

  private constructor(
    readonly shared: Shared,
    readonly repository: Repository,
    readonly job: Job,
    readonly pull: PullRequest,
    readonly record: RequestRecord,
  ) {
    this.forge = repository.forge;
  }

  static async begin(shared: Shared, repository: Repository, job: Job): Promise<Visit> {
    const forge = guardWrites(repository.forge, () => job.confirm());
    const pull = await forge.pull(job.number);
    const { head, record } = await loadRecord(shared.db, job);
    const visit = new Visit(shared, { ...repository, forge }, job, pull, record);
    // From here on, a report for this commit or a change of settings wakes the request.
    if (pull.state === "open" && head !== pull.head) await visit.save();
    if (pull.state !== "open" && head) {
      // Only the audit record keeps a closed request's review.
      Object.assign(record, { attempt: undefined, reviewed: undefined, gate: undefined });
      await visit.save([{ kind: "closed", data: { merged: pull.state === "merged", head: pull.head } }]);
    }
    return visit;
  }

  async reconcile(facts: Facts): Promise<Reconciled> {
    // Stored first, so that the commit is put right once the request leaves it, whatever is written now.
    await setCounted(this.shared.db, this.job, this.pull.head, true);
    return reconcile(peersIn(this.shared, this.repository), facts);
  }

  /** Fetched when first needed. */
  code(): Promise<Checkout> {
    this.checkout ??= checkOut(this.shared.session.home, this.forge, this.pull, this.job.signal);
    return this.checkout;
  }

  /** The record, its audit events and whatever `also` writes are stored together or not at all. */
  async save(events: NewEvent[] = [], also?: (transaction: Database) => Promise<void>): Promise<void> {
    const { shared, job, pull, record } = this;
    await shared.db.transaction().execute(async (transaction) => {
      await job.confirm(transaction);
      await saveRecord(transaction, job, pull.state === "open" ? pull.head : null, record);
      await append(transaction, job, events);
      await also?.(transaction);
    });
  }

  async end(): Promise<void> {
    await this.checkout?.then(
      ({ change }) => change.close(),
      () => {},
    );
  }
}
