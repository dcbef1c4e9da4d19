import { randomUUID } from "node:crypto";
import type { z } from "zod";
import { maskSecrets } from "../../mcp-servers/repo/index.js";
import { type Store, sha256, sum } from "../../util/index.js";
import { parseReply, replySchema } from "../model/reply.js";
import { estimateTokens, type Message, type Model, ModelError, type ModelRequest, type Reply } from "../model/types.js";
import { prompt } from "../prompt.js";
import type { OfferedTool } from "../tools/index.js";
import { type Call, callsPerTurn, callsSchema } from "./calls.js";
import type { Meter } from "./meter.js";
import { type CallContext, type Results, runCalls } from "./results.js";
import { Seen } from "./seen.js";

/** The model, and what every conversation with it goes through. */
export interface ModelAccess {
  model: Model;
  /** Answers are kept here, and met again by an equal conversation. */
  store?: Store;
  /** Tells apart the models that have stood behind one name: see `Standing.scope`. */
  scope?: string;
  meter?: Meter;
  signal?: AbortSignal;
}

export interface Question<S extends z.ZodType>
  extends Pick<ModelRequest, "maxTokens" | "thinking" | "probabilities" | "enough"> {
  text: string;
  schema: S;
  /** Makes whole JSON of a reply that was stopped or cut off, or gives undefined if too little of it is there. */
  salvage?(text: string): string | undefined;
}

export interface Answer<T> extends Pick<Reply, "tokens"> {
  answer: T;
  /** The model had more to say: `enough` stopped it, or it ran out of room. */
  cut?: "stopped" | "out-of-room";
}

interface Exploration extends Pick<CallContext, "tools" | "head"> {
  offered: OfferedTool[];
  /** Rounds of calls. */
  steps: number;
  /** Tokens that the next results may take. */
  room(): number;
  /** Shows the model some results, and returns its next calls. There is no schema for them on its last turn. */
  turn(results: Results, calls?: z.ZodType<Call[]>): Promise<Call[]>;
}

/** A server without grammars can answer in the wrong form. It is told so this many times. */
const retries = 2;
/** What a chat template adds to a message. */
const messageOverhead = 12;
const leastRoom = 100;

export const tokensOf = (messages: Message[]): number =>
  sum(messages.map(({ content }) => estimateTokens(content) + messageOverhead));

/**
 * The one way to talk to a model. It masks what is sent, meters and stores what comes back, asks again after a reply in
 * the wrong form, and runs the model's tool calls. It only grows, so each question reuses the KV prefix.
 */
export class Conversation {
  readonly seen = new Seen();
  readonly messages: Message[];
  /** The key of each answer so far. */
  readonly keys: string[] = [];
  private readonly id: string;
  private readonly fresh?: boolean;
  private reported = 0;
  private lastPromptTokens = 0;

  /** `past` continues an earlier conversation, and `id` meets its KV cache. With `fresh`, no cache may answer. */
  constructor(
    private readonly access: ModelAccess,
    opening: { system?: string; past?: Message[]; id?: string; fresh?: boolean } = {},
  ) {
    const { system, past = [], id = randomUUID(), fresh } = opening;
    this.messages = [...(system ? [{ role: "system" as const, content: maskSecrets(system) }] : []), ...past];
    this.id = id;
    this.fresh = fresh;
  }

  /** By estimate. */
  get tokens(): number {
    return tokensOf(this.messages);
  }

  /** Asks for JSON. A question that fails is not kept. */
  async ask<S extends z.ZodType>({ text, schema, salvage, ...settings }: Question<S>): Promise<Answer<z.output<S>>> {
    const { store, meter } = this.access;
    const request = { ...settings, schema: replySchema(schema) };
    const asked = [...this.messages, this.question(text)];
    const key = await this.keyOf(asked, request.schema, request.thinking);
    const stored = await store?.get<Answer<string>>("answer", key);
    if (stored) meter?.emit({ type: "reused", key });

    const attempts = [...asked];
    for (let attempt = 0; ; attempt++) {
      const reply = (!attempt && stored) || (await this.complete(key, { ...request, messages: attempts }, salvage));
      try {
        const answer = parseReply(schema, reply.answer);
        if (reply !== stored && reply.cut !== "out-of-room") await store?.put("answer", key, reply);
        this.keep(key, asked, reply.answer);
        return { ...reply, answer };
      } catch (error) {
        if (!(error instanceof ModelError) || attempt === retries) throw error;
        const complaint = prompt("wrong-form", { cause: error.message });
        attempts.push({ role: "assistant", content: reply.answer }, { role: "tool", content: complaint });
      }
    }
  }

  /** Asks for plain words. What was written before a cut or an abort is kept. */
  async say(text: string, settings: Pick<ModelRequest, "maxTokens" | "onText">): Promise<Answer<string>> {
    const asked = [...this.messages, this.question(text)];
    const key = await this.keyOf(asked);
    let written = "";
    const onText = (piece: string) => {
      written += piece;
      settings.onText?.(piece);
    };
    const reply = await this.complete(
      key,
      { ...settings, messages: asked, onText },
      () => written.trim() || undefined,
    ).catch((error) => {
      if (!written.trim() || !this.access.signal?.aborted) throw error;
      return { answer: written, cut: "stopped" as const };
    });
    this.keep(key, asked, reply.answer);
    return reply;
  }

  /** Replaces the last reply with what the model is to remember of it. Only that reply is read again. */
  remember(reply: string): void {
    this.messages.splice(-1, 1, { role: "assistant", content: reply });
  }

  /** Runs the model's calls until it makes no new one. Resolves to false if the room ran out before that. */
  async explore(first: Results, { offered, steps, room, turn, tools, head }: Exploration): Promise<boolean> {
    const made = new Set<string>();
    let results = first;
    for (let step = 0; ; step++) {
      const asked = await turn(results, step < steps ? callsSchema(offered) : undefined);
      // A model that asks again for what it has been given is going in circles.
      const calls = asked
        .slice(0, callsPerTurn)
        .filter((call) => !made.has(JSON.stringify(call)) && made.add(JSON.stringify(call)));
      if (!calls.length) return true;
      if (room() < leastRoom) return false;
      results = await runCalls(calls, { tools, head, seen: this.seen, room: room(), signal: this.access.signal });
      // Alone, it may fit.
      if (calls.length > 1) for (const call of results.cut) made.delete(JSON.stringify(call));
    }
  }

  /** Only the first question is a user's turn: Qwen's template rewrites everything before the last of those. */
  private question(text: string): Message {
    return { role: this.messages.some(({ role }) => role === "user") ? "tool" : "user", content: maskSecrets(text) };
  }

  private async keyOf(...request: unknown[]): Promise<string> {
    const { model, scope, signal } = this.access;
    const { id, temperature } = await model.info(signal);
    return sha256([id, scope, request, ...(temperature ? [temperature] : [])]);
  }

  private keep(key: string, asked: Message[], reply: string): void {
    this.messages.splice(0, Infinity, ...asked, { role: "assistant", content: reply });
    this.reported = this.messages.length;
    this.keys.push(key);
  }

  private async complete(
    key: string,
    request: ModelRequest,
    salvage?: (text: string) => string | undefined,
  ): Promise<Answer<string>> {
    const { model, meter, scope, signal } = this.access;
    const messages = [...request.messages];
    meter?.admit();
    const started = performance.now();
    const account = ({ text, usage, stored }: Reply) => {
      if (!stored) meter?.count(usage, this.lastPromptTokens);
      this.lastPromptTokens = usage.promptTokens;
      const said = { messages: messages.slice(this.reported), reply: text };
      meter?.emit({ type: "model-call", key, ...said, usage, stored, milliseconds: performance.now() - started });
    };
    try {
      const reply = await model.complete({
        ...request,
        messages,
        transcript: this.id,
        cacheScope: scope,
        fresh: this.fresh,
        signal,
      });
      account(reply);
      if (reply.stopped) return { answer: salvage?.(reply.text) ?? reply.text, cut: "stopped" };
      return { answer: reply.text, tokens: reply.tokens, cut: reply.outOfRoom ? "out-of-room" : undefined };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (error.usage) account({ text: error.text ?? "", usage: error.usage });
      const answer = error.kind === "cut-off" && salvage?.(error.text ?? "");
      if (!answer) throw error;
      return { answer, cut: "out-of-room" };
    }
  }
}
