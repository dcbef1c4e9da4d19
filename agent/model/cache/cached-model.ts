import { sha256 } from "../../../util/index.js";
import { version } from "../../version.js";
import { misfit } from "../reply.js";
import { requestKey } from "../request-key.js";
import type { Model, ModelRequest, Reply } from "../types.js";
import { withComplete } from "../with-complete.js";
import { FairQueue } from "./fair-queue.js";
import type { ResponseCache } from "./responses.js";

/** What no cache can answer waits its turn here, so that reviews in one process share the model fairly. */
export function cachedModel(model: Model, responses: ResponseCache): Model {
  const queue = new FairQueue();

  async function queued(request: ModelRequest): Promise<Reply> {
    queue.resize((await model.info(request.signal)).slots);
    return queue.run([request.transcript ?? ""], request.signal, () => model.complete(request));
  }

  return withComplete(model, async (request) => {
    if (request.fresh) return queued(request);
    const { schema, cacheScope, signal, onText } = request;
    const { id, pinned, temperature } = await model.info(signal);
    let streamed = false;
    const { value: reply, source } = await responses.answer<Reply, string>({
      // Sampling and prompt rendering are fixed by the engines, so by the version.
      key: sha256([version, id, requestKey(request), temperature, cacheScope]),
      pinned,
      signal,
      onPart(text) {
        streamed = true;
        onText?.(text);
      },
      compute: (shared, emit) => queued({ ...request, signal: shared, onText: onText && emit }),
      flaw({ outOfRoom, stopped, text }) {
        if (outOfRoom) return "the reply was ended at the token limit";
        return schema && !stopped ? misfit(schema, text) : undefined;
      },
    });
    // Another caller stopped it, with less than this one wants.
    if (reply.stopped && source !== "model" && !request.enough?.(reply.text)) return queued(request);
    if (!streamed) onText?.(reply.text);
    if (source === "model") return reply;
    return { ...reply, usage: { ...reply.usage, cachedTokens: reply.usage.promptTokens }, stored: true };
  });
}
