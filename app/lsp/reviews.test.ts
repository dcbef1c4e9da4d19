import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findingAt, reviewOf } from "../../bot/testing/samples.js";
import { open } from "../../mcp-servers/repo/testing/open.js";
import { operatorConfigSchema } from "../../policies/index.js";
import { repoWithBranch, scratchFolder } from "../../testing/repo.js";
import { openMemory } from "../memory/index.js";
import { reviewSaved } from "./reviews.js";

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
