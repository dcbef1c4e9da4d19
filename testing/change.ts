import { onTestFinished } from "vitest";
import { type Change, changeBetween, memorySnapshot, openChange } from "../mcp-servers/repo/index.js";
import { intentOf } from "../mcp-servers/repo/intent.js";
import { loadPolicy, operatorConfigSchema } from "../policies/index.js";
import { type Files, repoWithBranch } from "./repo.js";

/** A change, with its policy and the operator's defaults. */
export const withSettings = async (change: Change) => ({
  change,
  policy: await loadPolicy(change.policyFiles),
  operator: operatorConfigSchema.parse({}),
});

/** A real change from `base` to `head`. */
export async function changeOf(base: Files, head: Files, message?: string) {
  const repo = repoWithBranch(base, head, message);
  const change = await openChange({ repo: repo.dir, base: "main", head: "topic" });
  onTestFinished(() => change.close());
  return { repo, ...(await withSettings(change)) };
}

/** The same without a repository, which saves about twenty runs of git. */
export async function changeInMemory(
  base: Record<string, string>,
  head: Record<string, string | null>,
  message = "Change",
) {
  const before = memorySnapshot("base", new Map(Object.entries(base)));
  const after = before.withFiles(new Map(Object.entries(head)));
  const change = await changeBetween(before, after, Object.keys(head), intentOf([message]));
  return withSettings({ ...change, fromCommits: true });
}
