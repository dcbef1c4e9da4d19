import { findingText, inert, oneLine, placeOf } from "../../agent/report/index.js";
import { InputError } from "../../util/index.js";
import type { Database } from "../database.js";
import { type AuditEvent, eventsOf, listEvents, type Query } from "./events.js";

/** One line of plain text about an event. */
export function gistOf(event: AuditEvent): string {
  const short = (commit: string) => commit.slice(0, 10);
  switch (event.kind) {
    case "review": {
      const { provenance, cancelled, status, verdict, findings } = event.data;
      return `${short(provenance.head)} ${cancelled ? "cancelled" : status}, ${verdict}, findings: ${findings}`;
    }
    case "finding":
    case "unconfirmed":
    case "waived": {
      const { waiver, severity, title } = event.data;
      const why = waiver ? ` (${waiver.kind} by ${waiver.owner}: ${waiver.rationale})` : "";
      return `${severity} ${placeOf(event.data)} ${title}${why}`;
    }
    case "tool-call":
      return `${event.data.name} ${JSON.stringify(event.data.args)}`;
    case "withheld":
      return event.data.reason;
    case "feedback":
      return `${short(event.data.head)} after ${(event.data.total / 1000).toFixed(1)} s`;
    case "command":
      return `${event.data.by}: ${event.data.text.slice(0, 200)}`;
    case "report":
      return `${event.data.name} for ${short(event.data.commit)}${event.data.withdrawn ? ", withdrawn" : event.data.failed ? ", failed" : ""}`;
    case "note":
      return `${event.data.id} ${event.data.action} by ${event.data.by}, for ${event.data.paths}: ${event.data.text}`;
    case "retry":
      return `asked for by ${event.data.by}`;
    case "gate":
      return [event.data.action, event.data.reasons.join("; ")].filter(Boolean).join(": ");
    case "alert":
      return event.data.reasons.join("; ");
    case "closed":
      return `${event.data.merged ? "merged" : "closed"} at ${short(event.data.head)}`;
    case "error":
      return event.data.message;
    default:
      return event.data.url;
  }
}

export function eventLine(event: AuditEvent): string {
  const { at, repo, number, kind, finding } = event;
  const about = [finding ?? (kind === "review" && event.review), oneLine(gistOf(event))].filter(Boolean).join(" ");
  return `${at.slice(0, 19)}Z  ${repo}${number ? `#${number}` : ""}  ${kind.padEnd(11)} ${about}`;
}

/** Why a comment was made and what became of it, from the audit record alone. `subject` is a finding's id or a comment's URL. */
export async function explain(db: Database, subject: string, scope: Query): Promise<string> {
  const about: Query[] = [];
  if (/^https?:/.test(subject)) {
    // On the page of changed files, a comment has another address.
    const url = subject.replace(/\/(files|diffs)#/, "#").replace(/#r(?=\d)/, "#discussion_r");
    for await (const { repo, number, finding, data } of eventsOf(db, { ...scope, kinds: ["posted"] })) {
      if (data.url === url) about.push({ repo, number, finding });
    }
  } else {
    const events = await listEvents(db, { repo: scope.repo, number: scope.number, finding: subject.toLowerCase() });
    const requests = new Map(
      events.map(({ repo, number, finding }) => [`${repo}#${number}`, { repo, number, finding }]),
    );
    about.push(...requests.values());
  }
  if (!about.length) throw new InputError(`the audit record has no finding or comment ${oneLine(subject)}`);
  return (await Promise.all(about.map((query) => story(db, query)))).join("\n\n");
}

async function story(db: Database, query: Query): Promise<string> {
  const history = await listEvents(db, query);
  const origin = (history.find(({ kind }) => kind === "posted") ?? history[0])?.review;
  const lines: string[] = [];
  const ofOrigin = origin ? await listEvents(db, { review: origin }) : [];
  for (const event of ofOrigin) {
    if (event.finding === query.finding && "evidence" in event.data) lines.unshift(findingText(event.data), "");
    if (event.kind !== "review") continue;
    const { provenance: p, title, url, settingsHash, reportHashes } = event.data;
    const facts = {
      request: `${title} (${url})`,
      review: `${origin}, ${event.at}, Proofmark ${p.version}`,
      commits: `${p.base} to ${p.head}`,
      model: p.model ? `${p.model} ${p.modelId} (first-use check: ${p.modelCheck})` : "none",
      prompts: p.promptsHash,
      policy: p.policyHash,
      settings: settingsHash,
      ...Object.fromEntries(Object.entries(reportHashes).map(([name, hash]) => [`report ${name}`, hash])),
    };
    lines.push(...Object.entries(facts).map(([name, value]) => `${`${name}:`.padEnd(9)} ${oneLine(value)}`));
  }
  const calls = ofOrigin.filter(({ kind }) => kind === "tool-call").map((call) => `  ${oneLine(gistOf(call))}`);
  return inert(
    [...lines, "", "Tool calls:", ...calls, "", "History:", ...history.map((e) => `  ${eventLine(e)}`)].join("\n"),
  );
}
