import { upsert } from "../../agent/store/index.js";
import type { Dismissed } from "../conversation/index.js";
import { type Database, isRequest, type RequestKey } from "../database.js";
import type { Decision, Footing, Reply, Reviewed } from "../facts.js";
import type { Posted } from "../publish/index.js";

/** All that would make another review differ, but for dismissals. An upgraded record may lack some parts. */
export interface Basis {
  head: string;
  target: string;
  /** Hashes of the title and description, of the commit's reports, and of the settings that a review reads. */
  text?: string;
  reports?: string;
  settings?: string;
  /** Grows whenever a person or the gate asks for a new review. */
  round: number;
}

export interface Attempt {
  basis: Basis;
  tries: number;
  retryAt?: number;
  /** Why it gave no review at all. */
  failure?: string;
}

interface StoredReview extends Reviewed {
  /** The dismissals that standing notes gave. Each has its note's id. */
  noted: Dismissed[];
  /** The wait for the first comments on its commit. */
  wait?: { since: number; phases: Record<string, number> };
}

/** What only the service can know about a request. Nothing here says what the forge shows: that is read from it. */
export interface RequestRecord {
  attempt?: Attempt;
  /** The last review that ended. It is stored before any of it is posted. */
  reviewed?: StoredReview;
  /** What people have asked for. `reviewOf` is the commit at which one last asked for a review. */
  orders: { rounds: number; paused?: boolean; reviewOf?: string; fixCommits?: Record<string, string> };
  conversation: {
    /** By the hash of each comment's URL. A remark was no command when first seen. */
    heard: Record<string, "remark" | "done">;
    replies: Record<string, Reply>;
  };
  /** The last commit that had each report. */
  reports: Record<string, string>;
  /** What the audit record has been told of each finding, and the last commit that had its first comments. */
  ledger: {
    posted: Record<string, Posted["state"]>;
    unposted: Record<string, "open" | "dismissed">;
    /** For each finding without a comment that rests on the model, the code under it. */
    claims?: Record<string, Footing>;
    head?: string;
  };
  gate?: Decision & { waited: boolean; alertAt?: number };
}

/** `head` is null unless the request was open when last seen. */
export async function loadRecord(db: Database, key: RequestKey) {
  const row = await db.selectFrom("requests").select(["head", "state"]).where(isRequest(key)).executeTakeFirst();
  const record: RequestRecord = row
    ? JSON.parse(row.state)
    : {
        orders: { rounds: 0 },
        conversation: { heard: {}, replies: {} },
        reports: {},
        ledger: { posted: {}, unposted: {} },
      };
  return { head: row?.head ?? null, record };
}

export const saveRecord = (db: Database, { repo, number }: RequestKey, head: string | null, record: RequestRecord) =>
  upsert(db, "requests", { repo, number }, { head, state: JSON.stringify(record) });
