import { FairQueue, type ResponseCache } from "../agent/model/cache/index.js";
import { InputError } from "../util/index.js";
import { isLoopback, listen } from "../util/listen.js";
import { createCompleter } from "./completer.js";
import type { Backend } from "./endpoint.js";
import { authenticator } from "./keys.js";
import { createMetrics } from "./metrics.js";
import { createRoutes } from "./routes.js";

export { keysSchema } from "./keys.js";
export { runningBackend } from "./running-backend.js";
export { spawnedBackend } from "./spawned-backend.js";

export interface GatewayOptions {
  /** Closed with the gateway. */
  backend: Backend;
  responses: ResponseCache;
  host: string;
  port: number;
  /** By client name. Without them, only loopback is served. */
  keys?: Record<string, string>;
  /** How many requests may wait. */
  queue: number;
  maxBodyMegabytes: number;
  /** The longest one request may hold a slot. */
  timeoutSeconds: number;
}

export async function startGateway(options: GatewayOptions) {
  const { backend, responses, keys, port, host, maxBodyMegabytes, timeoutSeconds } = options;
  if (!keys && !isLoopback(host)) throw new InputError(`the gateway will not listen on ${host} without --keys`);

  const queue = new FairQueue(options.queue);
  const metrics = createMetrics(queue, backend);
  const complete = createCompleter({ backend, responses, queue, metrics, timeoutSeconds });
  const app = createRoutes({ backend, complete, metrics, clientOf: authenticator(keys), maxBodyMegabytes });
  const server = await listen(app.fetch, host, port);
  return {
    url: server.url,
    async close() {
      server.close();
      await backend.close();
    },
  };
}
