import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startFakeForge } from "../../bot/testing/fake-forge.js";
import { proofmark } from "../../testing/cli.js";
import { installed } from "../../testing/installed.js";
import { startModelServer } from "../../testing/model-server.js";
import { repoWithBranch, scratchFolder } from "../../testing/repo.js";
import { emptyReply, reviewerReply } from "../../testing/reviewer.js";
import { inTerminal } from "../testing/terminal.js";

const code = "def low(a, b):\n    return max(a, b)\n\n\ndef high(a, b):\n    return min(a, b)\n";
const claims = [
  { path: "m.py", on: "max(", title: "low gives the larger" },
  { path: "m.py", on: "min(", title: "high gives the smaller", category: "security" as const },
];

function reply(request) {
  const last = request.messages.at(-1).content;
  const keys = Object.keys(request.schema?.properties ?? {});
  const asked = request.messages.findLast(({ content }) => /^Question: /m.test(content))?.content;
  if (!request.schema) return /slowly/.test(asked) ? new Promise(() => {}) : "It is wrong\x1b[2J at m.py:2.";
  if (keys.join() === "calls") return { calls: /who calls/.test(last) ? [{ tool: "find_callers", name: "low" }] : [] };
  if (!keys.includes("code")) return reviewerReply(request, claims);
  const patch = /low gives/.test(last)
    ? { from: 2, to: 2, code: "    least = min(a, b)\n    return least" }
    : { from: 6, to: 6, code: "    return max(a, b)" };
  return { ...emptyReply(request.schema), ...patch };
}

async function setUp(script = reply) {
  const repo = repoWithBranch({ "README.md": "Numbers\n" }, { "m.py": code });
  const server = await startModelServer(script);
  onTestFinished(server.close);
  const [home, args] = [scratchFolder(), ["chat", "--model-url", server.url]];
  const piped = (input: string, ...more: string[]) =>
    proofmark([...args, ...more], { cwd: repo.dir, input, env: { PROOFMARK_HOME: home } });
  const saved = () =>
    readdirSync(join(home, "chats"), { recursive: true })
      .map((name) => join(home, "chats", String(name)))
      .filter((path) => statSync(path).isFile());
  return { repo, server, home, args, piped, saved, file: () => readFileSync(join(repo.dir, "m.py"), "utf8") };
}

test.runIf(installed("tmux"))("a conversation in a real terminal", async () => {
  const { repo, server, home, args, file } = await setUp();
  const { keys, shows, paste, screen, start } = inTerminal({ cwd: repo.dir, home });
  await start(`proofmark ${args.join(" ")}`);
  await shows(/\n>$/);
  paste(repo.git("diff", "main"), true);
  await shows(/> \[paste 1: 12 lines\]$/);
  keys("Enter");
  await shows(/2\. HIGH high gives the smaller\n +m\.py:6 +security.*\n>$/s);

  keys("who calls it?", "Enter");
  await shows(
    /→ find_callers low\nIt is wrong at m\.py:2\.\n +m\.py:2\n +2 │ +return max\(a, b\)\n.*tokens read.*\n\n>$/,
  );
  expect(screen()).toContain("[paste 1");

  keys("answer slowly", "Enter");
  await shows(/Thinking, \d+ s$/);
  keys("C-c");
  await shows(/Stopped\.\n\n>$/);
  keys("Up", "Up", "Enter");
  await shows(/Stopped\..*> who calls it\?.*tokens read.*>$/s);
  expect(JSON.stringify(server.requests.at(-1)).match(/Question: who calls/g)).toHaveLength(2);

  keys("fix 1", "Enter");
  await shows(/\+ +least = min\(a, b\).*Apply it\? \[y\/N\]$/s);
  keys("Enter");
  await shows(/Left as it is\.\n\n>$/);
  expect(file()).toBe(code);
  keys("fix 1", "Enter");
  await shows(/Left as it is.*\[y\/N\]$/s);
  keys("y", "Enter");
  await shows(/Applied to m\.py\.\n\n>$/);
  expect(file()).toContain("return least");

  paste("one\ntwo\nthree\n", false);
  await shows(/> \[paste 2: 3 lines\]$/);
  keys("C-c");
  await shows(/\n>$/);
  keys("C-d");
  await shows(/\nexit 0 \$$/);
});

test("a script fixes two findings in one file, only on a yes, and then reviews what it has become", async () => {
  const { piped, file } = await setUp();
  const script = ["\uFEFFreview", "fix 2", "look only at security", "fix 1", "yes", "fix 2", "y", "why?", "review"];
  const { stdout, stderr, exitCode } = await piped(script.join("\r\n"));
  expect(stdout).toMatch(/Apply it\? \[y\/N\] no\n.*2\. high +m\.py:6 +high gives the smaller\n1 hidden/s);
  expect(file()).toBe(
    "def low(a, b):\n    least = min(a, b)\n    return least\n\n\ndef high(a, b):\n    return max(a, b)\n",
  );
  expect(stdout).toContain("Files have changed.");
  expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
});

test("a finding that the model withdraws is offered for dismissal, and fix all takes the rest", async () => {
  const { piped, file } = await setUp((request) => (request.schema ? reply(request) : "It is meant.\nWithdrawn: 2"));
  const { stdout, exitCode } = await piped("review\nis 2 right?\nyes\nfix all\nyes\n");
  expect(stdout).toMatch(/withdraws finding 2\. Dismiss it\? \[y\/N\] yes\nDismissed 2.*Applied to m\.py/s);
  expect([file(), exitCode]).toEqual([code.replace("return max(a, b)", "least = min(a, b)\n    return least"), 0]);
});

test("commands ask no model, and a conversation resumes until its code changes", async () => {
  const { repo, server, piped, saved } = await setUp();
  await piped("review this branch\nwhy is 1 a problem?\n");
  const asked = server.requests.length;
  const first = await piped("dismiss 2 as meant\nshow 1\n/callers low\nfix 9\n/help\n", "--resume");
  expect(first).toMatchObject({ exitCode: 2, stderr: "proofmark: there is no finding 9; the last is 2" });
  expect(server.requests).toHaveLength(asked);

  expect((await piped("and now?\n", "--resume")).stdout).toContain("high gives the smaller (dismissed)");
  const before = server.requests[asked - 1]!.messages;
  expect(server.requests[asked]!.messages.slice(0, before.length)).toEqual(before);
  expect(server.requests[asked]!.messages.at(-1)!.content).toContain("Finding 2 has been dismissed (as meant).");

  repo.commit({ "m.py": "x = 1\ny = 2\n" });
  const { stdout } = await piped("still?\n", "--resume");
  expect(stdout).toMatch(/no longer what was reviewed.*2 │ y = 2/s);
  expect(JSON.stringify(server.requests.at(-1))).not.toContain("max(a, b)");

  writeFileSync(saved()[0]!, '{"format":2}');
  expect((await piped("", "--resume")).stderr).toContain("a newer version");
});

test("a pasted secret reaches neither the model nor the disk, and saved files are the owner's alone", async () => {
  const { server, piped, saved } = await setUp();
  const token = ["ghp", "Zq81LmXw03Tr7YbNc5Vd92KsHf64GpJa0UeR"].join("_");
  const diff = `--- /dev/null\n+++ b/k.py\n@@ -0,0 +1 @@\n+token = "${token}"\n`;
  const { stdout } = await piped(`${diff}is ${token} still valid?\n`);
  expect(stdout).toMatch(/k\.py.*is __MASKED_SECRET__ still valid/s);
  const texts = [stdout, JSON.stringify(server.requests), ...saved().map((path) => readFileSync(path, "utf8"))];
  expect(texts.map((text) => text.includes(token))).toEqual([false, false, false]);
  expect(statSync(saved()[0]!).mode & 0o777).toBe(0o600);
});

test("a model that failed its check is labelled, and a dead server is no pass", async () => {
  const { piped, server } = await setUp(({ schema }) => (schema ? emptyReply(schema) : "All fine."));
  expect((await piped("is it fine?\n")).stdout).toMatch(/Unconfirmed: .*failed its first-use check.*\nAll fine\./);
  server.close();
  expect((await piped("is it really?\n")).exitCode).toBe(3);
});

test("a pull request is reviewed and discussed; nothing is posted, and its fix is only shown", async () => {
  const { piped, file } = await setUp();
  const forge = await startFakeForge("github");
  onTestFinished(forge.stop);
  forge.world.isPublic = true;
  const number = await forge.open({ "m.py": code });
  const { stdout, stderr } = await piped(`${forge.urlOf(number)} who calls low?\nfix 1\n`);
  expect(stderr + stdout).toMatch(/low gives the larger.*→ find_callers low.*return least.*only shown/s);
  expect([forge.at(number).notes, file()]).toEqual([[], code]);
});

test("a chat takes up the command's review of the same work, and of no other", async () => {
  const { repo, server, home, piped } = await setUp();
  await proofmark(["review", "--model-url", server.url], { cwd: repo.dir, env: { PROOFMARK_HOME: home } });
  const asked = server.requests.length;
  expect(await piped("show 2\n")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/as the last review saw it.*> show 2.*high gives the smaller/s),
  });
  expect(server.requests).toHaveLength(asked);
  repo.write({ "m.py": `${code}# More to come.\n` });
  expect(await piped("show 2\n")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("nothing has been") });
});

test("a chat says when it cannot see the commits of the branch", async () => {
  const { repo, piped } = await setUp();
  repo.git("branch", "-m", "main", "unusual");
  expect((await piped("/callers low\n")).stdout).toContain("Left out: the commits of this branch (no default branch");
});

test("a word after /review means what it does after the command", async () => {
  const { repo, piped } = await setUp();
  repo.commit({ "n.py": "x = 1\n" });
  expect((await piped("/review HEAD\n", "--no-run")).stdout).toMatch(/Approved commit \w+: 1 file\./);
  expect((await piped("/review main..HEAD\n", "--no-run")).stdout).toMatch(/Review of .*: 2 files/s);
});

test("a review of paths is named and remembered as the command's is", async () => {
  const repo = repoWithBranch({ "README.md": "Numbers\n" }, { "e.py": "def run(text):\n    return eval(text)\n" });
  const [flags, env] = [["--no-model", "--repo", repo.dir], { PROOFMARK_HOME: scratchFolder() }];
  const elsewhere = { cwd: scratchFolder(), env };
  await proofmark(["review", "e.py", ...flags], elsewhere);
  const input = "/review README.md\n/review e.py\n/resume\n";
  const { stdout, stderr } = await proofmark(["chat", ...flags], { ...elsewhere, input });
  expect(stderr).toMatch(/nothing to review in README\.md of .*\. Left out: the changes to e\.py\./);
  expect(stdout).toContain("Since the last review: 1 still open.");
  expect(stdout).toMatch(/\n1\. .*, e\.py of .*, findings: 1\n/);
});
