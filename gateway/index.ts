import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { FairQueue, type ResponseCache } from "../agent/model/cache/index.js";
import { InputError, messageOf } from "../util/index.js";
import { createCompleter } from "./completer.js";
import type { Backend } from "./endpoint.js";
import { authenticator, isLoopback } from "./keys.js";
import { createMetrics } from "./metrics.js";
import { createRoutes } from "./routes.js";

export { keysSchema } from "./keys.js";
export { runningBackend } from "./running-backend.js";
export { spawnedBackend } from "./spawned-backend.js";

export interface GatewayOptions {
  /** Closed with the gateway. */
  backend: Backend;
  responses: ResponseCache;
  host?: string;
  port: number;
  /** By client name. Without them, only loopback is served. */
  keys?: Record<string, string>;
  /** How many requests may wait. */
  queue?: number;
  maxBodyMegabytes?: number;
  /** The longest one request may hold a slot. */
  timeoutSeconds: number;
}

interface Gateway {
  url: string;
  close(): Promise<void>;
}

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { backend, responses, keys, port, host = "127.0.0.1" } = options;
  const { maxBodyMegabytes = 8, timeoutSeconds } = options;
  if (!keys && !isLoopback(host)) throw new InputError(`the gateway will not listen on ${host} without --keys`);

  const queue = new FairQueue(options.queue ?? 256);
  const metrics = createMetrics(queue, backend);
  const complete = createCompleter({ backend, responses, queue, metrics, timeoutSeconds });
  const app = createRoutes({ backend, complete, metrics, clientOf: authenticator(keys), maxBodyMegabytes });
  // Idle connections outlast those of clients and proxies, so that none is closed just as a request is sent on it.
  const server = createServer(
    { keepAliveTimeout: 75_000 },
    getRequestListener(app.fetch, { overrideGlobalObjects: false }),
  );
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new InputError(`cannot listen on ${host}, port ${port}: ${messageOf(error)}`);
  });

  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await backend.close();
    },
  };
}
