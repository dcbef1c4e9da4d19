import { onTestFinished } from "vitest";
import { openChange } from "../mcp-servers/repo/index.js";
import { loadPolicy, operatorConfigSchema } from "../policies/index.js";
import { type Files, repoWithBranch } from "./repo.js";

/** A real change from `base` to `head`, with its policy and the operator's defaults. */
export async function changeOf(base: Files, head: Files, message?: string) {
  const repo = repoWithBranch(base, head, message);
  const change = await openChange({ repo: repo.dir, base: "main", head: "topic" });
  onTestFinished(() => change.close());
  return { repo, change, policy: await loadPolicy(change.policyFiles), operator: operatorConfigSchema.parse({}) };
}
