import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv4 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { InputError, messageOf } from "./errors.js";

/** Serves HTTP. Port 0 picks a free one. Closing also cuts the requests that are under way. */
export async function listen(answer: (request: Request) => Response | Promise<Response>, host: string, port: number) {
  // Idle connections outlast those of clients and proxies, so that none is closed just as a request is sent on it.
  const keepAliveTimeout = 75_000;
  const server = createServer({ keepAliveTimeout }, getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new InputError(`cannot listen on ${host}, port ${port}: ${messageOf(error)}`);
  });
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`,
    close: (): void => server.close().closeAllConnections(),
  };
}

export const isLoopback = (host: string): boolean =>
  /^(localhost|::1|\[::1\])$/i.test(host) || (isIPv4(host) && host.startsWith("127."));
