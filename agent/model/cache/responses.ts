import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, parseJson } from "../../../util/index.js";
import { unpinnedLifetimeMs } from "../types.js";
import { type Address, type DurableTier, type Entry, leaseMs } from "./durable.js";
import { type Caller, createFlights, type Work } from "./flights.js";
import type { Attempt } from "./forgiving.js";
import type { HotTier } from "./hot.js";

export const responseKind = "responses";

/** `shared`: computed for another caller who asked the same at the same time. */
export type Source = "model" | "shared" | "hot" | "durable";

interface Question<Value, Part> extends Caller<Part> {
  key: string;
  /** Whether the key identifies the weights themselves. */
  pinned: boolean;
  compute: Work<Value, Part>;
  /** Why this value must not be stored, if so. */
  flaw?: (value: Value) => string | undefined;
}

interface Tiers {
  hot: HotTier;
  tryHot: Attempt;
  hotMs: number;
  durable: DurableTier;
  tryDurable: Attempt;
  maxAgeMs: number;
}

export type ResponseCache = ReturnType<typeof responseCache>;

export function responseCache({ hot, tryHot, hotMs, durable, tryDurable, maxAgeMs }: Tiers) {
  const flights = createFlights();

  const keepHot = (key: string, { json, until }: Entry) =>
    tryHot(() => hot.set(key, json, Math.min(hotMs, until - Date.now())));

  /** The stored entry, waiting while another process computes it. Undefined means that it is ours to compute. */
  async function storedOrClaimed(address: Address, claim: string, signal: AbortSignal): Promise<Entry | undefined> {
    for (let waitMs = 10; ; waitMs = Math.min(waitMs * 2, 250)) {
      const entry = await tryDurable(() => durable.get(address));
      if (entry) return entry;
      if ((await tryDurable(() => durable.claim(address, claim))) !== false) return undefined;
      await sleep(waitMs, undefined, { signal });
    }
  }

  async function obtain<Value, Part>(
    { key, pinned, compute, flaw }: Question<Value, Part>,
    signal: AbortSignal,
    emit: (part: Part) => void,
  ): Promise<{ value: Value; source: Source }> {
    // A value that was damaged in storage is a miss.
    const recent = parseJson<Value>((await tryHot(() => hot.get(key))) ?? "");
    if (recent !== undefined) return { value: recent, source: "hot" };

    const address = { kind: responseKind, key };
    const claim = randomUUID();
    const entry = await storedOrClaimed(address, claim, signal);
    const stored = entry && parseJson<Value>(entry.json);
    if (entry && stored !== undefined) {
      await keepHot(key, entry);
      return { value: stored, source: "durable" };
    }

    const renewal = setInterval(() => tryDurable(() => durable.renew(address, claim)), leaseMs / 3);
    const fail = (cause: string) => tryDurable(() => durable.fail(address, claim, cause));
    try {
      signal.throwIfAborted();
      const value = await compute(signal, emit);
      const cause = flaw?.(value);
      if (cause) await fail(cause);
      else {
        const until = Date.now() + (pinned ? maxAgeMs : Math.min(maxAgeMs, unpinnedLifetimeMs));
        const computed = { json: JSON.stringify(value), until };
        await Promise.all([tryDurable(() => durable.put(address, computed)), keepHot(key, computed)]);
      }
      return { value, source: "model" };
    } catch (error) {
      await fail(messageOf(error));
      throw error;
    } finally {
      clearInterval(renewal);
    }
  }

  return {
    /** Parts are heard only when the value is being computed in this process. */
    async answer<Value, Part>(question: Question<Value, Part>): Promise<{ value: Value; source: Source }> {
      const work = (signal: AbortSignal, emit: (part: Part) => void) => obtain(question, signal, emit);
      const { value: found, first } = await flights.join(question.key, work, question);
      return found.source === "model" && !first ? { ...found, source: "shared" } : found;
    },
    close: flights.close,
  };
}
