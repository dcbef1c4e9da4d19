import { type Selectable, sql } from "kysely";
import type { Review } from "../../agent/review/index.js";
import type { Finding } from "../../policies/index.js";
import { inBatches, pickBy } from "../../util/index.js";
import type { Database, Tables } from "../database.js";
import type { EventKind } from "./kinds.js";

/** What one review cost. */
export interface Effort {
  /** Milliseconds, by phase. */
  phases: Record<string, number>;
  modelMs: number;
  /** Requests to the model, and those of them that a response cache answered. */
  replies: { asked: number; reused: number };
  /** Look-ups of finished steps, and those that were found. */
  steps: { asked: number; reused: number };
}

type CommentEvent = { url: string };

/** What each kind of event records. */
export interface EventData {
  review: Omit<Review, "findings" | "unconfirmed" | "suppressed" | "preExisting"> & {
    title: string;
    url: string;
    mode: string;
    findings: number;
    /** Ended early by a newer push or a shutdown. */
    cancelled: boolean;
    settingsHash: string;
    reportHashes: Record<string, string>;
    effort: Effort;
  };
  finding: Finding;
  unconfirmed: Finding;
  /** By a deviation or a dismissal: see `waiver`. */
  waived: Finding;
  "tool-call": { name: string; args: object; by: string; result: string; resultHash: string };
  posted: CommentEvent;
  addressed: CommentEvent;
  dismissed: CommentEvent;
  reopened: CommentEvent;
  withheld: { reason: string };
  /** The first comments on a commit. Times run from the webhook, in milliseconds. */
  feedback: { head: string; total: number; phases: Record<string, number> };
  command: { by: string; text: string; url: string; reply: string };
  report: { commit: string; name: string; failed: boolean; hash: string; withdrawn?: boolean };
  /** `by` made or removed the standing note. */
  note: { action: "added" | "removed"; id: string; by: string; paths: string; text: string };
  /** The dashboard's button asked for a new review. */
  retry: { by: string };
  gate: { action: string; reasons: string[]; head: string; target: string; tip: string };
  alert: { reasons: string[] };
  closed: { merged: boolean; head: string };
  error: { message: string };
}

export type NewEvent<Kind extends EventKind = EventKind> = {
  [K in Kind]: { kind: K; review?: string; finding?: string; rule?: string; data: EventData[K] };
}[Kind];

export interface Where {
  repo: string;
  number?: number;
}

export const requestName = ({ repo, number }: Where, gap = " "): string => (number ? `${repo}${gap}#${number}` : repo);

export type AuditEvent<Kind extends EventKind = EventKind> = NewEvent<Kind> & Where & { id: number; at: string };

/** Keeps one statement under the databases' limits on parameters. */
const rowsPerInsert = 500;

export async function append(db: Database, { repo, number }: Where, events: NewEvent[]): Promise<void> {
  const at = Date.now();
  const rows = events.map(({ kind, review = null, finding = null, rule = null, data }) => ({
    at,
    kind,
    repo,
    review,
    finding,
    rule,
    number: number ?? null,
    data: JSON.stringify(data),
  }));
  for (const batch of inBatches(rows, rowsPerInsert)) await db.insertInto("audit").values(batch).execute();
}

export interface Query<Kind extends EventKind = EventKind> extends Partial<Where> {
  kinds?: Kind[];
  review?: string;
  finding?: string;
  since?: number;
  /** Not included. */
  until?: number;
}

function matching(db: Database, query: Query) {
  let select = db.selectFrom("audit").selectAll();
  for (const column of ["repo", "number", "review", "finding"] as const) {
    const value = query[column];
    if (value !== undefined) select = select.where(column, "=", value);
  }
  if (query.kinds?.length) select = select.where("kind", "in", query.kinds);
  if (query.since !== undefined) select = select.where("at", ">=", query.since);
  if (query.until !== undefined) select = select.where("at", "<", query.until);
  return select;
}

function eventOf<Kind extends EventKind>({ id, at, data, ...columns }: Selectable<Tables["audit"]>): AuditEvent<Kind> {
  const present = pickBy(columns, (value) => value !== null);
  return { id, at: new Date(at).toISOString(), ...present, data: JSON.parse(data) } as AuditEvent<Kind>;
}

/** Oldest first, read a page at a time. */
export async function* eventsOf<Kind extends EventKind>(
  db: Database,
  query: Query<Kind>,
): AsyncGenerator<AuditEvent<Kind>> {
  const select = matching(db, query).orderBy("id").limit(1000);
  for (let after: number | undefined = 0; after !== undefined; ) {
    const rows: Selectable<Tables["audit"]>[] = await select.where("id", ">", after).execute();
    yield* rows.map(eventOf<Kind>);
    after = rows.at(-1)?.id;
  }
}

/** Newest first, from below the id `before`. Each of `words` must occur in the event; `#12` names a request. */
export async function latestEvents<Kind extends EventKind>(
  db: Database,
  query: Query<Kind>,
  { limit, before, words = "" }: { limit: number; before?: number; words?: string },
): Promise<AuditEvent<Kind>[]> {
  let select = matching(db, query).orderBy("id", "desc").limit(limit);
  if (before) select = select.where("id", "<", before);
  for (const word of words
    .split(/\s+|(?=#\d)/)
    .filter(Boolean)
    .slice(0, 10)) {
    // The data is JSON, in which a quote or a backslash is escaped.
    const pattern = `%${JSON.stringify(word).slice(1, -1).replace(/[%_!]/g, "!$&")}%`;
    select = /^#\d{1,9}$/.test(word)
      ? select.where("number", "=", Number(word.slice(1)))
      : select.where(sql<boolean>`lower(repo || ' ' || data) like lower(${pattern}) escape '!'`);
  }
  return (await select.execute()).map(eventOf<Kind>);
}

export async function listEvents<Kind extends EventKind>(
  db: Database,
  query: Query<Kind>,
): Promise<AuditEvent<Kind>[]> {
  const events: AuditEvent<Kind>[] = [];
  for await (const event of eventsOf(db, query)) events.push(event);
  return events;
}
