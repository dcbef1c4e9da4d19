import { join } from "node:path";
import { expect, test } from "vitest";
import { githubToken, open } from "../mcp-servers/repo/testing/open.js";
import { operatorConfigSchema, operatorDefaults } from "../policies/index.js";
import { repoWithBranch } from "../testing/repo.js";
import { scriptedReviewer } from "../testing/reviewer.js";
import { reviewChange } from "./run.js";

test("an operator's server that is down stops only a review with a model", async () => {
  const { dir } = repoWithBranch({ "b.txt": "b\n" }, { "a.txt": "text\n" });
  const change = await open({ repo: dir });
  const operator = operatorConfigSchema.parse({ mcpServers: { wiki: { command: join(dir, "missing") } } });
  expect(await reviewChange(change, { operator })).toMatchObject({ status: "complete" });
  await expect(reviewChange(change, { operator, model: scriptedReviewer([]) })).rejects.toThrow("did not start");
});

test("a secret that a later commit took out again is not called nothing", async () => {
  const repo = repoWithBranch({ "a.py": "x = 1\n" }, { "a.py": `KEY = "${githubToken}"\n` });
  repo.commit({ "a.py": "x = 1\n" });
  const review = await reviewChange(await open({ repo: repo.dir }), { operator: operatorDefaults });
  expect([review.findings.length, review.summary]).toEqual([1, expect.stringMatching(/^1 finding/)]);
});
