import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { checkAnswer } from "../../agent/model/testing/check-answer.js";
import { proofmark } from "../../testing/cli.js";
import { startModelServer } from "../../testing/model-server.js";
import { createRepo, scratchFolder } from "../../testing/repo.js";
import { reviewerReply } from "../../testing/reviewer.js";
import { baselineComment, judgeReply, shopDataset } from "../testing/dataset.js";

const isCheck = ({ messages }: any) => checkAnswer(messages) !== undefined;
const claim = { path: "price.js", fromLine: 2, title: "The rate is too high <script>alert(1)</script>" };

function sound(request: any) {
  if ("comments" in request.schema.properties)
    return { comments: [baselineComment("Too high."), baselineComment("Typo.", 4)] };
  return "search" in request.schema.properties ? judgeReply(request) : reviewerReply(request, [claim]);
}

async function serve(script: (request: any) => unknown = sound) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  return server;
}

async function evaluate(...args: string[]) {
  const { stdout, stderr, exitCode } = await proofmark(["eval", ...args, "--format", "json"]);
  return { exitCode, stderr, ...JSON.parse(String(stdout) || "{}") };
}

it("resumes a killed run with no repeated model call, though the response cache is gone", async () => {
  const { folder, repo, entries, save, flags } = shopDataset(2);
  // The second pull request gets a second hunk, so that the kill lands in the middle of it.
  repo.git("checkout", "-q", entries[1]!.target_commit);
  entries[1]!.target_commit = repo.commit({ "tax.js": "export const tax = 1;\n" });
  save();
  const answered: string[] = [];
  let killed = false;
  const server = await serve(async (request) => {
    if (answered.length === 2 && !killed) {
      killed = running.kill("SIGKILL");
      await running;
    } else answered.push(JSON.stringify(request.messages));
    return { comments: [] };
  });
  const args = [
    "aacr",
    ...flags,
    "--out",
    join(folder, "run"),
    "--system",
    "per-hunk",
    "--model-url",
    server.url,
    "--trust-model",
  ];
  const running = proofmark(["eval", ...args]);
  expect((await running).signal).toBe("SIGKILL");

  const { exitCode, scores } = await evaluate(...args);
  expect([exitCode, scores[0].gaps, scores[0].figures.calls.value]).toEqual([0, [], 1.5]);
  expect([answered.length, new Set(answered).size]).toEqual([3, 3]);
});

it("fills a run from two servers, judges two runs together and compares them", async () => {
  const { folder, flags } = shopDataset(2);
  const [ours, plain, page] = ["ours", "plain", "page.html"].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  const [first, second, judge] = await Promise.all([serve(), serve(), serve()]);
  await Promise.all(
    [first, second].map(({ url }, index) =>
      evaluate("aacr", ...flags, "--out", ours, "--model-url", url, "--shard", `${index + 1}/2`),
    ),
  );
  expect(JSON.stringify(first.requests)).toContain("take 1");
  expect(JSON.stringify(first.requests)).not.toContain("take 2");
  const unjudged = await evaluate("aacr", ...flags, "--out", plain, "--model-url", first.url, "--system", "one-prompt");
  expect(Object.keys(unjudged.scores[0].figures)).toEqual(["linePrecision", "comments", "calls", "tokens", "seconds"]);
  expect(unjudged.scores[0].figures.calls.value).toBe(1);

  const { exitCode, scores, difference } = await evaluate(
    "compare",
    plain,
    ours,
    "--judge-url",
    judge.url,
    "--html",
    page,
  );
  expect(exitCode).toBe(0);
  expect(judge.requests.filter((request) => !isCheck(request))).toHaveLength(2);
  expect(scores.map(({ figures }: any) => [figures.precision.value, figures.recall.value])).toEqual([
    [0.5, 0.5],
    [1, 0.5],
  ]);
  expect(difference.precision).toEqual({ value: 0.5, low: 0.5, high: 0.5 });
  const html = readFileSync(page, "utf8");
  expect(html).toMatch(
    /<svg.*The judge is also the model behind ours.*&lt;script&gt;.*far too high.*const rate = 100/s,
  );
  expect(html).not.toMatch(/<script|src=|href=/);
  expect(readFileSync(join(ours, "transcripts/acme+shop-1.txt"), "utf8")).toMatch(/=== Request 1.*=== Tool call/s);
  expect(statSync(join(ours, "results/acme+shop-1.json")).mode & 0o077).toBe(0);

  expect((await evaluate("score", ours)).scores[0].judged.serious).toBe(2);
  expect(await evaluate("aacr", ...flags, "--out", ours, "--no-model")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("another run"),
  });
});

it("lists incomplete and unbuilt pull requests, and scores a guessing model's claims apart", async () => {
  const { folder, entries, save, flags } = shopDataset(3);
  entries[2]!.target_commit = "0".repeat(40);
  save();
  const { url } = await serve((request) => {
    if (isCheck(request)) return checkAnswer(request.messages, true);
    return JSON.stringify(request.messages).includes("take 2") ? "Looks good to me!" : sound(request);
  });
  const { exitCode, scores } = await evaluate("aacr", ...flags, "--out", join(folder, "run"), "--model-url", url);
  expect(exitCode).toBe(3);
  expect(scores[0].gaps).toMatchObject([
    { id: "acme+shop-2", status: "incomplete" },
    { id: "acme+shop-3", status: "unbuilt", reason: expect.stringContaining("fetch refs/pull/3/head") },
  ]);
  expect(scores.map(({ unconfirmed, counts }: any) => [unconfirmed, counts.references, counts.comments])).toEqual([
    [false, 4, 0],
    [true, 4, 1],
  ]);
});

it("scores another tool's comments as their file now stands", async () => {
  const { folder, entries, save, flags } = shopDataset();
  for (const count of [2, 1]) {
    save("tool", [{ ...entries[0], comments: entries[0]!.comments.slice(0, count) }]);
    const comments = join(folder, "tool_samples.json");
    const { exitCode, scores } = await evaluate("aacr", ...flags, "--out", join(folder, "run"), "--comments", comments);
    expect([exitCode, scores[0].counts.comments, scores[0].figures.seconds]).toEqual([0, count, undefined]);
  }
});

it("refuses to report on regressions where there is no case", async () => {
  const repo = createRepo();
  repo.commit({ "notes.txt": "x\n" }, "Start");
  const run = await evaluate(
    "breakage",
    "--kinds",
    "regression",
    "--repo",
    repo.dir,
    "--out",
    scratchFolder(),
    "--no-model",
  );
  expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no such commit") });
});
