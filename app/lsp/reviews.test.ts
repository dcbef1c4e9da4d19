import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findingAt, reviewOf } from "../../bot/testing/samples.js";
import { open } from "../../mcp-servers/repo/testing/open.js";
import { operatorConfigSchema } from "../../policies/index.js";
import { repoWithBranch, scratchFolder } from "../../testing/repo.js";
import { scriptedReviewer } from "../../testing/reviewer.js";
import { openMemory } from "../memory/index.js";
import { outcomeOf } from "./model-work.js";
import { reviewSaved, reviewWithModel } from "./reviews.js";

const openSession = async () => ({ operator: operatorConfigSchema.parse({}), close() {} });

test("a save keeps the earlier findings that it does not look for, and only those", async () => {
  const { dir } = repoWithBranch({ "b.txt": "b\n" }, { "a.txt": "text\n" });
  const at = (ruleId: string, more = {}) =>
    findingAt({ path: "a.txt", fromLine: 1, toLine: 1 }, { ruleId, quote: "text", ...more });
  const kept = [at("lead", { confidence: 0.8 }), at("run/test-fails"), at("build-error", { source: "analyzer" })];
  const home = scratchFolder();
  const memory = await openMemory(home, dir);
  await memory.remember(reviewOf("head", [], { findings: [...kept, at("mended")] }), await open({ repo: dir }), {});

  const { findings } = await reviewSaved({ root: dir, memory, settings: { home, openSession } });
  expect(findings).toEqual(kept);
});

test.each([
  ["of the branch", {}],
  ["by a hook", { staged: true }],
])("a model's finding outlasts a review %s that had no model", async (_, asked) => {
  const { dir } = repoWithBranch({ "b.txt": "b\n" }, { "a.txt": "text\n" });
  const at = (more: object) => findingAt({ path: "a.txt", fromLine: 1, toLine: 1 }, { quote: "text", ...more });
  const claim = at({ source: "model" });
  const home = scratchFolder();
  const memory = await openMemory(home, dir);
  await memory.remember(reviewOf("head", [], { findings: [claim] }), await open({ repo: dir }), {});
  const bare = reviewOf("head", [], { findings: [at({ ruleId: "mended", source: "rule" })] });
  bare.provenance.model = undefined;
  await memory.remember(bare, await open({ repo: dir, ...asked }), asked);

  const { findings } = await reviewSaved({ root: dir, memory, settings: { home, openSession } });
  expect(findings).toEqual([claim]);
});

test("a model that failed its check does not hide what was left out", () => {
  const scope = { text: "HEAD", leftOut: ["2 commits"] };
  const coverage = { files: [{ path: "a.py", status: "reviewed" as const }] };
  const [text] = outcomeOf(reviewOf("head", [], { status: "unconfirmed", scope, coverage }));
  expect(text).toMatch(/failed its first-use check.*Left out: 2 commits/);
});

test("a save says which file could not be read, and why", async () => {
  const { dir } = repoWithBranch({ "b.txt": "b\n" }, { "a.py": "x = 1\n" });
  writeFileSync(join(dir, "a.py"), "x = 2\n", "utf16le");
  const home = scratchFolder();
  const { trouble } = await reviewSaved({
    root: dir,
    memory: await openMemory(home, dir),
    settings: { home, openSession },
  });
  expect(trouble).toMatch(/^The review is incomplete: .*a\.py: Not reviewed: .*UTF-8/);
});

test("commits that cannot be told from the rest are not shown as clean, with or without uncommitted work", async () => {
  const repo = repoWithBranch({ "b.txt": "b\n" }, { "a.py": "def f(:\n", "AGENTS.md": "Be kind.\n" });
  const home = scratchFolder();
  const withModel = async () => ({
    ...(await openSession()),
    model: scriptedReviewer([]),
    trustModel: true,
    run: false,
  });
  const memory = await openMemory(home, repo.dir);
  const repository = { root: repo.dir, memory, settings: { home, openSession: withModel } };
  expect(await reviewSaved(repository)).toMatchObject({ findings: [{ path: "a.py" }], trouble: undefined });

  repo.git("branch", "-m", "main", "unusual");
  const leftOut = "Left out: the commits of this branch (no default branch";
  expect((await reviewSaved(repository)).trouble).toContain(leftOut);
  await expect(reviewWithModel(repository, {}, expect.fail)).rejects.toThrow("no default branch");
  repo.write({ "c.py": "x = 1\n" });
  expect((await reviewSaved(repository)).trouble).toContain(leftOut);
  expect(outcomeOf(await reviewWithModel(repository, {}, expect.fail))[0]).toContain(leftOut);
});

test("a review that cannot be remembered is shown all the same, with a warning", async () => {
  const { dir } = repoWithBranch({ "b.txt": "b\n" }, { "a.py": "def add(a, b):\n    return a - b\n" });
  const home = scratchFolder();
  writeFileSync(join(home, "reviews"), "not a folder");
  const model = scriptedReviewer([{ path: "a.py", on: "a - b", title: "It subtracts" }]);
  const withModel = async () => ({ ...(await openSession()), model, trustModel: true, run: false });
  const repository = { root: dir, memory: await openMemory(home, dir), settings: { home, openSession: withModel } };
  const warnings: string[] = [];

  await reviewWithModel(repository, {}, (text) => warnings.push(text));
  expect(warnings).toEqual([expect.stringContaining("this review is not remembered: ")]);
  expect((await reviewSaved(repository)).findings).toMatchObject([{ title: "It subtracts" }]);
});
