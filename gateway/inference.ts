import { serverEvents } from "../agent/model/events.js";
import { untilAborted } from "../agent/model/waiting.js";
import type { Chunk, Completion } from "./completion.js";
import { type Backend, type Endpoint, fetchJson, lost, refusal, send } from "./endpoint.js";
import { GatewayError, isLoading, UpstreamLost } from "./errors.js";

/**
 * Runs `work` once more if llama-server is lost under it. More tries would let one request that crashes the server
 * take everyone else's down with it again and again.
 */
export async function withRecovery<T>(
  backend: Backend,
  signal: AbortSignal,
  work: (at: Endpoint) => Promise<T>,
  mayRepeat = () => true,
): Promise<T> {
  const at = await untilAborted(backend.ready(), signal);
  try {
    return await work(at);
  } catch (error) {
    const isRestarting = error instanceof UpstreamLost || isLoading(error);
    if (!isRestarting || !mayRepeat()) throw error;
    return work(await untilAborted(backend.ready(), signal));
  }
}

/** Aborting closes the connection, which is how llama-server is told to stop. */
export async function infer(
  at: Endpoint,
  { path, body, streamed }: Completion,
  signal: AbortSignal,
  emit: (chunk: Chunk) => void,
): Promise<Chunk[]> {
  if (!streamed) return [await fetchJson<Chunk>(at, path, body, signal)];

  const response = await send(at, path, body, signal);
  const chunks: Chunk[] = [];
  let done = false;
  try {
    for await (const data of serverEvents(response.body)) {
      done = data === "[DONE]";
      if (done) continue;
      const chunk: Chunk = JSON.parse(data);
      if (chunk.error) throw refusal(chunk.error.code ?? 500, chunk.error);
      chunks.push(chunk);
      emit(chunk);
    }
  } catch (error) {
    throw error instanceof GatewayError ? error : lost(error, signal);
  }
  if (!done) throw new UpstreamLost("llama-server stopped before the end of its reply");
  return chunks;
}
