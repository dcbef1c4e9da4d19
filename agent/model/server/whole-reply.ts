import { cutOff, emptyReply } from "../failures.js";
import { isJson } from "../quotes.js";
import { ModelError } from "../types.js";
import type { Received } from "./read-stream.js";
import { restore } from "./special-text.js";
import { jsonIn, jsonSoFar, startsAsObject, withoutThoughts } from "./unwrap.js";

/** LM Studio applies the schema to the thoughts, and so reports the whole reply as thoughts. */
function saidIn({ call, text, thought }: Received, isReply: (thought: string) => boolean): string {
  const said = withoutThoughts(text);
  return restore(call.schema && !said.trim() && isReply(thought) ? thought : said);
}

/** The text of a reply that is still being written. */
export function replySoFar(received: Received): string {
  const said = saidIn(received, startsAsObject);
  return received.call.schema ? jsonSoFar(said) : said;
}

/** The reply's text. Refuses whatever is less than a whole answer. */
export function wholeReply(received: Received): string {
  const { call, last } = received;
  const text = saidIn(received, (thought) => last.finish === "stop" && isJson(thought));
  const json = call.schema && jsonIn(text);

  if (!text.trim() && hasThoughts(received)) {
    throw new ModelError("malformed", "the model wrote only thoughts and no reply; switch thinking off on the server");
  }
  if (last.finish === "length" && !(json && /\s{8}$/.test(text))) throw cutOff(call.maxTokens);
  if (/^(content_filter|abort|error)$/.test(last.finish ?? "")) {
    throw new ModelError("cut-off", `the model server stopped the reply (${last.finish})`);
  }
  if (!text.trim()) throw emptyReply();
  return json?.trim() ?? text;
}

const hasThoughts = ({ text, thought }: Received) => thought.trim() !== "" || withoutThoughts(text) !== text;

/** Under a schema, words before any JSON are thoughts whose block the chat template opened. */
export const ranOutThinking = (received: Received): boolean =>
  received.last.finish === "length" &&
  !received.endsInBlanks &&
  (hasThoughts(received) || (received.call.schema !== undefined && /^\s*\p{L}/u.test(received.text)));

export function refuseCutPrompt({ prompt, last: { promptTokens } }: Received): void {
  const fewest = fewestTokens(prompt);
  if (promptTokens && promptTokens < fewest) {
    const counts = `it read ${promptTokens} tokens of at least ${fewest}`;
    throw new ModelError("overflow", `the model server cut the prompt (${counts}); raise its context size`);
  }
}

/**
 * Tokenizers split text into words, numbers and runs of signs before they make tokens, so no count can be far below
 * the number of such pieces. The margin is for those that split less.
 */
function fewestTokens(text: string): number {
  const pieces = text.match(/[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+\s*/gu) ?? [];
  return Math.floor(pieces.length * 0.9);
}
