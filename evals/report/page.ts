import { readFileSync } from "node:fs";
import { html, raw } from "hono/html";
import { inert } from "../../agent/report/inert.js";
import type { Summary, Table } from "./summary.js";

export type Markup = ReturnType<typeof html> | string | Markup[];

/** One file that needs no network and runs no script. */
export async function summaryPage({ title, tables, notes }: Summary, above: Markup = "", below: Markup = "") {
  const style = readFileSync(new URL("page.css", import.meta.url), "utf8");
  const [first, ...rest] = tables.map(tableMarkup);
  const page = await html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title} · Proofmark</title><style>${raw(style)}</style>
<h1>${title}</h1>${above}${first}
<ul class="notes">${notes.map((note) => html`<li>${note}</li>`)}</ul>
${rest.length ? html`<h2>Splits</h2>` : ""}${rest}${below}</html>`;
  return inert(String(page));
}

function tableMarkup({ head, rows }: Table) {
  const cell = (text: string) => {
    const [, value, interval] = /^(.*) (\([^(]* to .*)$/.exec(text) ?? [];
    return interval ? html`<td>${value} <small>${interval}</small></td>` : html`<td>${text}</td>`;
  };
  return html`<div class="scroll"><table><thead><tr>${head.map((text) => html`<th>${text}</th>`)}</tr></thead>
<tbody>${rows.map(([label, ...cells]) => html`<tr><th>${label}</th>${cells.map(cell)}</tr>`)}</tbody></table></div>`;
}
