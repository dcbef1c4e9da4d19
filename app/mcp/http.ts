import { randomUUID } from "node:crypto";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport as Transport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { LRUCache } from "lru-cache";
import { bearerKey, sameSecret } from "../../util/index.js";
import { isLoopback, listen } from "../../util/listen.js";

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
  const sessions = new LRUCache<string, Transport>({ max: mostSessions, disposeAfter: (left) => void left.close() });

  async function newSession(): Promise<Transport> {
    const transport = new Transport({
      sessionIdGenerator: randomUUID,
      maxRequestBodySize,
      onsessioninitialized: (id) => void sessions.set(id, transport),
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
    if (!sameSecret(bearerKey(request.headers), key)) {
      return refusal(401, "the API key is missing or unknown", { "www-authenticate": "Bearer" });
    }
    if (new URL(request.url).pathname.replace(/\/$/, "") !== "/mcp") return refusal(404, "the endpoint is /mcp");
    const id = request.headers.get("mcp-session-id");
    if (!id) return (await newSession()).handleRequest(request);
    return sessions.get(id)?.handleRequest(request) ?? refusal(404, "that session has ended");
  }

  const server = await listen(handle, host, port);
  return {
    url: `${server.url}/mcp`,
    async close() {
      await Promise.all([...sessions.values()].map((transport) => transport.close()));
      server.close();
    },
  };
}
