import { Listener } from "../listener.js";
import { replySampling, thoughtSampling } from "../sampling.js";
import { contentOf, thoughtEnd, thoughtStart, toTurns } from "../turns.js";
import {
  addUsage,
  type Message,
  type ModelError,
  type ModelRequest,
  noTokens,
  type Reply,
  type TokenUsage,
} from "../types.js";
import type { Call, Server } from "./dialects/types.js";
import { type Connection, retrying } from "./http.js";
import type { Quirks } from "./quirks.js";
import { Received } from "./read-stream.js";
import { defuse } from "./special-text.js";
import { ranOutThinking, refuseCutPrompt, replySoFar, wholeReply } from "./whole-reply.js";

/** What a model whose thinking cannot be switched off gets on top of each reply's limit. */
const unaskedThoughtTokens = 4096;
/** For the chat template's own tokens, and the turns that carry the thoughts. */
const templateTokens = 200;
const askForThoughts: Message = {
  role: "tool",
  content: "Do not reply yet. First think it through, step by step, in plain words.",
};
const askForReply: Message = { role: "tool", content: "Those were your thoughts. Now give your reply." };

interface Parts {
  server: Server;
  connection: Connection;
  quirks: Quirks;
  idleSeconds: number;
  countTokens(text: string): Promise<number>;
}

/** Where and for how long a request is being answered. */
interface Seat {
  slot: number;
  signal: AbortSignal;
}

/**
 * All the HTTP requests that one `ModelRequest` takes. Servers differ in whether they bound thoughts or hold a grammar
 * back until after them, and ignore what they do not know. So thoughts get a request of their own, under the ordinary
 * token limit, and are shown to the model in a second one.
 */
export class Exchange {
  readonly listener: Listener;
  private readonly responses: Received[] = [];

  constructor(
    private readonly request: ModelRequest,
    private readonly parts: Parts,
  ) {
    this.listener = new Listener(request);
  }

  async run(seat: Seat): Promise<Reply> {
    const { request, listener } = this;
    const thoughts = await this.think(seat);
    const received = await this.answer([...request.messages, ...(thoughts?.turns ?? [])], seat);
    const text = listener.stopped ? listener.text : wholeReply(received);
    refuseCutPrompt(received);
    listener.show(text);
    return {
      text,
      usage: this.usage,
      ...(request.probabilities && received.tokens.length > 0 && { tokens: received.tokens }),
      ...(thoughts && { thoughtTokens: thoughts.tokens }),
      ...(listener.stopped && { stopped: true }),
      ...(this.responses.every(({ stored }) => stored) && { stored: true }),
    };
  }

  /** Adds what the failed request cost and wrote. */
  describe(error: ModelError): void {
    if (this.responses.length) Object.assign(error, { usage: this.usage, text: this.listener.text });
  }

  private get usage(): TokenUsage {
    return this.responses.reduce((total, { usage }) => addUsage(total, usage), noTokens());
  }

  /** The turns that show the model its thoughts. They are its own turn, since many templates drop a block of thoughts. */
  private async think(seat: Seat): Promise<{ turns: Message[]; tokens: number } | undefined> {
    const { thinking, messages } = this.request;
    const { server, quirks } = this.parts;
    const maxTokens = thinking && server.canThink && !quirks.thinksAnyway && (await this.roomFor(thinking));
    if (!maxTokens) return undefined;
    const inWords = quirks.skipsThoughts;
    const asked = inWords ? [askForThoughts] : [];
    const call = { ...this.callFor([...messages, ...asked], seat), maxTokens, sampling: thoughtSampling };
    const { thought, text, usage } = await this.send(
      { ...call, thoughts: !inWords },
      seat,
      ({ thought, text }) => thought.trim() !== "" && text.trim() !== "",
    );
    const content = (thought.trim() || text).replaceAll(thoughtStart, "").replaceAll(thoughtEnd, "").trim();
    if (content) return { turns: [...asked, { role: "assistant", content }, askForReply], tokens: usage.outputTokens };
    quirks.skipsThoughts = true;
    return inWords ? undefined : this.think(seat);
  }

  private async answer(messages: Message[], seat: Seat): Promise<Received> {
    const { request, listener, parts } = this;
    const { schema, probabilities } = request;
    const { thinksAnyway } = parts.quirks;
    const call: Call = {
      ...this.callFor(messages, seat),
      schema,
      probabilities,
      thinksAnyway,
      maxTokens: request.maxTokens + (thinksAnyway ? await this.roomFor(unaskedThoughtTokens) : 0),
      sampling: replySampling(request, parts.server.temperature),
      mayStop: request.enough && true,
    };
    const received = await this.send(call, seat, (soFar) => {
      listener.hear(replySoFar(soFar));
      return listener.stopped;
    });
    if (thinksAnyway || listener.stopped || !ranOutThinking(received)) return received;
    parts.quirks.thinksAnyway = true;
    return listener.hasShown ? received : this.answer(request.messages, seat);
  }

  /** As many of these tokens as fit the context beside the prompt and the reply. */
  private async roomFor(wanted: number): Promise<number> {
    const { messages, maxTokens } = this.request;
    const prompt = await this.parts.countTokens(contentOf(messages));
    return Math.max(0, Math.min(wanted, this.parts.server.contextSize - prompt - templateTokens - maxTokens));
  }

  private callFor(messages: Message[], { slot }: Seat) {
    const { server, idleSeconds } = this.parts;
    return { server, slot, idleSeconds, messages: toTurns(messages, defuse) };
  }

  private send(call: Call, { signal }: Seat, enough: (received: Received) => boolean): Promise<Received> {
    const { connection, quirks } = this.parts;
    const { path, optional } = call.server.dialect;
    const attempt = async (): Promise<Received> => {
      const fields = quirks.body(call);
      try {
        const received = new Received(call, await connection.send(path, fields, signal, this.request.fresh));
        this.responses.push(received);
        await received.read(connection.quote, () => enough(received));
        return received;
      } catch (error) {
        if (quirks.learnFrom(error, fields, optional)) return attempt();
        throw error;
      }
    };
    return retrying(attempt, signal, { repeatable: () => !this.listener.hasShown });
  }
}
