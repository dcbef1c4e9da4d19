import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { formats } from "../agent/report/formats.js";
import { formatReview } from "../agent/report/index.js";
import { proofmark } from "../testing/cli.js";
import { createRepo, repoWithBranch, scratchFolder, writeFiles } from "../testing/repo.js";
import { sha256 } from "../util/index.js";

// The fixtures were written by version 0.1.0, in the repositories that these tests make.
const fixture = (name: string) => readFileSync(new URL(`fixtures/released/${name}`, import.meta.url), "utf8");

afterEach(() => vi.unstubAllEnvs());

test("a saved review is printed in every format, and its fix applies", async () => {
  const input = fixture("review.json");
  for (const format of formats) expect(formatReview(JSON.parse(input), format)).toContain("debugger statement");
  const repo = createRepo();
  repo.write({ "x.js": "export function f(a) {\n  debugger;\n  return a;\n}\n" });
  expect((await proofmark(["fix", "1"], { cwd: repo.dir, input })).exitCode).toBe(0);
  expect(readFileSync(join(repo.dir, "x.js"), "utf8")).toBe("export function f(a) {\n  return a;\n}\n");
});

test("a saved chat about uncommitted work resumes with its findings, patch, dismissal and answer", async () => {
  for (const name of ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"]) vi.stubEnv(name, "2026-01-01T00:00:00Z");
  const repo = repoWithBranch({ "README.md": "Numbers\n" }, { "README.md": "More numbers\n" });
  repo.write({ "m.py": "def low(a, b):\n    return max(a, b)\n\n\ndef high(a, b):\n    return min(a, b)\n" });
  const home = scratchFolder();
  const folder = sha256(repo.git("rev-parse", "--show-toplevel").trim()).slice(0, 16);
  writeFiles(home, { [`chats/${folder}/old.json`]: fixture("chat.json") });
  const options = { cwd: repo.dir, env: { PROOFMARK_HOME: home }, input: "fix 1\nyes\nrestore 2\n" };
  const { stdout, exitCode } = await proofmark(["chat", "--no-model", "--resume"], options);
  expect(stdout).toMatch(/gives the smaller \(dismissed\).*It is wrong at m\.py:2.*Applied to m\.py.*Restored 2/s);
  expect(exitCode).toBe(0);
});
