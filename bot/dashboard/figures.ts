import { sql } from "kysely";
import { type ReviewEvent, reviewStatuses } from "../../agent/review/index.js";
import { dayMs, quantile, sum } from "../../util/index.js";
import { type AuditEvent, eventsOf, listEvents, outcomeOf } from "../audit/index.js";
import type { Database } from "../database.js";
import { healthOf } from "../health.js";
import { waitingJobs } from "../jobs/index.js";

const windowDays = 7;
export const lately = `in the last ${windowDays} days`;
/** In their order. */
export const phaseNames: Record<string, string> = {
  queue: "Waiting in the queue",
  fetch: "Fetching the change",
  ground: "Build, analyzers and rules",
  run: "Running the code",
  "check-model": "Checking the model",
  inspect: "Model reading",
  fix: "Fixes",
  publish: "Posting",
} satisfies Record<"queue" | "fetch" | Extract<ReviewEvent, { type: "phase" }>["phase"] | "publish", string>;
const recent = 10;

export interface Rate {
  hits: number;
  of: number;
}

/** Everything on the dashboard and in the metrics. It comes from the database, so all processes agree. */
export async function figuresOf(db: Database) {
  const since = Date.now() - windowDays * dayMs;
  const statuses = Object.fromEntries([...reviewStatuses, "cancelled"].map((status) => [status, 0]));
  const caches = { steps: { hits: 0, of: 0 }, responses: { hits: 0, of: 0 }, prefix: { hits: 0, of: 0 } };
  function tally(rate: Rate, hits: number, of: number) {
    rate.hits += hits;
    rate.of += of;
  }
  let reviews: AuditEvent<"review">[] = [];
  let modelMs = 0;
  for await (const event of eventsOf(db, { kinds: ["review"], since })) {
    const { effort, usage } = event.data;
    const outcome = outcomeOf(event.data);
    statuses[outcome] = (statuses[outcome] ?? 0) + 1;
    tally(caches.steps, effort.steps.reused, effort.steps.asked);
    tally(caches.responses, effort.replies.reused, effort.replies.asked);
    tally(caches.prefix, usage.cachedTokens, usage.promptTokens);
    modelMs += effort.modelMs;
    reviews = [event, ...reviews.slice(0, recent - 1)];
  }

  const feedback = (await listEvents(db, { kinds: ["feedback"], since })).map(({ data }) => data);
  const errors = await listEvents(db, { kinds: ["error"], since });
  return {
    statuses,
    caches,
    modelMs,
    reviews,
    health: await healthOf(db),
    jobs: await waitingJobs(db),
    feedback: {
      count: feedback.length,
      total: spread(feedback.map(({ total }) => total)),
      phases: Object.keys(phaseNames).map((name) => ({
        name,
        ...spread(feedback.map(({ phases }) => phases[name] ?? 0)),
      })),
    },
    errorCount: errors.length,
    errors: errors.slice(-recent).reverse(),
    rules: await outcomesByRule(db),
  };
}
export type Figures = Awaited<ReturnType<typeof figuresOf>>;

const spread = (values: number[]) => ({ median: quantile(values, 0.5) ?? 0, p95: quantile(values, 0.95) ?? 0 });

/** The events that give a finding each outcome. */
const kindsOf = {
  accepted: ["addressed"],
  dismissed: ["dismissed"],
  open: ["posted", "withheld", "reopened"],
} as const;
export const outcomes = Object.keys(kindsOf) as (keyof typeof kindsOf)[];

/**
 * Over all time, the most dismissed first. Each finding counts once, by the last thing that happened to it, whether or
 * not it had a comment.
 */
async function outcomesByRule(db: Database) {
  // For a finding without a comment, version 0.1 recorded its dismissal only as a waiver.
  const waived = sql<boolean>`kind = 'waived' and data like '%"waiver":{"kind":"dismissal"%'`;
  const lasts = db
    .selectFrom("audit")
    .select([sql<number>`max(id)`.as("id"), sql<string | null>`max(rule)`.as("rule")])
    .where((where) => where("kind", "in", Object.values(kindsOf).flat()).or(waived))
    .groupBy(["repo", "number", "finding"])
    .having(sql<boolean>`min(kind) <> 'waived' or max(kind) <> 'waived'`);
  const count = (...kinds: string[]) => sql<number>`sum(case when kind in (${sql.join(kinds)}) then 1 else 0 end)`;
  const rows = await db
    .selectFrom(lasts.as("last"))
    .innerJoin("audit", "audit.id", "last.id")
    .select([
      "last.rule",
      count(...kindsOf.accepted).as("accepted"),
      count(...kindsOf.dismissed, "waived").as("dismissed"),
    ])
    .select(count(...kindsOf.open).as("open"))
    .groupBy("last.rule")
    .execute();
  return rows
    .map(({ rule, ...counts }) => ({
      rule: rule ?? "model",
      ...counts,
      found: sum(Object.values(counts)),
    }))
    .sort((a, b) => b.dismissed - a.dismissed || b.found - a.found || a.rule.localeCompare(b.rule));
}
