import type { FairQueue, ResponseCache, Source } from "../agent/model/cache/index.js";
import { type Props, slotsOf } from "../agent/model/server/dialects/llama-server.js";
import { untilAborted, withDeadline } from "../agent/model/waiting.js";
import { sha256 } from "../util/index.js";
import { type Chunk, type Completion, flawIn } from "./completion.js";
import { type Backend, type Endpoint, fetchJson } from "./endpoint.js";
import { GatewayError } from "./errors.js";
import { infer, withRecovery } from "./inference.js";
import { joinChunks } from "./join-chunks.js";
import type { Metrics } from "./metrics.js";

export interface Asking {
  client: string;
  /** The model itself must answer. */
  fresh: boolean;
  signal: AbortSignal;
  /** Hears a streamed reply while the model writes it. */
  onChunk(chunk: Chunk): void;
}

export type Completer = (completion: Completion, asking: Asking) => Promise<{ value: Chunk[]; source: Source }>;

interface Parts {
  backend: Backend;
  responses: ResponseCache;
  queue: FairQueue;
  metrics: Metrics;
  timeoutSeconds: number;
}

/** The way of a request: the caches, then the queue, then llama-server. */
export function createCompleter({ backend, responses, queue, metrics, timeoutSeconds }: Parts): Completer {
  function onSlot(completion: Completion, signal: AbortSignal, emit: Asking["onChunk"]): Promise<Chunk[]> {
    // What a client has been sent cannot be taken back.
    let sent = false;
    async function work(at: Endpoint): Promise<Chunk[]> {
      // Known only once it runs, and it may have been restarted with another number.
      queue.resize(slotsOf(await fetchJson<Props>(at, "/props", undefined, signal)));
      metrics.inferences.inc();
      const chunks = await infer(at, completion, signal, (chunk) => {
        if (!completion.stream) return;
        sent = true;
        emit(chunk);
      });
      return completion.stream ? chunks : [joinChunks(chunks)];
    }
    return withRecovery(backend, signal, work, () => !sent).finally(metrics.inferenceSeconds.startTimer());
  }
  const late = () => new GatewayError(504, "timeout_error", `llama-server did not finish within ${timeoutSeconds} s`);

  return async (completion, { client, fresh, signal, onChunk }) => {
    async function compute(wanted: AbortSignal, emit: Asking["onChunk"]): Promise<Chunk[]> {
      const stopWaiting = metrics.waitSeconds.startTimer();
      const chunks = await queue.run([client, completion.review], wanted, () => {
        stopWaiting();
        return withDeadline(timeoutSeconds, [wanted], (inTime) => onSlot(completion, inTime, emit), late);
      });
      const { prompt_n, cache_n, predicted_n } = chunks.findLast(({ timings }) => timings)?.timings ?? {};
      const tokens = { read: prompt_n, reused: cache_n, written: predicted_n };
      for (const [kind, count] of Object.entries(tokens)) metrics.tokens.inc({ client, kind }, count ?? 0);
      return chunks;
    }

    if (fresh || !completion.repeatable) return { value: await compute(signal, onChunk), source: "model" };
    const { id, pinned } = await untilAborted(backend.identity(), signal);
    return responses.answer({
      key: sha256([id, completion.path, completion.body, completion.stream]),
      pinned,
      signal,
      onPart: onChunk,
      compute,
      flaw: (chunks) => flawIn(joinChunks(chunks), completion),
    });
  };
}
