import { findingText, inert, oneLine, placeOf } from "../../agent/report/index.js";
import type { Finding } from "../../policies/index.js";
import { InputError, shortCommit } from "../../util/index.js";
import type { Database } from "../database.js";
import { type AuditEvent, type EventData, eventsOf, listEvents, type Query, requestName } from "./events.js";
import type { EventKind } from "./kinds.js";

const urlOf = ({ url }: { url: string }) => url;

export const outcomeOf = ({ cancelled, status }: EventData["review"]): string => (cancelled ? "cancelled" : status);

export const waiverText = ({ kind, owner, rationale }: NonNullable<Finding["waiver"]>): string =>
  `${kind} by ${owner}: ${rationale}`;

function findingGist(finding: Finding): string {
  const { waiver, severity, title } = finding;
  const why = waiver ? ` (${waiverText(waiver)})` : "";
  return `${severity} ${placeOf(finding)} ${title}${why}`;
}

const gists: { [Kind in EventKind]: (data: EventData[Kind]) => string } = {
  review: (data) =>
    `${shortCommit(data.provenance.head)} ${outcomeOf(data)}, ${data.verdict}, findings: ${data.findings}`,
  finding: findingGist,
  unconfirmed: findingGist,
  waived: findingGist,
  "tool-call": ({ name, args }) => `${name} ${JSON.stringify(args)}`,
  posted: urlOf,
  addressed: urlOf,
  dismissed: urlOf,
  reopened: urlOf,
  withheld: ({ reason }) => reason,
  feedback: ({ head, total }) => `${shortCommit(head)} after ${(total / 1000).toFixed(1)} s`,
  command: ({ by, text }) => `${by}: ${text.slice(0, 200)}`,
  report: ({ name, commit, withdrawn, failed }) =>
    `${name} for ${shortCommit(commit)}${withdrawn ? ", withdrawn" : failed ? ", failed" : ""}`,
  note: ({ id, action, by, paths, text }) => `${id} ${action} by ${by}, for ${paths}: ${text}`,
  retry: ({ by }) => `asked for by ${by}`,
  gate: ({ action, reasons }) => [action, reasons.join("; ")].filter(Boolean).join(": "),
  alert: ({ reasons }) => reasons.join("; "),
  closed: ({ merged, head }) => `${merged ? "merged" : "closed"} at ${shortCommit(head)}`,
  error: ({ message }) => message,
};

/** One line of plain text about an event. */
export const gistOf = <Kind extends EventKind>({ kind, data }: { kind: Kind; data: EventData[Kind] }): string =>
  gists[kind](data);

export function eventLine(event: AuditEvent): string {
  const { at, kind, finding } = event;
  const about = [finding ?? (kind === "review" && event.review), oneLine(gistOf(event))].filter(Boolean).join(" ");
  return `${at.slice(0, 19)}Z  ${requestName(event, "")}  ${kind.padEnd(11)} ${about}`;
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

/** A model that was not needed, or not reached, has only its name. */
const modelText = ({ model, modelId, modelCheck }: EventData["review"]["provenance"]): string =>
  [model || "none", modelId, modelCheck && `(first-use check: ${modelCheck})`].filter(Boolean).join(" ");

/** What a review was made from, by name. */
export const groundsOf = ({
  provenance: p,
  settingsHash,
  reportHashes,
}: EventData["review"]): Record<string, string> => ({
  commits: `${p.base} to ${p.head}`,
  model: modelText(p),
  prompts: p.promptsHash,
  policy: p.policyHash,
  settings: settingsHash,
  ...Object.fromEntries(Object.entries(reportHashes).map(([name, hash]) => [`report ${name}`, hash])),
});

async function story(db: Database, query: Query): Promise<string> {
  const history = await listEvents(db, query);
  const origin = (history.find(({ kind }) => kind === "posted") ?? history[0])?.review;
  const lines: string[] = [];
  const ofOrigin = origin ? await listEvents(db, { review: origin }) : [];
  for (const event of ofOrigin) {
    if (event.finding === query.finding && "evidence" in event.data) lines.unshift(findingText(event.data), "");
    if (event.kind !== "review") continue;
    const { provenance, title, url } = event.data;
    const facts = {
      request: `${title} (${url})`,
      review: `${origin}, ${event.at}, Proofmark ${provenance.version}`,
      ...groundsOf(event.data),
    };
    lines.push(...Object.entries(facts).map(([name, value]) => `${`${name}:`.padEnd(9)} ${oneLine(value)}`));
  }
  const calls = ofOrigin.filter(({ kind }) => kind === "tool-call").map((call) => `  ${oneLine(gistOf(call))}`);
  return inert(
    [...lines, "", "Tool calls:", ...calls, "", "History:", ...history.map((e) => `  ${eventLine(e)}`)].join("\n"),
  );
}
