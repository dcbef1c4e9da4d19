import { html } from "hono/html";
import { type AuditEvent, gistOf, outcomeOf, requestName } from "../audit/index.js";
import type { RequestKey } from "../database.js";
import { badge, button, linked, type Markup, moment, page, requestLink, section, table } from "./layout.js";

export const pageSize = 30;

export function reviewsTable(reviews: AuditEvent<"review">[], whenEmpty: string): Markup {
  const rows = reviews.map(({ data, ...event }) => [
    html`<a href="reviews/${event.review}">${data.title.slice(0, 100) || "Untitled"}</a>`,
    requestLink(event),
    moment(event.at),
    html`${badge(outcomeOf(data))} ${badge(data.verdict)}`,
    data.findings,
    data.usage.modelCalls,
  ]);
  return table(["Review", "Request", "When", "Outcome", "#Findings", "#Model calls"], rows, whenEmpty);
}

export function errorsTable(errors: AuditEvent<"error">[]): Markup {
  const rows = errors.map((event) => [event.data.message, requestLink(event), moment(event.at)]);
  return table(["What", "Where", "When"], rows, "No errors.");
}

export function historyTable(events: AuditEvent[], whenEmpty: string): Markup {
  const rows = events.map((event) => [
    event.kind === "review"
      ? html`<a href="reviews/${event.review}">${gistOf(event)}</a>`
      : linked(gistOf(event), event.finding),
    badge(event.kind),
    moment(event.at),
  ]);
  return table(["What", "Kind", "When"], rows, whenEmpty);
}

export const searchForm = (words = ""): Markup =>
  html`<form action="reviews" role="search">
    <input name="q" value="${words}" aria-label="Search reviews" placeholder="Repository, #number, title, commit or file" />
    <button>Search</button>
  </form>`;

/** `events` holds one more than a page if there are older ones. */
function paged<Event extends AuditEvent>(
  events: Event[],
  query: Record<string, string>,
  show: (some: Event[]) => Markup,
): Markup[] {
  const shown = events.slice(0, pageSize);
  const older = new URLSearchParams({ ...query, before: String(shown.at(-1)?.id) });
  return [show(shown), ...(events.length > pageSize ? [html`<p><a href="?${older.toString()}">Older</a></p>`] : [])];
}

export const reviewsPage = (events: AuditEvent<"review">[], q: string): Markup =>
  page(
    "Reviews",
    "./",
    section("Reviews", [searchForm(q), ...paged(events, { q }, (some) => reviewsTable(some, "No review matches."))]),
  );

export const errorsPage = (events: AuditEvent<"error">[]): Markup =>
  page("Errors", "./", section("Errors", paged(events, {}, errorsTable)));

/** `open`: only then can it be reviewed again. */
export function requestPage(
  key: RequestKey,
  events: AuditEvent[],
  now: { open: boolean; why?: string; token: string },
): Markup {
  const query = { repo: key.repo, number: String(key.number) };
  const history = (some: AuditEvent[]) => historyTable(some, "Nothing is recorded.");
  const state = now.open
    ? html`<p>${now.why || "It is open, and waits for nothing."}</p>${button("Review again", "retry", { ...query, token: now.token })}`
    : html`<p class="quiet">It is not known to be open.</p>`;
  return page(
    requestName(key),
    "./",
    html`${section("Now", state)}${section("History", paged(events, query, history))}`,
  );
}
