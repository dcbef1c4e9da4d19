import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { review } from "../app/index.js";
import { builtCommand, proofmark } from "../testing/cli.js";
import { installed } from "../testing/installed.js";
import { startModelServer } from "../testing/model-server.js";
import { repoWithBranch, scratchFolder } from "../testing/repo.js";
import { reviewerReply } from "../testing/reviewer.js";

const fee = (sign: string) => ({ "fee.py": `def fee(cents: int):\n    return 0 if cents ${sign} 5000 else 490\n` });
const shown = "fee(5000) returned 0, and now returns 490.";

async function setUp() {
  const repo = repoWithBranch(fee(">="), fee(">"));
  const server = await startModelServer((request) => reviewerReply(request));
  onTestFinished(server.close);
  return { repo, url: server.url, model: ["--model-url", server.url, "--trust-model"], home: scratchFolder() };
}

describe.runIf(installed("bwrap", "python3"))("code is run unasked only for one's own work, with a model", () => {
  test("in a review and in chat", async () => {
    const { repo, model, home } = await setUp();
    const runs = async (args: string[], input = "") =>
      (await proofmark(args, { cwd: repo.dir, input, env: { PROOFMARK_HOME: home } })).stdout.includes(shown);
    const diff = repo.git("diff", "main");
    expect(await runs(["review", ...model])).toBe(true);
    expect(await runs(["review", ...model, "--no-run"])).toBe(false);
    expect(await runs(["review", "--no-model"])).toBe(false);
    expect(await runs(["review", "--no-model", "--run"])).toBe(true);
    expect(await runs(["review", ...model, "--diff", "-"], diff)).toBe(false);
    expect(await runs(["chat", ...model], "review\n")).toBe(true);
    expect(await runs(["chat", ...model], diff)).toBe(false);
    repo.git("checkout", "-q", "main");
    expect(await runs(["review", ...model, "topic"])).toBe(false);
  });

  test("in the library", async () => {
    const { repo, url, home } = await setUp();
    const differences = async (options) => (await review({ repo: repo.dir }, { home, ...options })).behaviour.length;
    expect(await differences({ model: { url }, trustModel: true })).toBe(1);
    expect(await differences({ model: false })).toBe(0);
  });

  test.each([true, false])("over MCP, with --run: %s", async (isAsked) => {
    const { repo, model, home } = await setUp();
    const args = [builtCommand, "mcp", "--repo", repo.dir, ...model, ...(isAsked ? ["--run"] : [])];
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env: { PROOFMARK_HOME: home } }));
    onTestFinished(() => client.close());
    const names = (await client.listTools()).tools.map(({ name }) => name);
    const shows = async (name) => JSON.stringify(await client.callTool({ name, arguments: {} })).includes(shown);
    const seen = [names.includes("run_script"), await shows("run_change"), await shows("review_change")];
    expect(seen).toEqual([isAsked, isAsked, isAsked]);
  });
});
