import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

/** A script that closes its input right after a request still gets a quick answer. Longer work is cancelled. */
const graceMs = 3000;

/** Resolves when the input has closed. */
export async function serveStdio(server: McpServer, input: Readable, output: Writable): Promise<void> {
  const unanswered = new Set<unknown>();
  const transport = new StdioServerTransport(input, output);
  transport.onmessage = (message) => {
    if (!("method" in message)) return;
    if ("id" in message) unanswered.add(message.id);
    else if (message.method === "notifications/cancelled") unanswered.delete(message.params?.requestId);
  };
  const send = transport.send.bind(transport);
  transport.send = async (message) => {
    await send(message);
    if ("id" in message && !("method" in message)) unanswered.delete(message.id);
  };
  const dropped = new Promise<void>((resolve) => {
    transport.onclose = resolve;
  });

  await server.connect(transport);
  await Promise.race([dropped, finished(input, { writable: false }).catch(() => {})]);
  const deadline = Date.now() + graceMs;
  while (unanswered.size && Date.now() < deadline) await sleep(10);
  await server.close();
}
