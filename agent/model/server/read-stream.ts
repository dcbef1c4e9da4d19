import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { text as wholeText } from "node:stream/consumers";
import { errorText, type HttpResponse, messageOf, parseJson, pickBy } from "../../../util/index.js";
import { cacheHeader } from "../cache-header.js";
import { serverEvents } from "../events.js";
import { contentOf } from "../turns.js";
import { estimateTokens, ModelError, type Reply, type TokenUsage } from "../types.js";
import type { Call, Part } from "./dialects/types.js";
import { type Connection, Interruption, Refusal } from "./http.js";

/** What one response has brought so far. */
export class Received {
  text = "";
  thought = "";
  readonly tokens: NonNullable<Reply["tokens"]> = [];
  /** The latest that the server said of each. */
  readonly last: Part = {};
  readonly stored: boolean;

  constructor(
    readonly call: Call,
    private readonly response: HttpResponse,
  ) {
    this.stored = response.headers[cacheHeader.name] === cacheHeader.hit;
  }

  get prompt(): string {
    return contentOf(this.call.messages);
  }

  /** Zero is how some servers say that they do not count. */
  get usage(): TokenUsage {
    return {
      promptTokens: this.last.promptTokens || estimateTokens(this.prompt),
      cachedTokens: this.last.cachedTokens ?? 0,
      outputTokens: this.last.outputTokens || estimateTokens(this.thought + this.text),
    };
  }

  /** A grammar that allows any amount of white space lets a model write nothing else. */
  get endsInBlanks(): boolean {
    return this.text.length >= mostBlanks && !this.text.slice(-mostBlanks).trim();
  }

  /** Reads to the end, or until `enough`, which is asked after each part. Leaving tells the server to stop. */
  async read(quote: Connection["quote"], enough: () => boolean): Promise<void> {
    // No token is this long on average, so a server that gets here is not keeping to the limit.
    const mostCharacters = 4000 + 12 * this.call.maxTokens;
    for await (const event of eventsOf(this.response, 2 ** 20 + 500 * mostCharacters)) {
      if (event === "[DONE]") {
        this.last.finish ??= "stop";
        return;
      }
      this.add(event, quote);
      if (enough()) return;
      if (this.last.finish) continue;
      if (this.endsInBlanks || this.text.length + this.thought.length > mostCharacters) {
        this.last.finish = "length";
        return;
      }
    }
    if (!this.last.finish) throw new Interruption("cut-off", stoppedEarly);
  }

  private add(event: string, quote: Connection["quote"]): void {
    const value = parseJson<{ error?: unknown }>(event);
    if (value?.error) throw new Refusal(500, quote(errorText(event)));
    const part = this.call.server.dialect.part.safeParse(value).data;
    if (!part) throw new ModelError("malformed", `the model server's answer is no chat reply: ${quote(event)}`);
    this.text += part.text ?? "";
    this.thought += part.thought ?? "";
    for (const { token, logprob } of part.logprobs ?? []) {
      this.tokens.push({ text: token, probability: Math.exp(logprob) });
    }
    Object.assign(
      this.last,
      pickBy({ ...part }, (given) => given != null),
    );
  }
}

const mostBlanks = 400;
const stoppedEarly = "the model server stopped before the end of its reply";

/** Server-sent events, JSON lines, or the single reply of a server that does not stream. */
async function* eventsOf({ headers, body }: HttpResponse, mostBytes: number): AsyncGenerator<string> {
  async function* bounded() {
    let bytes = 0;
    for await (const chunk of body) {
      bytes += chunk.length;
      if (bytes > mostBytes) throw new ModelError("cut-off", "the model server's answer does not end");
      yield chunk;
    }
  }
  const type = String(headers["content-type"]);
  try {
    if (type.includes("event-stream")) return yield* serverEvents(bounded());
    if (!type.includes("ndjson")) return yield await wholeText(bounded());
    // Leaving early breaks the input when the loop no longer listens, and readline passes that error on.
    const input = Readable.from(bounded()).on("error", () => {});
    for await (const line of createInterface({ input }).on("error", () => {})) if (line.trim()) yield line;
  } catch (error) {
    if (error instanceof ModelError) throw error;
    throw new Interruption("cut-off", `${stoppedEarly}: ${messageOf(error)}`);
  } finally {
    // A body that is left unread reports that as an error, which would end the process if nobody listened.
    body.on("error", () => {}).destroy();
  }
}
