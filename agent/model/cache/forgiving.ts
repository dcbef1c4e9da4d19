import { atMostEvery } from "../../../util/throttle.js";

/** Runs an action on a tier, and gives undefined when the tier is not working. */
export type Attempt = <T>(action: () => Promise<T>) => Promise<T | undefined>;

const warnEveryMs = 600_000;

/**
 * After a failure the tier is left alone for twenty times as long as the failure took. One that hangs thus costs
 * a twentieth of the time, and one that fails at once, like a full disk, still serves what it can.
 */
export function forgiving(warn: (error: unknown) => void): Attempt {
  let restUntil = 0;
  const warnSeldom = atMostEvery(warnEveryMs, warn);
  return async (action) => {
    const start = Date.now();
    if (start < restUntil) return undefined;
    try {
      return await action();
    } catch (error) {
      const now = Date.now();
      if (now - start > 250) restUntil = now + 20 * (now - start);
      warnSeldom(error);
      return undefined;
    }
  };
}
