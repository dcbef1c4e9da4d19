import { readFileSync } from "node:fs";
import { html, raw } from "hono/html";
import type { Where } from "../audit/index.js";
import { requestName } from "../audit/index.js";

/** `html` escapes every value but those that it made itself. */
export type Markup = ReturnType<typeof html>;
type Cell = Markup | string | number;

const style = readFileSync(new URL("./style.css", import.meta.url), "utf8");

export const page = (title: string, home: string, body: Markup): Markup => html`<!doctype html>
  <html lang="en">
    <head>
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>${title} · Proofmark</title>
      <style>${raw(style)}</style>
    </head>
    <body>
      <header><a href="${home}">Proofmark</a><span>${title}</span></header>
      <main>${body}</main>
    </body>
  </html>`;

export const section = (title: string, body: Markup | Markup[], note: Markup | string = ""): Markup =>
  html`<section aria-label="${title}"><h2>${title} <small>${note}</small></h2>${body}</section>`;

/** A heading that starts with `#` marks a column of numbers. On a narrow screen each row is a card, led by its first cell. */
export function table(headings: string[], rows: Cell[][], whenEmpty: string): Markup {
  if (!rows.length) return html`<p class="quiet">${whenEmpty}</p>`;
  const kind = (column: number) => (headings[column]?.startsWith("#") ? "number" : "");
  const name = (column: number) => headings[column]?.replace(/^#/, "") ?? "";
  return html`<table>
    <thead><tr>${headings.map((_, column) => html`<th class="${kind(column)}">${name(column)}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell, column) => html`<td class="${kind(column)}" data-label="${name(column)}">${cell}</td>`)}</tr>`)}</tbody>
  </table>`;
}

export const badge = (word: string): Markup => html`<span class="badge ${word}">${word}</span>`;

export const bar = (share: number): Markup =>
  html`<span class="bar"><span style="width:${Math.round(Math.min(1, share || 0) * 100)}%"></span></span>`;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

export const moment = (time: string | number): Markup =>
  html`<time>${new Date(time).toISOString().slice(0, 19).replace("T", " ")}</time>`;

export const requestPath = ({ repo, number }: Where): string =>
  `request?${new URLSearchParams({ repo, number: String(number) })}`;

export const requestLink = (where: Where, root = ""): Markup | string =>
  where.number ? html`<a href="${root}${requestPath(where)}">${requestName(where)}</a>` : where.repo;

/** A link if the text is a web address. */
export const linked = (target: string, name = target): Markup | string =>
  /^https?:\S+$/.test(target) ? html`<a href="${target}" rel="noreferrer">${name}</a>` : target;

export const button = (label: string, action: string, fields: Record<string, string>): Markup =>
  html`<form method="post" action="${action}">
    ${Object.entries(fields).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}" />`)}
    <button>${label}</button>
  </form>`;
