import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport as Transport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { authenticator, isLoopback } from "../../gateway/keys.js";
import { InputError, messageOf } from "../../util/index.js";

interface HttpOptions {
  host: string;
  port: number;
  key: string;
}

/** Clients often leave without ending their session. Past this many, the one unused for longest goes. */
const mostSessions = 100;
const maxRequestBodySize = 16 * 2 ** 20;

const refusal = (status: number, message: string, headers?: Record<string, string>) =>
  Response.json({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }, { status, headers });

/** Streamable HTTP at /mcp. It keeps sessions, since a cancellation comes in a request of its own. */
export async function serveHttp(newServer: () => McpServer, { host, port, key }: HttpOptions) {
  const sessions = new Map<string, Transport>();
  const authenticate = authenticator({ client: key });

  async function newSession(): Promise<Transport> {
    const transport = new Transport({
      sessionIdGenerator: randomUUID,
      maxRequestBodySize,
      async onsessioninitialized(id) {
        sessions.set(id, transport);
        if (sessions.size > mostSessions) await sessions.values().next().value?.close();
      },
    });
    transport.onclose = () => void sessions.delete(transport.sessionId ?? "");
    await newServer().connect(transport);
    return transport;
  }

  async function handle(request: Request): Promise<Response> {
    const origin = request.headers.get("origin");
    if (origin !== null && !(URL.canParse(origin) && isLoopback(new URL(origin).hostname))) {
      return refusal(403, "pages from other origins are not served");
    }
    try {
      authenticate(request);
    } catch (error) {
      return refusal(401, messageOf(error), { "www-authenticate": "Bearer" });
    }
    if (new URL(request.url).pathname.replace(/\/$/, "") !== "/mcp") return refusal(404, "the endpoint is /mcp");
    const id = request.headers.get("mcp-session-id");
    if (!id) return (await newSession()).handleRequest(request);
    const transport = sessions.get(id);
    if (!transport) return refusal(404, "that session has ended");
    sessions.delete(id);
    sessions.set(id, transport);
    return transport.handleRequest(request);
  }

  const server = createServer(getRequestListener(handle, { overrideGlobalObjects: false }));
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new InputError(`cannot listen on ${host}, port ${port}: ${messageOf(error)}`);
  });
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/mcp`,
    async close() {
      await Promise.all([...sessions.values()].map((transport) => transport.close()));
      server.close();
      server.closeAllConnections();
    },
  };
}
