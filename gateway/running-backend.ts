import { identityOf } from "../agent/model/server/dialects/llama-server.js";
import { modelsPath } from "../agent/model/server/http.js";
import { serverRoot, sha256 } from "../util/index.js";
import { type Backend, page, propsOf, stateOf, untilLoaded } from "./endpoint.js";

/** Time for whatever supervises llama-server to start it again. */
const restartMs = 3000;
const identityLifetimeMs = 1000;

/** A llama-server that something else starts and restarts. */
export function runningBackend(address: string, key?: string): Backend {
  const at = { url: serverRoot(address, "--upstream", "PROOFMARK_UPSTREAM_KEY"), key };
  const closing = new AbortController();
  let starting: Promise<void> | undefined;
  let latest: { id: Promise<string>; until: number } | undefined;

  async function ready() {
    const deadline = Date.now() + restartMs;
    starting ??= untilLoaded(at, () => Date.now() < deadline, closing.signal).finally(() => {
      starting = undefined;
    });
    await starting;
    return at;
  }

  async function identify(): Promise<string> {
    const props = await propsOf(at);
    const { data } = await page<{ data?: { meta?: unknown }[] }>(at, modelsPath);
    return sha256([at.url, identityOf(props, data?.[0]?.meta), props.default_generation_settings]);
  }

  return {
    ready,
    async identity() {
      if (!latest || latest.until < Date.now()) {
        // It may come back with another model, so an outage is never bridged with the last identity.
        latest = { id: ready().then(identify), until: Date.now() + identityLifetimeMs };
      }
      return { id: await latest.id, pinned: false };
    },
    state: () => stateOf(at),
    close: async () => closing.abort(),
  };
}
