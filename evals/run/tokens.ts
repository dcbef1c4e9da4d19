import { basename } from "node:path";
import { startLlama } from "../../agent/model/embedded/llama.js";
import { estimateTokens, type Message } from "../../agent/model/index.js";
import { InputError, memoize, messageOf, sharedEnds } from "../../util/index.js";
import type { Exchange } from "./types.js";

export interface Tokenizer {
  name: string;
  tokenize(text: string): number[];
}

export async function openTokenizer(file: string): Promise<Tokenizer> {
  try {
    const settings = { vocabOnly: true, gpuLayers: 0, ignoreMemorySafetyChecks: true };
    const vocabulary = await (await startLlama()).loadModel({ modelPath: file, ...settings });
    return { name: basename(file), tokenize: (text) => vocabulary.tokenize(text) };
  } catch (error) {
    throw new InputError(`cannot read a vocabulary from ${file}: ${messageOf(error)}`);
  }
}

/**
 * Tokens read once plus tokens written: what the exchanges would cost with a prefix cache that forgets nothing.
 * Without a tokenizer, each request's reported size is scaled by the share of its text that is new.
 */
export function tokensSpent(exchanges: Exchange[], tokenizer?: Tokenizer): number {
  const encode = memoize((text: string) => (tokenizer ? tokenizer.tokenize(text) : [...Buffer.from(text)]));
  // ChatML spends three tokens on opening a message and two on closing it.
  const opening = (role: Message["role"]) => ["<|im_start|>", role, "\n"];
  const closing = ["<|im_end|>", "\n"];

  const cached: (number | string)[][] = [];
  let total = 0;
  for (const { messages, reply } of exchanges) {
    const input = messages
      .flatMap(({ role, content }) => [opening(role), encode(content), closing].flat())
      .concat(opening("assistant"));
    const read = input.length - Math.max(0, ...cached.map((earlier) => sharedEnds(earlier, input).start));
    const written = encode(reply.text);
    cached.push(input.concat(written));
    const { promptTokens, outputTokens } = reply.usage;
    // The text of thoughts is not kept, so the engine's count of them stands.
    const counted = read + written.length + (reply.thoughtTokens ?? 0);
    total += tokenizer ? counted : (promptTokens * read) / input.length + outputTokens;
  }
  return Math.round(total);
}

export function tokenSource(exchanges: Exchange[], tokenizer?: Tokenizer): string {
  if (tokenizer) return `counted with ${tokenizer.name}`;
  const estimated = exchanges.every(
    ({ reply: { text, usage, thoughtTokens = 0 } }) => usage.outputTokens - thoughtTokens === estimateTokens(text),
  );
  return estimated ? "estimated from bytes, which errs on the high side" : "from the engine's figures";
}
