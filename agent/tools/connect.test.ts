import { once } from "node:events";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, it, onTestFinished, vi } from "vitest";
import { maskSecrets } from "../../mcp-servers/repo/index.js";
import { loadPolicy, operatorConfigSchema } from "../../policies/index.js";
import { changeOf } from "../../testing/change.js";
import { connectTools } from "./index.js";

const key = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const answers = {
  page: { content: [{ type: "resource", resource: { uri: "wiki://a", text: `A page. ${key}` } }] },
  count: { content: [], structuredContent: { open: 3 } },
};

it("reads every page of a server's tools and each form of answer, masks them, and ends its session", async () => {
  const wiki = new Server({ name: "wiki", version: "1" }, { capabilities: { tools: {} } });
  wiki.setRequestHandler(ListToolsRequestSchema, ({ params }) => ({
    tools: [{ name: params?.cursor ?? "page", inputSchema: { type: "object" } }],
    nextCursor: params?.cursor ? undefined : "count",
  }));
  wiki.setRequestHandler(CallToolRequestSchema, ({ params }) => answers[params.name]);
  const onsessionclosed = vi.fn();
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "one", onsessionclosed });
  await wiki.connect(transport);
  const http = createServer((request, response) => transport.handleRequest(request, response)).listen(0, "127.0.0.1");
  await once(http, "listening");
  onTestFinished(() => http.close().closeAllConnections());

  const { change } = await changeOf({ "a.txt": "a\n" }, { "a.txt": "b\n" });
  const operator = operatorConfigSchema.parse({
    mcpServers: { wiki: { url: `http://127.0.0.1:${http.address().port}` } },
  });
  const tools = await connectTools(change, await loadPolicy(change.policyFiles), { operator });
  expect(tools.offered.slice(-2).map(({ name }) => name)).toEqual(["wiki.page", "wiki.count"]);
  expect((await tools.call("wiki.page")).text).toBe(`A page. ${maskSecrets(key)}`);
  expect(maskSecrets(key)).not.toContain("a1B2");
  expect((await tools.call("wiki.count")).text).toBe('{"open":3}');
  await tools.close();
  expect(onsessionclosed).toHaveBeenCalledWith("one");
});

it.each([
  [true, undefined, true],
  [true, false, false],
  [false, true, true],
  [false, undefined, false],
])("with `build.enabled` %s and the option %s, a build is asked for: %s", async (enabled, build, isAsked) => {
  const config = JSON.stringify({ build: { enabled } });
  const { change } = await changeOf({ ".proofmark/config.json": config }, { "a.txt": "b\n" });
  const operator = operatorConfigSchema.parse({});
  const tools = await connectTools(change, await loadPolicy(change.policyFiles), { operator, build });
  onTestFinished(() => tools.close());
  expect((await tools.call("findings")).data.build !== undefined).toBe(isAsked);
});
