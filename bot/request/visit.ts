import type { Logger } from "pino";
import type { Model } from "../../agent/model/index.js";
import type { Review } from "../../agent/review/index.js";
import type { Store } from "../../agent/store/index.js";
import type { Tools } from "../../agent/tools/index.js";
import type { Change } from "../../mcp-servers/repo/index.js";
import type { Finding, OperatorConfig } from "../../policies/index.js";
import { append, type NewEvent } from "../audit/index.js";
import { type Checkout, checkOut } from "../clones.js";
import type { BotConfig } from "../config.js";
import type { Database } from "../database.js";
import { type Forge, guardWrites, type PullRequest, type Status } from "../forges/index.js";
import type { Decision, FileFacts } from "../gate/index.js";
import type { Job } from "../jobs/index.js";
import type { Posted, Summary } from "../publish/index.js";
import type { Repository } from "../repositories.js";

export type AnswerQuestion = (question: {
  change: Change;
  tools: Tools;
  model: Model;
  finding?: Finding;
  thread: { author: string; text: string }[];
  question: string;
  signal?: AbortSignal;
}) => Promise<string>;

/** What every job of a service shares. */
export interface Shared {
  config: BotConfig;
  db: Database;
  log: Logger;
  alertUrl?: string;
  answerQuestion: AnswerQuestion;
  session: {
    home: string;
    operator: OperatorConfig;
    localGuidelines?: string;
    model?: Model;
    trustModel?: boolean;
    store?: Store;
  };
}

export interface Reviewed {
  id: string;
  review: Review;
  target: string;
  tip: string;
  files: FileFacts[];
  failOn: Finding["severity"];
  ruleUrls: Record<string, string>;
  lacksReport: boolean;
}

/** All that is remembered about a request between jobs. */
export interface RequestState {
  /** The last attempt at a review. `inputs` is a hash of all that would make another one differ. */
  attempt?: { inputs: string; tries: number; retryAt?: number; failure?: string };
  /** The last review that ended. It is stored before any of it is posted. */
  reviewed?: Reviewed;
  /** Counts the times that a person or the gate asked for a new review. */
  round: number;
  requested?: boolean;
  paused?: boolean;
  closed?: boolean;
  /** The wait for the first comments on `head`. */
  waiting?: { head: string; since: number; phases: Record<string, number>; over?: boolean };
  /** `overlooked`: the ids of earlier findings that this review lacks, although nothing shows that they were fixed. */
  delivered?: { review: string; summary: Summary; unposted: number; overlooked: string[] };
  /** The names of the reports that any of its commits has had. */
  reports?: string[];
  comments: Record<string, Posted["state"]>;
  status?: Status & { commit: string; sent: boolean };
  /** By the URL of each comment that was acted on: the reply that is still to be posted, or null. */
  replies: Record<string, string | null>;
  /** Hashes of the URLs of comments that were no commands when first seen. */
  remarks: string[];
  gate?: Decision & { waited: boolean; alertAt?: number };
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
    readonly state: RequestState,
  ) {
    this.forge = guardWrites(repository.forge, () => job.confirm());
  }

  static async begin(shared: Shared, repository: Repository, job: Job): Promise<Visit> {
    const pull = await repository.forge.pull(job.number);
    const row = await shared.db
      .selectFrom("requests")
      .select("state")
      .where("repo", "=", job.repo)
      .where("number", "=", job.number)
      .executeTakeFirst();
    return new Visit(
      shared,
      repository,
      job,
      pull,
      row ? JSON.parse(row.state) : { round: 0, comments: {}, replies: {}, remarks: [] },
    );
  }

  /** Fetched when first needed. */
  code(): Promise<Checkout> {
    this.checkout ??= checkOut(this.shared.session.home, this.forge, this.pull, this.job.signal);
    return this.checkout;
  }

  /** The state, its audit events and whatever `also` writes are stored together or not at all. */
  async save(events: NewEvent[] = [], also?: (transaction: Database) => Promise<void>): Promise<void> {
    const { repo, number } = this.job;
    const row = { head: this.state.closed ? null : this.pull.head, state: JSON.stringify(this.state) };
    await this.shared.db.transaction().execute(async (transaction) => {
      await this.job.confirm(transaction);
      await transaction
        .insertInto("requests")
        .values({ repo, number, ...row })
        .onConflict((conflict) => conflict.columns(["repo", "number"]).doUpdateSet(row))
        .execute();
      await append(transaction, { repo, number }, events);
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
