import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkAnswer } from "../../agent/model/testing/check-answer.js";
import { proofmark } from "../../testing/cli.js";
import { startModelServer } from "../../testing/model-server.js";
import { repoWithBranch, scratchFolder } from "../../testing/repo.js";
import { smallModelPath } from "../../testing/small-model.js";
import { tokensPerSecond } from "./measure.js";

async function doctor(args: string[], env = {}) {
  const { stdout, exitCode } = await proofmark(["doctor", "--format", "json", ...args], { env });
  return { exitCode, ...Object.fromEntries(JSON.parse(String(stdout)).checks.map((check) => [check.name, check])) };
}

test("the 135M works as an engine and fails as a reviewer", async () => {
  expect(await doctor(["--model", await smallModelPath()])).toMatchObject({
    exitCode: 1,
    git: { status: "ok" },
    "context size": { status: "warning", advice: expect.stringContaining("model.contextSize") },
    "constrained output": { status: "ok", detail: "enforced, with token probabilities" },
    "prefix reuse": { status: "ok", detail: expect.stringMatching(/reused \d{3} of/) },
    speed: { detail: expect.stringMatching(/reads \d+ and writes [\d.]+ tokens/) },
    "first-use check": { status: "failed", detail: expect.stringMatching(/^\d+ of 12/) },
    thinking: { detail: "this model cannot think" },
  });
});

test("a capable server with no grammar and no cache gets warnings", async () => {
  const server = await startModelServer(({ messages }) => checkAnswer(messages) ?? "Hello");
  onTestFinished(server.close);
  expect(await doctor(["--model-url", server.url])).toMatchObject({
    exitCode: 0,
    "constrained output": { status: "warning" },
    "prefix reuse": { status: "warning" },
    "first-use check": { status: "ok" },
  });
});

test("a review goes by the doctor's first-use check, which a server takes anew each time", async () => {
  let isCapable = true;
  const server = await startModelServer(
    ({ messages }) => checkAnswer(messages, isCapable ? undefined : false) ?? "Hello",
  );
  onTestFinished(server.close);
  const [model, env] = [["--model-url", server.url], { PROOFMARK_HOME: scratchFolder() }];
  const { dir } = repoWithBranch({ "a.py": "x = 1\n" }, { "a.py": "x = 2\n" });
  const checkInReview = async () => {
    const { stdout } = await proofmark(["review", "--no-run", "--format", "json", ...model], { cwd: dir, env });
    return JSON.parse(String(stdout)).provenance.modelCheck;
  };

  await doctor(model, env);
  isCapable = false;
  expect(await checkInReview()).toBe("passed");
  expect(await doctor(model, env)).toMatchObject({ "first-use check": { status: "failed" } });
  expect(await checkInReview()).toBe("failed");
});

test("it downloads no model unless one is named", async () => {
  const hub = await startModelServer(() => "");
  onTestFinished(hub.close);
  expect(await doctor([], { HF_ENDPOINT: hub.url })).toMatchObject({
    exitCode: 0,
    model: { status: "warning", detail: expect.stringContaining("not downloaded yet") },
  });
});

test("a server that is down fails, after the machine's checks", async () => {
  const server = await startModelServer(() => "");
  server.close();
  const { stdout, exitCode } = await proofmark(["doctor", "--model-url", server.url]);
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/^ok +git.*\nfailed +model +cannot reach/s)]);
});

test("missing programs and a state folder that cannot be made are named, each with what to do", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "file"), "");
  expect(await doctor(["--no-model"], { PATH: folder, PROOFMARK_HOME: join(folder, "file", "home") })).toMatchObject({
    exitCode: 1,
    git: { status: "failed", advice: expect.stringContaining("Install git") },
    "state folder": { status: "failed", advice: expect.stringContaining("PROOFMARK_HOME") },
    sandbox: { status: "warning", advice: expect.stringContaining("bubblewrap") },
    analyzers: { status: "warning", detail: expect.stringContaining("cppcheck") },
  });
});

test("the time that a request spends reading is not counted as writing", () => {
  const run = (promptTokens: number, outputTokens: number) => ({
    text: "",
    usage: { promptTokens, cachedTokens: 20, outputTokens },
    seconds: (promptTokens - 20) / 100 + outputTokens / 10,
  });
  expect(tokensPerSecond(run(520, 2), run(70, 100))).toEqual({ read: expect.closeTo(100), write: expect.closeTo(10) });
});
