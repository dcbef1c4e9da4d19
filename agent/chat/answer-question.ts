import { maskSecrets } from "../../mcp-servers/repo/index.js";
import type { Finding } from "../../policies/index.js";
import { codeSpan, placeOf, shortQuote } from "../report/index.js";
import { Discussion, questionRoom, type Topic } from "./discussion.js";
import { findingNote, plainNote } from "./notes.js";

interface ThreadQuestion extends Omit<Topic, "places"> {
  /** The finding that the thread is about. */
  finding?: Finding;
  /** The earlier comments, oldest first. */
  thread: { author: string; text: string }[];
  question: string;
  signal?: AbortSignal;
}

/** One reply in a review thread, as Markdown that is not yet inert. */
export async function answerQuestion({ finding, thread, question, signal, ...topic }: ThreadQuestion): Promise<string> {
  const { contextSize } = await topic.model.info(signal);
  const clip = (text: string, length: number) => maskSecrets(text).slice(0, length);
  const perComment = Math.min(600, contextSize / 16);
  const comments = thread.slice(-6).map(({ author, text }) => JSON.stringify([author, clip(text, perComment)]));
  const notes = [
    ...(finding ? [findingNote("The finding in question", finding)] : []),
    ...comments.map((comment) => plainNote(`Earlier comment: ${comment}`)),
  ];
  const discussion = new Discussion({ ...topic, places: finding && [finding, ...finding.evidence] });
  // No character counts as more than a token.
  const { text, quotes, warnings } = await discussion.ask(clip(question, questionRoom(contextSize)), { notes, signal });
  signal?.throwIfAborted();
  const quoted = quotes.map((quote) => `${codeSpan(placeOf(quote))}\n${shortQuote(quote)}`);
  return [text, ...quoted, ...warnings].join("\n\n");
}
