import { bullets, codeSpan, paragraphs } from "../../agent/report/index.js";
import { fingerprintPattern } from "../../policies/index.js";
import { unique } from "../../util/index.js";
import type { Thread } from "../forges/index.js";
import type { Mark } from "../marker.js";
import { marksIn, type Page } from "../page.js";

const anyId = new RegExp(String.raw`\b${fingerprintPattern}\b`, "gi");

/** A finding that a command can name. */
export interface Target {
  /** Its id now, and the one that its comment shows. */
  ids: string[];
  /** Its mark on the page, if it has a comment. */
  mark?: Mark;
  /** Inert Markdown. */
  label: string;
}

/** Those whose comment is in one of the wanted threads. */
export function inThreads<T extends Target>(targets: T[], page: Page, isWanted: (thread: Thread) => boolean): T[] {
  const marks = marksIn(page, isWanted);
  return targets.filter(({ mark }) => mark && marks.includes(mark));
}

/** Exactly what a command names: those with its ids, or else its thread's only finding. Any doubt gives a question. */
export function choose<T extends Target>(
  { verb, ids, rest }: { verb: string; ids: string[]; rest: string },
  thread: Thread,
  page: Page,
  targets: T[],
): T[] | string {
  const named = (id: string) => targets.find((one) => one.ids[0] === id) ?? targets.find((one) => one.ids.includes(id));
  const unknown = ids.find((id) => !named(id));
  if (unknown) return `The latest review has no finding ${codeSpan(unknown.slice(0, 40))}, so I did nothing.`;
  if (ids.length) return unique(ids.flatMap((id) => named(id) ?? []));

  const own = inThreads(targets, page, (other) => other === thread);
  const near = inThreads(targets, page, ({ handle }) => handle !== undefined && handle === thread.handle);
  const example = `\`@proofmark ${verb} ID${verb === "dismiss" ? " REASON" : ""}\``;
  const stray = rest.match(anyId)?.some((id) => !own[0]?.ids.includes(id.toLowerCase()));
  if (stray) return `That names another finding, so I did nothing. Put the id right after the verb: ${example}.`;
  if (own.length === 1 && near.length <= 1) return own;
  if (!near.length) return `No finding of the latest review belongs to this thread. Give its id: ${example}.`;
  const choices = near.map(({ ids: [id = ""], label }) => `${codeSpan(id)} ${label}`);
  return paragraphs(`Which do you mean? Give one id or several: ${example}.`, bullets(choices));
}
