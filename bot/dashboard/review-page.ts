import { html } from "hono/html";
import { placeOf, tokensUsed, withCodeSpans } from "../../agent/report/index.js";
import type { Rule } from "../../policies/index.js";
import { capitalised, mapValues } from "../../util/index.js";
import {
  type AuditEvent,
  type EventKind,
  groundsOf,
  outcomeOf,
  requestName,
  type Trace,
  waiverText,
} from "../audit/index.js";
import { phaseNames } from "./figures.js";
import { badge, duration, linked, type Markup, moment, page, requestLink, section, table } from "./layout.js";
import { historyTable } from "./lists.js";

const facts = (entries: Record<string, Markup | string | undefined>) =>
  html`<dl>${Object.entries(entries).map(([name, value]) => value && html`<dt>${capitalised(name)}</dt><dd>${value}</dd>`)}</dl>`;

const code = (text?: string) => text && html`<code>${text}</code>`;

/** Findings and rules mark names with backticks. */
const withCode = (text = "") => text && html`${withCodeSpans(text, code)}`;

/** The events that only a review's own page shows. */
export const detailKinds: EventKind[] = ["tool-call", "finding", "waived", "unconfirmed"];

/** One review: its outcome, findings and trace. Once the trace has expired, the audit record's tool calls stand in. */
export function reviewPage(
  review: AuditEvent<"review">,
  events: AuditEvent[],
  trace: Trace | undefined,
  origins: Map<string, string>,
): Markup {
  const { title, url, verdict, summary, failures, notes, build, ...data } = review.data;
  const outcome = facts({
    Request: linked(url, title),
    History: requestLink(review, "../"),
    Outcome: html`${badge(outcomeOf(review.data))} ${badge(verdict)} ${badge(data.mode)} ${moment(review.at)}`,
    Summary: withCode(summary),
    Failures: failures.join("; "),
    Notes: notes.join(" "),
    Build: build && [build.status, build.detail].filter(Boolean).join(": "),
    ...mapValues(groundsOf(review.data), code),
  });
  const files = data.coverage.files
    .slice(0, 500)
    .map((file) => [html`<code>${file.path}</code>`, file.status, file.reason ?? ""]);
  const history = events.filter(({ kind }) => kind !== "review" && !detailKinds.includes(kind));
  const findings = events.flatMap(finding);
  return page(
    requestName(review),
    "../",
    html`${section("Review", outcome)}
    ${section("Findings", findings.length ? findings : html`<p class="quiet">None.</p>`)}
    ${
      trace
        ? section(
            "Trace",
            trace.map((event) => step(event, origins)),
          )
        : section("Trace", events.flatMap(auditedCall), "expired; these are its tool calls")
    }
    <div class="pair">
      ${section("Coverage", table(["File", "Status", "Reason"], files, "No files changed."))}
      ${section("Afterwards", historyTable(history, "Nothing was posted."))}
    </div>`,
  );
}

function finding(event: AuditEvent): Markup[] {
  if (!("evidence" in event.data)) return [];
  const { severity, title, why, fix, ruleId, fingerprint, evidence, waiver } = event.data;
  const waived = waiver && waiverText(waiver);
  return [
    html`<details>
      <summary>${badge(severity)} ${event.kind === "finding" ? "" : badge(event.kind)} ${withCode(title)} <small>${placeOf(event.data)}</small></summary>
      ${facts({ Why: withCode(why), Fix: withCode(fix), Rule: code(ruleId), Id: code(fingerprint), Waived: waived })}
      ${evidence.map((quoted) => html`<small>${placeOf(quoted)}</small><pre>${quoted.quote}</pre>`)}
    </details>`,
  ];
}

const toolCall = (call: { name: string; args: object; result: string }, when = "") =>
  html`<details>
    <summary>${badge("tool")} <code>${call.name} ${JSON.stringify(call.args).slice(0, 200)}</code> <small>${when}</small></summary>
    <pre>${call.result}</pre>
  </details>`;

const auditedCall = (event: AuditEvent) => (event.kind === "tool-call" ? [toolCall(event.data)] : []);

function step(event: Trace[number], origins: Map<string, string>): Markup {
  const when = `at ${duration(event.afterMs)}`;
  if (event.type === "phase")
    return html`<p><b>${phaseNames[event.phase] ?? event.phase}</b> <small>${when}</small></p>`;
  if (event.type === "tool-call") return toolCall(event, when);
  if (event.type === "dropped") {
    return html`<p>${badge("dropped")} ${withCode(event.claim.title)} <small>${event.reason}, ${when}</small></p>`;
  }
  if (event.type === "reused") {
    const origin = origins.get(event.key);
    const where = origin
      ? html`<a href="${origin}#${event.key}">an earlier review</a>`
      : "a review whose trace is not kept";
    return html`<p>${badge("reused")} An answer from ${where} <small>${when}</small></p>`;
  }
  // Traces that version 0.1 stored have only the last question.
  const { messages = [{ role: "user", content: event.question }] } = event;
  return html`<details id="${event.key}">
    <summary>${badge("model")} ${tokensUsed(event.usage)}
      in ${duration(event.milliseconds)} <small>${when}</small></summary>
    ${[...messages, { role: "reply", content: event.reply }].map(({ role, content }) => html`<small>${role}</small><pre>${content}</pre>`)}
  </details>`;
}

export const rulePage = ({ id, title, category, severity, rationale, remedy, cwe }: Rule): Markup =>
  page(
    id,
    "../".repeat(id.split("/").length),
    section(
      title,
      facts({
        Kind: html`${badge(severity)} ${category}`,
        Why: withCode(rationale),
        Fix: withCode(remedy),
        CWE: cwe?.toString(),
      }),
    ),
  );
