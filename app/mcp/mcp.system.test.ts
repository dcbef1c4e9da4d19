import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { operatorConfigSchema } from "../../policies/index.js";
import { createExample } from "../../scripts/example.js";
import { builtCommand, proofmark } from "../../testing/cli.js";
import { startModelServer } from "../../testing/model-server.js";
import { createRepo, scratchFolder, writeFiles } from "../../testing/repo.js";
import { reviewerReply } from "../../testing/reviewer.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { toolGroups } from "./groups.js";
import { serveHttp } from "./http.js";
import { openService } from "./index.js";

const key = "a-key-for-tests-only";

function shop() {
  const repo = scratchFolder();
  createExample(repo);
  return repo;
}

async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  // The client checks results only against schemas that it has listed.
  const { tools } = await client.listTools();
  const call = (name, args = {}, options?): Promise<any> =>
    client.callTool({ name, arguments: args }, undefined, options);
  return { tools, call, text: async (name, args?) => (await call(name, args)).content[0].text };
}

async function service(repo, { model, groups = toolGroups }: any = {}) {
  const session = { home: "", operator: operatorConfigSchema.parse({}), model, trustModel: true, async close() {} };
  const opened = await openService({ repo }, session, groups);
  onTestFinished(opened.close);
  return opened;
}

async function inMemory(repo, options?) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await (await service(repo, options)).newServer().connect(far);
  return connect(near);
}

const overHttp = (url) =>
  connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${key}` } } }),
  );

const opening = {
  jsonrpc: "2.0",
  id: 0,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } },
};

test("over stdio, every tool is read-only, has an output schema and answers", async () => {
  const args = [builtCommand, "mcp", "--no-model", "--repo", shop()];
  const env = { PROOFMARK_HOME: scratchFolder() };
  const { tools, call } = await connect(new StdioClientTransport({ command: process.execPath, args, env }));
  const [finding] = (await call("findings")).structuredContent.findings;
  const values = {
    ...{ path: "shop/receipt.py", line: 5, name: "format_price", text: "cents", id: finding.ruleId },
    ...{ fingerprint: finding.fingerprint, fromLine: 5, toLine: 5, replacement: '    return format_price(1, "EUR")' },
  };
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["search", "find_callers", "review_change"]));
  for (const { name, inputSchema, outputSchema, annotations } of tools) {
    const result = await call(name, Object.fromEntries((inputSchema.required ?? []).map((arg) => [arg, values[arg]])));
    expect([name, annotations?.readOnlyHint, outputSchema?.type, !result.isError]).toEqual([
      name,
      true,
      "object",
      true,
    ]);
  }
});

test("groups are served singly", async () => {
  const names = async (group) => (await inMemory(shop(), { groups: [group] })).tools.map(({ name }) => name).sort();
  expect(await names("repo")).toEqual(["list_files", "read_diff", "read_file", "search"]);
  expect(await names("review")).toEqual(["review_change"]);
});

test("answers follow edits, new files, commits, checkouts and the config", async () => {
  const repo = createRepo();
  repo.commit({ "lib.py": "def area(w):\n    return 1\n", "use.py": "from lib import area\narea(1)\n" });
  const { text } = await inMemory(repo.dir);
  const read = () => text("read_file", { path: "lib.py" });
  expect(await text("findings")).toBe("No findings.");

  for (const value of [2, 3]) {
    repo.write({ "lib.py": `def area(w, h):\n    return ${value}\n` });
    expect(await read()).toContain(`return ${value}`);
  }
  expect(await text("findings")).toContain("use.py:2");
  expect(await text("find_callers", { name: "area" })).not.toContain("more.py");
  repo.write({ "more.py": "from lib import area\narea(1, 2)\n" });
  expect(await text("find_callers", { name: "area" })).toContain("more.py");

  repo.git("checkout", "-q", "-b", "topic");
  repo.commit({});
  expect(await text("findings")).toContain("use.py:2");
  repo.git("checkout", "-q", "main");
  expect(await read()).toContain("return 1");
  repo.commit({ ".proofmark/config.json": "{oops" });
  expect(await read()).toContain("not valid JSON");
  repo.commit({ ".proofmark/config.json": "{}" });
  expect(await read()).toContain("return 1");
});

test("calls that overlap edits all get an answer, also where no default branch is known", async () => {
  const repo = createRepo();
  repo.commit({ "a.py": "x = 0\n" });
  repo.git("branch", "-m", "unusual");
  const { text } = await inMemory(repo.dir);
  expect(await text("search", { text: "x =" })).toContain("x = 0");
  const calls = [];
  for (let value = 1; value < 8; value++) {
    calls.push(text("search", { text: "x =" }));
    await new Promise((resolve) => setTimeout(resolve, 15));
    repo.write({ [`b${value}.py`]: "y = 1\n" });
  }
  for (const answer of await Promise.all(calls)) expect(answer).toContain("x = 0");
});

test("commits that cannot be told from the rest are not reported as clean", async () => {
  const repo = createRepo();
  repo.commit({ "a.py": "def f(:\n" });
  repo.git("branch", "-m", "unusual");
  const { call } = await inMemory(repo.dir);
  for (const name of ["findings", "read_diff"]) {
    expect(await call(name)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^no default/) }],
    });
  }
  repo.write({ "b.py": "x = 1\n" });
  const leftOut = expect.stringMatching(/^Left out: the commits of this branch \(no default/);
  expect(await call("findings")).toMatchObject({
    content: [{ text: leftOut }],
    structuredContent: { notes: [leftOut] },
  });
});

test("over HTTP a review reports progress, and cancelling it stops the model", async () => {
  const controller = new AbortController();
  const model = scriptedModel(async ({ signal }) => {
    await vi.waitUntil(() => messages.some((message) => message.startsWith("Reading")), 10_000);
    controller.abort();
    await once(signal!, "abort");
    signal!.throwIfAborted();
  });
  const server = await serveHttp((await service(shop(), { model })).newServer, { host: "127.0.0.1", port: 0, key });
  onTestFinished(server.close);
  const { call } = await overHttp(server.url);
  const messages: string[] = [];
  const options = { signal: controller.signal, onprogress: ({ message }) => messages.push(message) };
  await expect(call("review_change", {}, options)).rejects.toThrow();
  await vi.waitUntil(() => model.requests[0]?.signal?.aborted, 10_000);
  expect(messages).toContainEqual(expect.stringMatching(/^Found: .*currency/));
  expect((await call("review_change", { model: false, base: "" })).structuredContent.findings).toHaveLength(1);
});

test("a review that could not finish is an error, and still holds its findings", async () => {
  const { call } = await inMemory(shop(), { model: scriptedModel(() => "not JSON") });
  const { isError, structuredContent } = await call("review_change");
  expect([isError, structuredContent.status, structuredContent.findings.length]).toEqual([true, "incomplete", 1]);
  expect((await call("review_change", { base: "nowhere" })).content[0].text).toContain("unknown revision");
});

test("HTTP listens on loopback, and needs the key and a local origin", async () => {
  const args = ["mcp", "repo", "--port", "0", "--repo", shop()];
  expect(await proofmark(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("PROOFMARK_MCP_KEY") });
  const child = proofmark(args, { env: { PROOFMARK_MCP_KEY: key } });
  onTestFinished(() => void child.kill());
  const [url] = /http:\/\/127\.0\.0\.1:\d+\/mcp/.exec(String(await once(child.stderr!, "data")))!;
  const status = async (more) => {
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream", ...more };
    return (await fetch(url, { method: "POST", headers, body: JSON.stringify(opening) })).status;
  };
  const authorization = `Bearer ${key}`;
  expect(await status({})).toBe(401);
  expect(await status({ authorization: `${authorization}x` })).toBe(401);
  expect(await status({ authorization, origin: "https://example.com" })).toBe(403);
  expect(await status({ authorization, origin: "null" })).toBe(403);
  expect(await status({ authorization, "mcp-session-id": "old" })).toBe(404);
  expect(await status({ authorization, origin: "http://localhost:6274" })).toBe(200);
  expect(await (await overHttp(url)).text("list_files")).toContain("receipt.py");
  child.kill("SIGTERM");
  expect((await child).exitCode).toBe(0);
});

test("when its input closes it answers what is quick, gives up what is not, and exits", async () => {
  const stuck = await startModelServer(() => new Promise(() => {}));
  onTestFinished(stuck.close);
  const call = (id, name) => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: {} } });
  const input = [opening, call(1, "list_files"), call(2, "review_change")].map((line) => `${JSON.stringify(line)}\n`);
  const args = ["mcp", "--repo", shop(), "--model-url", stuck.url];
  const { stdout, exitCode } = await proofmark(args, { input: input.join("") });
  expect(stdout.split("\n").map((line) => JSON.parse(line).id)).toEqual([0, 1]);
  expect(exitCode).toBe(0);
});

test.each([
  ["review", ""],
  ["chat", "what does the ticket say?\n"],
])("an operator's own server is offered to the model and called in a %s", async (command, input) => {
  const home = scratchFolder();
  const tickets = { command: process.execPath, args: [fileURLToPath(new URL("testing/tickets.mjs", import.meta.url))] };
  writeFiles(home, { "config.json": JSON.stringify({ mcpServers: { tickets } }) });
  const calls = [{ tool: "tickets.read", args: { id: "T-7" } }];
  const offer = '{"tool":"tickets.read","args":{"id":"…"}} The text of a ticket.';
  const isOffered = ({ messages }) => messages.some(({ content }) => content.includes(offer));
  const server = await startModelServer((request) => ({
    ...reviewerReply(request),
    ...(isOffered(request) && { calls }),
  }));
  onTestFinished(server.close);
  await proofmark([command, "--trust-model", "--model-url", server.url], {
    cwd: shop(),
    input,
    env: { PROOFMARK_HOME: home },
  });
  const [, afterCall] = server.requests.filter(isOffered);
  expect(afterCall!.messages.at(-1)!.content).toContain("Ticket T-7: shipping must be free");
});
