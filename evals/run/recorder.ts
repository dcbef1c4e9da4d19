import pLimit from "p-limit";
import { type Model, withComplete } from "../../agent/model/index.js";
import { requestKey } from "../../agent/model/request-key.js";
import type { ReviewEvent } from "../../agent/review/index.js";
import { saveJson } from "../files.js";
import { loadExchanges } from "./folder.js";
import type { Exchange } from "./types.js";

/**
 * Saves each reply as it arrives, and replays those of an earlier, killed attempt. So a resumed run repeats no
 * request, whatever became of the response caches and whichever server it now talks to.
 */
export async function record(model: Model, path: string) {
  const known = new Map((await loadExchanges(path)).map((exchange) => [exchange.key, exchange]));
  const exchanges: Exchange[] = [];
  const inTurn = pLimit(1);
  let replayed = 0;
  return {
    exchanges,
    /** What the replayed requests took when they were first made. */
    replayedMilliseconds: () => replayed,
    /** Leaves in the file only what this attempt used, since tokens are counted from it. */
    finish: () => inTurn(() => saveJson(path, exchanges)),
    model: withComplete(model, async (request) => {
      const messages = structuredClone(request.messages);
      const key = requestKey(request);
      const earlier = request.fresh ? undefined : known.get(key);
      if (earlier) {
        replayed += earlier.milliseconds;
        exchanges.push(earlier);
        return earlier.reply;
      }
      const start = performance.now();
      const reply = await model.complete(request);
      const exchange = { key, messages, reply, milliseconds: performance.now() - start };
      exchanges.push(exchange);
      known.set(key, exchange);
      await inTurn(() => saveJson(path, [...known.values()]));
      return reply;
    }),
  };
}

/** For people: of each request, only the messages that the one before it did not hold. */
export function readableTranscript(exchanges: Exchange[], events: ReviewEvent[] = []): string {
  let seen: string[] = [];
  const requests = exchanges.map(({ messages, reply }, index) => {
    const parts = messages.map(({ role, content }) => `[${role}]\n${content}`);
    const firstNew = parts.findIndex((part, at) => part !== seen[at]);
    const kept = firstNew < 0 ? parts.length : firstNew;
    seen = [...parts, `[assistant]\n${reply.text}`];
    return [`=== Request ${index + 1} (${kept} messages as before)`, ...seen.slice(kept)].join("\n\n");
  });
  const calls = events.flatMap((event) =>
    event.type === "tool-call"
      ? [`=== Tool call by the ${event.by}: ${event.name} ${JSON.stringify(event.args)}\n\n${event.result}`]
      : event.type === "dropped"
        ? [`=== Dropped, because ${event.reason}: ${JSON.stringify(event.claim)}`]
        : [],
  );
  return `${[...requests, ...calls].join("\n\n")}\n`;
}
