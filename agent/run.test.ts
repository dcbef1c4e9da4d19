import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../mcp-servers/repo/testing/open.js";
import { operatorConfigSchema } from "../policies/index.js";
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
