import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createExample } from "../scripts/example.js";
import { proofmark } from "../testing/cli.js";
import { startModelServer } from "../testing/model-server.js";
import { repoWithBranch, scratchFolder, writeFiles } from "../testing/repo.js";
import { emptyReply, reviewerReply } from "../testing/reviewer.js";

function example() {
  const cwd = scratchFolder();
  createExample(cwd);
  return cwd;
}
async function modelUrl(script) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  return ["--model-url", server.url];
}
const harmless = () => repoWithBranch({ "a.txt": "one\n" }, { "a.txt": "two\n" });

test("with no model, the example's broken caller is proved and fails the review", async () => {
  const { stdout, exitCode } = await proofmark(["review", "--no-model", "--format", "JSON"], { cwd: example() });
  const review = JSON.parse(stdout);
  expect(review).toMatchObject({ status: "complete", verdict: "needs-human", usage: { modelCalls: 0 } });
  expect(review.findings[0]).toMatchObject({ path: "shop/receipt.py", fromLine: 5, scope: "repo" });
  expect(review.summary).toContain("No model read this change");
  expect(exitCode).toBe(1);
});

test("exit codes follow the outcome and --fail-on", async () => {
  const cwd = harmless().dir;
  const claim = { path: "a.txt", on: "two", title: "Wrong number", severity: "medium" };
  const sound = await modelUrl((request) => reviewerReply(request, [claim]));
  const guessing = await modelUrl(({ schema }) => emptyReply(schema));
  const codeOf = async (...flags) => (await proofmark(["review", ...flags], { cwd })).exitCode;
  expect(await codeOf(...sound)).toBe(0);
  expect(await codeOf(...sound, "--fail-on", "Medium")).toBe(1);
  expect(await codeOf(...guessing)).toBe(3);
  expect(await codeOf(...guessing, "--trust-model")).toBe(0);
});

test("a reply in the wrong form is asked for again, through the caches", async () => {
  let asked = 0;
  const flags = await modelUrl((request) => (asked++ ? reviewerReply(request) : "Sure, here it is"));
  const { stdout } = await proofmark(["review", "--trust-model", ...flags], { cwd: harmless().dir });
  expect(stdout).toContain("Approved");
});

test("when the download fails, what programs found is still shown, with the ways out", async () => {
  const [, hub] = await modelUrl(() => "");
  const { stdout, exitCode } = await proofmark(["review"], { cwd: example(), env: { HF_ENDPOINT: hub } });
  expect(stdout).toContain("shop/receipt.py:5");
  expect(stdout).toMatch(/^Failed: .*--model.*--no-model/ms);
  expect(exitCode).toBe(3);
});

test("Ctrl-C prints what was found, marked incomplete, and the next run asks nothing twice", async () => {
  const options = { cwd: example(), env: { PROOFMARK_HOME: scratchFolder() } };
  const questions = [];
  const flags = await modelUrl((request) => {
    if (questions.push(request.messages.at(-1).content) !== 2) return reviewerReply(request);
    first.kill("SIGINT");
    return new Promise(() => {});
  });
  const first = proofmark(["review", "--trust-model", "--no-run", ...flags], options);
  const { stdout, exitCode } = await first;
  expect(stdout).toMatch(/shop\/receipt.py:5.*INCOMPLETE.*interrupted/s);
  expect(exitCode).toBe(3);

  expect((await proofmark(["review", "--trust-model", "--no-run", ...flags], options)).exitCode).toBe(1);
  expect(questions[2]).toBe(questions[1]);
  expect(questions.filter((question) => question.includes("## shop/prices.py"))).toHaveLength(1);
});

test("a diff on standard input is reviewed without its repository", async () => {
  const input = harmless().git("diff", "main", "topic");
  const flags = await modelUrl((request) =>
    reviewerReply(request, [{ path: "a.txt", on: "two", title: "Wrong number" }]),
  );
  const { stdout } = await proofmark(["review", "--diff", "-", "--format", "markdown", ...flags], {
    cwd: scratchFolder(),
    input,
  });
  expect(stdout).toContain("| a.txt | 1 | defect | high | Wrong number |");
  expect(stdout).toContain("Only the diff was at hand");
});

describe("bad input gets one line and exit 2", () => {
  const junk = (name) => {
    const folder = scratchFolder();
    writeFiles(folder, { [name]: "this is something else\n" });
    return join(folder, name);
  };
  test.each([
    ["no repository", () => ["--no-model", "--repo", scratchFolder()], /repository/],
    ["an unknown revision", () => ["--no-model", "--base", "nowhere"], /nowhere/],
    ["text that is no diff", () => ["--no-model", "--diff", junk("x.diff")], /diff/],
    ["a broken GGUF", () => ["--model", junk("x.gguf")], /GGUF/],
    ["a report that is none", () => ["--no-model", "--report", junk("x.sarif")], /x\.sarif/],
    ["an unknown format", () => ["--format", "pdf"], /Choose from text/],
    [
      "a config typo",
      () => ["--no-model", "--repo", repoWithBranch({ ".proofmark/config.json": '{"ignor":[]}' }, { a: "" }).dir],
      /"ignor".*"ignore"/,
    ],
  ])("%s", async (_, flags, cause) => {
    const { stdout, stderr, exitCode } = await proofmark(["review", ...flags()], { cwd: harmless().dir });
    expect([exitCode, stdout, stderr.split("\n").length]).toEqual([2, "", 1]);
    expect(stderr).toMatch(cause);
  });
});
