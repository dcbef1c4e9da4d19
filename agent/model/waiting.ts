import { ModelError } from "./types.js";

/** A timer set for longer than about 24 days would fire at once. */
export const toDelay = (seconds: number): number => Math.min(seconds * 1000, 2 ** 31 - 1);

/** Stops waiting when the signal fires. The work itself may be shared, and goes on. */
export function untilAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** The work's signal fires with any of the given ones, or with the `late` error. That reason is then what is thrown. */
export async function withDeadline<T>(
  seconds: number,
  signals: (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T>,
  late = (): Error => new ModelError("timeout", `the model did not answer within ${seconds} s (see --timeout)`),
): Promise<T> {
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(late()), toDelay(seconds));
  const signal = AbortSignal.any([clock.signal, ...signals.filter((given) => given !== undefined)]);
  try {
    signal.throwIfAborted();
    return await work(signal);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    clearTimeout(timer);
  }
}
