import { join } from "node:path";
import { type Generated, type Kysely, sql } from "kysely";
import { checkPostgresUrl, openDatabase } from "../agent/store/index.js";
import { claimFootings, requestRecords } from "./migrations/records.js";
import { firstTables, operatorTables, sharedStatuses, statusTargets } from "./migrations/tables.js";

/** One pull request. `repo` is the forge's name and the repository's, such as `work/team/app`. */
export interface RequestKey {
  repo: string;
  number: number;
}

/** For `where`, on any table with those two columns. */
export const isRequest = ({ repo, number }: RequestKey) => sql<boolean>`repo = ${repo} and number = ${number}`;

/** Times are milliseconds since 1970. */
export interface Tables {
  /** At most one for each request. */
  jobs: RequestKey & {
    /** Counts webhooks and other reasons to look, so that a running job sees a new one. */
    hints: number;
    /** The count of hints when the status was last checked while the job was queued. */
    checked: Generated<number>;
    claims: number;
    failures: number;
    /** Null when there is nothing to do. */
    run_at: number | null;
    /** A delay that no hint shortens. */
    not_before: number;
    hinted_at: number | null;
    lease: string | null;
    lease_until: number;
    error: string | null;
    /** What polling last saw. */
    polled: string | null;
    waits_for: string | null;
  };
  requests: RequestKey & { head: string | null; state: string };
  /** The requests that each commit's status speaks for, or once did. */
  statuses: RequestKey & { commit: string; counted: number };
  /** `settings`: a hash of those that its requests were last looked at under. A pattern has a row too. */
  repositories: { repo: string; served_since: number; next_poll: number; settings: string | null };
  notes: { repo: string; id: string; data: string };
  health: { worker: string; part: string; problem: string | null; at: number };
  /** The review whose trace shows how the model was asked for a stored answer. */
  answers: { repo: string; key: string; review: string };
  dismissals: {
    id: string;
    repo: string;
    /** Null when it covers lookalikes in the whole repository. */
    number: number | null;
    data: string;
  };
  reports: { repo: string; commit: string; name: string; text: string; failed: number; hash: string; at: number };
  traces: { review: string; at: number; bytes: number; events: string };
  audit: {
    id: Generated<number>;
    at: number;
    kind: string;
    repo: string;
    number: number | null;
    review: string | null;
    finding: string | null;
    rule: string | null;
    data: string;
  };
}
export type Database = Kysely<Tables>;

/** The requests that were open when last seen. */
export const openRequests = (db: Database) => db.selectFrom("requests").where("head", "is not", null);

export function recordsLocation(home: string, databaseUrl?: string): string {
  checkPostgresUrl("databaseUrl", databaseUrl);
  return databaseUrl ?? join(home, "proofmark.db");
}

/** `location` is a SQLite file or a PostgreSQL URL. */
export const openRecords = (location: string): Promise<Database> =>
  openDatabase<Tables>(location, {
    name: "bot",
    steps: [firstTables, sharedStatuses, statusTargets, operatorTables, requestRecords, claimFootings],
  });
