import { html } from "hono/html";
import { capitalised, sum } from "../../util/index.js";
import type { KeptNote } from "../conversation/index.js";
import { type Figures, lately, phaseNames, type Rate } from "./figures.js";
import {
  badge,
  bar,
  button,
  duration,
  linked,
  type Markup,
  moment,
  page,
  requestLink,
  section,
  table,
} from "./layout.js";
import { errorsTable, reviewsTable, searchForm } from "./lists.js";

const percent = ({ hits, of }: Rate) => (of ? `${Math.round((100 * hits) / of)}%` : "–");

const mostWaiting = 100;

export function overviewPage(figures: Figures, notes: KeptNote[], token: string): Markup {
  const { health, jobs, statuses, reviews, feedback, modelMs, errors, errorCount } = figures;
  const reviewCount = sum(Object.values(statuses));
  const tile = (name: string, value: Markup | string | number, note: string) =>
    html`<div class="tile" role="group" aria-label="${name}">${name}<b>${value}</b><small>${note}</small></div>`;
  const upOrDown = (up: boolean) => html`<span class="${up ? "complete" : "incomplete"}">${up ? "up" : "down"}</span>`;
  const part = (shown: number, all: number, path: string) =>
    html`${shown} of ${all} ${lately} · <a href="${path}">all</a>`;
  return page(
    "Times are in UTC",
    "./",
    html`<div class="tiles">${health.map(({ part, up, detail }) => tile(capitalised(part), upOrDown(up), detail))}</div>
      ${waiting(figures)}
      <div class="tiles">
        ${tile("Waiting", jobs.length, `${jobs.filter(({ state }) => state === "running").length} of them running`)}
        ${tile("Reviews", reviewCount, `${lately}; ${reviewCount - (statuses.complete ?? 0)} not complete`)}
        ${tile("First feedback", feedback.count ? duration(feedback.total.median) : "–", `median; p95 ${duration(feedback.total.p95)}`)}
        ${tile("Model busy", duration(modelMs), lately)}
        ${tile("Dismissed", sum(figures.rules.map(({ dismissed }) => dismissed)), `of ${sum(figures.rules.map(({ found }) => found))} findings ever`)}
        ${tile("Errors", errorCount, lately)}
      </div>
      ${section("Latest reviews", [searchForm(), reviewsTable(reviews, "No reviews yet.")], part(reviews.length, reviewCount, "reviews"))}
      ${section("Latest errors", errorsTable(errors), part(errors.length, errorCount, "errors"))}
      <div class="pair">${rules(figures)}${standingNotes(notes, token)}</div>
      <div class="pair">${phases(figures)}${caches(figures)}</div>`,
  );
}

function waiting({ jobs }: Figures): Markup {
  const rows = jobs
    .slice(0, mostWaiting)
    .map((job) => [
      requestLink(job),
      badge(job.state),
      job.why,
      job.runAt && job.state !== "running" ? moment(job.runAt) : "",
    ]);
  const body = table(["Request", "State", "Why", "Next look"], rows, "Nothing is waiting.");
  return section("What waits", body, jobs.length > rows.length ? `${rows.length} of ${jobs.length}` : "");
}

function standingNotes(notes: KeptNote[], token: string): Markup {
  const rows = notes.map(({ repo, id, paths, text, by, url }) => [
    text,
    html`${repo} <code>${paths}</code>`,
    linked(url, by),
    button("Remove", "forget", { repo, id, token }),
  ]);
  return section("Standing notes", table(["Note", "Where", "From", ""], rows, "There are none."));
}

function phases({ feedback }: Figures): Markup {
  const longest = Math.max(...feedback.phases.map(({ median }) => median));
  const rows = feedback.phases.map(({ name, median, p95 }) => [
    phaseNames[name] ?? name,
    bar(median / longest),
    duration(median),
    duration(p95),
  ]);
  const total = ["All together", "", duration(feedback.total.median), duration(feedback.total.p95)];
  const body = table(
    ["Phase", "", "#Median", "#p95"],
    feedback.count ? [...rows, total] : [],
    "Nothing has been posted yet.",
  );
  return section("Time to first feedback", body, `commits: ${feedback.count}`);
}

function caches({ caches: { steps, responses, prefix } }: Figures): Markup {
  const row = (name: string, rate: Rate, unit: string) => [
    name,
    bar(rate.hits / rate.of),
    percent(rate),
    `${rate.of.toLocaleString("en")} ${unit}`,
  ];
  const rows = [
    row("Finished steps", steps, "look-ups"),
    row("Responses", responses, "requests"),
    row("Prompt prefix", prefix, "tokens"),
  ];
  return section("Cache hit rates", table(["Cache", "", "#Hits", "#Out of"], rows, ""));
}

function rules(figures: Figures): Markup {
  const rows = figures.rules.map(({ rule, found, accepted, dismissed, open }) => [
    html`<code>${rule}</code>`,
    dismissed,
    accepted,
    open,
    found,
  ]);
  const body = table(["Rule", "#Dismissed", "#Fixed", "#Neither", "#Found"], rows, "No findings yet.");
  return section("Findings by rule", body, "all time, the most dismissed first");
}
