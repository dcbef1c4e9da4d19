import { z } from "zod";
import { once } from "../../../util/index.js";
import { defaults } from "../defaults.js";
import { requireRoom } from "../failures.js";
import { contentOf } from "../turns.js";
import { estimateTokens, type Model, ModelError, type ModelOptions } from "../types.js";
import { untilAborted, withDeadline } from "../waiting.js";
import type { Server } from "./dialects/types.js";
import { Exchange } from "./exchange.js";
import { connect, modelsPath, Refusal } from "./http.js";
import { probe } from "./probe.js";
import { Quirks } from "./quirks.js";
import { createSlots, type Slots } from "./slots.js";

/** The bot runs for weeks, and a server can be restarted with another model. */
const probeLifetimeMs = 5 * 60_000;
const tokenizedSchema = z.object({ tokens: z.array(z.unknown()) });

/**
 * Without --parallel, llama-server has four slots that share one context, and reports all of it for each. When
 * requests that would each fit fill it together, it fails them all.
 */
const isCrowdedOut = (error: unknown) =>
  error instanceof Refusal && /^context size has been exceeded/i.test(error.detail);

export function openServerModel(url: string, options: ModelOptions): Model {
  const { timeoutSeconds = defaults.timeoutSeconds, idleSeconds = defaults.idleSeconds } = options;
  const connection = connect(url, options.apiKey);
  const closing = new AbortController();
  const quirks = new Quirks();
  let name = options.name ?? `the model at ${connection.root}`;
  let slots: Slots | undefined;
  let probedAt = Infinity;

  const inTime = <T>(work: (signal: AbortSignal) => Promise<T>, given?: AbortSignal) =>
    withDeadline(timeoutSeconds, [given, closing.signal], work);

  async function probeNow(): Promise<Server> {
    const server = await inTime((signal) => probe(connection, options, signal)).catch((error) => {
      throw error instanceof ModelError ? new ModelError("unavailable", error.message) : error;
    });
    name = server.model;
    probedAt = Date.now();
    return server;
  }
  let probed = once(probeNow);

  function current(signal?: AbortSignal): Promise<Server> {
    if (Date.now() - probedAt > probeLifetimeMs) [probed, probedAt] = [once(probeNow), Infinity];
    return untilAborted(probed(), signal);
  }

  async function countTokens(text: string): Promise<number> {
    const { dialect, model } = await current();
    const body = dialect.tokenize?.(text, model);
    if (!body) return estimateTokens(text);
    const answer = await inTime((signal) => connection.json("/tokenize", body, signal)).catch((error) => {
      // A proxy may pass nothing but the chat endpoint.
      if (!(error instanceof Refusal)) throw error;
    });
    return tokenizedSchema.safeParse(answer).data?.tokens.length ?? estimateTokens(text);
  }

  return {
    get name() {
      return name;
    },
    countTokens,

    async info(signal) {
      const { dialect: _dialect, ...info } = await current(signal);
      return info;
    },

    ping: (given) =>
      inTime(async (signal) => {
        try {
          await (await connection.send(modelsPath, undefined, signal)).body.dump();
        } catch (error) {
          // It may have no list of models.
          if (!(error instanceof Refusal && error.status === 404)) throw error;
        }
      }, given),

    async complete(request) {
      const server = await current(request.signal);
      if (!server.dialect.tokenize) {
        requireRoom(estimateTokens(contentOf(request.messages)), request.maxTokens, server.contextSize);
      }
      if (slots?.count !== server.slots) slots = createSlots(server.slots);
      const { run, oneAtATime } = slots;
      const exchange = new Exchange(request, { server, connection, quirks, idleSeconds, countTokens });
      const onSlot = (slot: number) => inTime((signal) => exchange.run({ slot, signal }), request.signal);
      const reply = run(request.transcript, onSlot)
        .catch((error) => {
          if (exchange.listener.hasShown || !isCrowdedOut(error)) throw error;
          oneAtATime();
          return run(request.transcript, onSlot);
        })
        .catch((error) => {
          if (error instanceof ModelError) exchange.describe(error);
          throw error;
        });
      return untilAborted(reply, request.signal);
    },

    async close() {
      closing.abort();
      await connection.close();
    },
  };
}
