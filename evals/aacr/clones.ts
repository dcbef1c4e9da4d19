import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import pLimit from "p-limit";
import { git } from "../../mcp-servers/repo/index.js";
import { capturesOf } from "../../mcp-servers/symbols/index.js";
import { makePrivateFolder } from "../../util/index.js";
import { openRange } from "../commits.js";
import { flatName, type PullRequest, remoteOf } from "./dataset.js";

interface Clones {
  folder: string;
  /** Whether missing commits are fetched into the folder. A user's own clones are never written to. */
  fetch: boolean;
}

/** A pull request with the place of its clone, so that a run can be judged and shown later. */
export interface PullCase extends PullRequest {
  clones?: Clones;
  /** The clone itself, where there is no folder of them. */
  repo?: string;
}

export function findClone(folder: string, repository: string): string | undefined {
  return [repository, flatName(repository), basename(repository)]
    .flatMap((name) => [join(folder, name), join(folder, `${name}.git`)])
    .find((path) => existsSync(join(path, ".git")) || existsSync(join(path, "HEAD")));
}

export async function openPull(pull: PullCase) {
  const { clones } = pull;
  const repo = clones?.fetch
    ? await oneFetch(() => fetchPull(pull, clones))
    : clones
      ? findClone(clones.folder, pull.repository)
      : pull.repo;
  if (!repo) throw new Error(`no clone of ${pull.repository} in ${clones?.folder}`);
  const missing = await missingCommits(repo, pull);
  if (missing.length) throw new Error(`${repo} lacks ${missing.join(" and ")}; fetch refs/pull/${pull.number}/head`);
  return openRange(repo, pull.sourceCommit, pull.targetCommit);
}

const oneFetch = pLimit(1);

async function missingCommits(cwd: string, { sourceCommit, targetCommit }: PullRequest): Promise<string[]> {
  const input = `${sourceCommit}\n${targetCommit}\n`;
  const answers = await git(["cat-file", "--batch-check"], { cwd, input });
  return capturesOf(answers, /^(\w+) missing$/gm);
}

async function fetchPull(pull: PullCase, clones: Clones): Promise<string> {
  const cwd = join(clones.folder, flatName(pull.repository));
  await makePrivateFolder(cwd);
  if (!existsSync(join(cwd, "HEAD"))) await git(["init", "--quiet", "--bare"], { cwd });
  const fetch = (refs: string[]) => git(["fetch", "--quiet", "--no-tags", remoteOf(pull), ...refs], { cwd });
  const missing = await missingCommits(cwd, pull);
  if (!missing.length) return cwd;
  // A commit that a later push left behind can be had only by its hash, but not every server allows that.
  await fetch(missing.map((hash) => `${hash}:refs/kept/${hash}`)).catch(() =>
    fetch(["+refs/heads/*:refs/heads/*", `+refs/pull/${pull.number}/head:refs/pull/${pull.number}/head`]),
  );
  return cwd;
}
