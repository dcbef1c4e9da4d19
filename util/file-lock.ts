import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import lockfile from "proper-lockfile";
import { makePrivateFolder } from "./files.js";

/** Runs `make` unless the file exists. Another process that wants the same file waits for this one. */
export async function makeOnce(
  target: string,
  signal: AbortSignal | undefined,
  make: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const lost = new AbortController();
  while (!existsSync(target)) {
    await makePrivateFolder(dirname(target));
    const settings = { realpath: false, stale: 30_000, onCompromised: (error: Error) => lost.abort(error) };
    const release = await lockfile.lock(target, settings).catch((error) => {
      if (error.code !== "ELOCKED") throw error;
    });
    if (!release) {
      await sleep(250, undefined, { signal });
      continue;
    }
    try {
      if (!existsSync(target)) await make(AbortSignal.any(signal ? [signal, lost.signal] : [lost.signal]));
      return;
    } finally {
      if (!lost.signal.aborted) await release();
    }
  }
}
