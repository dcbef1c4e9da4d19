import { Gauge, Registry } from "prom-client";
import { unique } from "../../util/index.js";
import { jobStates } from "../jobs/queue.js";
import { type Figures, lately, outcomes } from "./figures.js";

/** In Prometheus's text format. No label names a repository. */
export function metricsOf({
  health,
  jobs,
  statuses,
  caches,
  modelMs,
  errorCount,
  feedback,
  rules,
}: Figures): Promise<string> {
  const registry = new Registry();

  const gauge = (name: string, help: string, samples: [Record<string, string>, number][]) => {
    const labelNames = unique(samples.flatMap(([labels]) => Object.keys(labels)));
    const metric = new Gauge({ name: `proofmark_${name}`, help, labelNames, registers: [registry] });
    for (const [labels, value] of samples) metric.set(labels, value);
  };

  gauge(
    "up",
    "Whether the workers, the model and each forge are up.",
    health.map(({ part, up }) => [{ part }, Number(up)]),
  );
  gauge(
    "jobs",
    "Requests that wait, by their job's state.",
    jobStates.map((state) => [{ state }, jobs.filter((job) => job.state === state).length]),
  );
  gauge(
    "reviews",
    `Reviews ${lately}.`,
    Object.entries(statuses).map(([status, count]) => [{ status }, count]),
  );
  gauge(
    "first_feedback_seconds",
    `Time from a webhook to the first comments on its commit, ${lately}.`,
    [{ name: "total", ...feedback.total }, ...feedback.phases].flatMap(({ name: phase, median, p95 }) => [
      [{ phase, percentile: "50" }, median / 1000],
      [{ phase, percentile: "95" }, p95 / 1000],
    ]),
  );
  gauge(
    "cache_hit_ratio",
    `The share of look-ups, or of prompt tokens, that a cache served ${lately}.`,
    Object.entries(caches).map(([cache, { hits, of }]) => [{ cache }, of ? hits / of : 0]),
  );
  gauge("model_busy_seconds", `Time that reviews spent in model requests ${lately}.`, [[{}, modelMs / 1000]]);
  gauge("errors", `Errors ${lately}.`, [[{}, errorCount]]);
  gauge(
    "findings",
    "Findings, by what became of them.",
    rules.flatMap((row) =>
      outcomes.map((outcome): [Record<string, string>, number] => [{ rule: row.rule, outcome }, row[outcome]]),
    ),
  );
  return registry.metrics();
}
