import { onTestFinished } from "vitest";
import { type Files, repoWithBranch } from "../../../testing/repo.js";
import { type Change, type ChangeSource, numberedDiff, openChange, repoTools } from "../index.js";

export async function open(source: ChangeSource) {
  const change = await openChange(source);
  onTestFinished(() => change.close());
  return change;
}

/** Enough files that a search goes through `git grep`. */
export const filler: Files = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`~/${index}`, "~\n"]));

export async function openBranch(base: Files, head: Files, message?: string) {
  const repo = repoWithBranch(base, head, message);
  return { repo, change: await open({ repo: repo.dir, base: "main" }) };
}

export const diffsOf = (change: Change) => Object.fromEntries(change.files.map((f) => [f.path, numberedDiff(f)]));

export const fileAt = (change: Change, path: string) => change.files.find((file) => file.path === path)!;

export const lines = (count: number, word = "line") =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join("");

/** What a model would get: a tool's text, or its error. */
export async function callTool(change: Change, name: string, args: object = {}): Promise<{ text: string; data?: any }> {
  const tool = repoTools(change).find((candidate) => candidate.name === name)!;
  return tool.run(tool.input.parse(args), new AbortController().signal).catch((error) => ({ text: error.message }));
}

/** Made up, and joined here so that no scanner takes this file for a leak. */
export const githubToken = ["ghp", "Zk8Qw3Rt7Yp2Lm9Xc4Vb6Nh1Jd5Fs0GaTe3U"].join("_");
