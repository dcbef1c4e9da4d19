import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { proofmark } from "../testing/cli.js";
import { scratchFolder, writeFiles } from "../testing/repo.js";
import { startFakeLlama } from "./testing/fake-llama.js";
import { keys, saying } from "./testing/harness.js";

test("`gateway` serves until it is stopped, and `cache` shows and clears what it stored", async () => {
  const llama = await startFakeLlama(({ finish }) => finish("hello"));
  onTestFinished(llama.close);
  const home = scratchFolder();
  writeFiles(home, { "keys.json": `\uFEFF${JSON.stringify(keys)}\r\n` });
  const run = (...args: string[]) => proofmark(args, { cwd: home, env: { PROOFMARK_HOME: home } });
  const gateway = run("gateway", "--upstream", llama.url, "--port", "0", "--keys", "keys.json");
  onTestFinished(() => void gateway.kill());
  const url = String(await once(gateway.stderr!, "data")).match(/listening on (http:\/\/127\.0\.0\.1:\d+)/)![1];
  const init = { method: "POST", headers: { authorization: `Bearer ${keys.ci}` }, body: JSON.stringify(saying("a")) };
  const ask = async () => (await fetch(`${url}/v1/chat/completions`, init)).headers.get("x-cache");
  expect([await ask(), await ask()]).toEqual(["miss", "hit"]);
  gateway.kill();
  expect((await gateway).exitCode).toBe(0);

  expect((await run("cache")).stdout).toMatch(/responses +1 +0\.0 MB/);
  expect(await run("cache", "clear", "models")).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/choose/) });
  expect((await run("cache", "clear")).stdout).toBe("Cleared 1 entry, 0.0 MB.");
  expect((await run("cache", "--json")).stdout).toBe("[]");
});

const upstream = ["--upstream", "http://127.0.0.1:1"];
const spawning = ["--llama-server", process.execPath, "--model"];
test.each([
  [[], "give --model FILE.gguf, or --upstream URL"],
  [[...upstream, "--host", "0.0.0.0"], "will not listen on 0.0.0.0 without --keys"],
  [[...upstream, "--keys", "short.json"], "short.json:1: bot: a key needs 16 or more"],
  [["--upstream", "localhost:8080"], "--upstream must start with http:// or https://"],
  [["--upstream", "http://127.0.0.1:1/?key=1"], "--upstream may hold no password or query"],
  [[...spawning, "missing.gguf"], "cannot use the model"],
  [[...spawning, "m-00001-of-00002.gguf"], "m-00002-of-00002.gguf"],
  [[...spawning, "short.json", "--", "--host", "0.0.0.0"], "the gateway sets llama-server's --host itself"],
  [["--model", "short.json", "--llama-server", join("no", "such")], "install llama.cpp"],
])("`gateway %j` is refused", async (args, cause) => {
  const cwd = scratchFolder();
  writeFiles(cwd, { "short.json": '{"bot": "secret"}', "m-00001-of-00002.gguf": "" });
  const { exitCode, stderr } = await proofmark(["gateway", ...args], { cwd });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
});
