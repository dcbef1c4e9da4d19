import { abbreviatedCommit, commitIdPattern, InputError } from "../../util/index.js";
import { runGit } from "./git.js";
import type { Repository } from "./repository.js";
import { printable } from "./text.js";

export interface Range {
  /** The tip of the base branch. It and the merge base are absent when the first commit is reviewed. */
  tip?: string;
  mergeBase?: string;
  /** Absent before the first commit. */
  head?: string;
  /** The base as a person would name it. */
  baseName: string;
  /** Why the commits of the branch could not be told from the rest. */
  unknown?: string;
}

const beforeFirstCommit = "an empty repository";

export const onOrigin = (branch: string): string => `refs/remotes/origin/${branch}`;
export const withoutOrigin = (name: string): string => name.replace(/^origin\//, "");
/** What to fetch so that a branch can be compared with. */
const refspec = (branch: string) => `${branch}:${onOrigin(branch)}`;

const usualDefaults = ["main", "master", "trunk", "develop"];
const defaultBranches = [onOrigin("HEAD"), ...usualDefaults.flatMap((name) => [onOrigin(name), `refs/heads/${name}`])];

export async function resolveRange(repository: Repository, names: { base?: string; head?: string }): Promise<Range> {
  const [head, named] = await Promise.all([
    resolve(repository, names.head ?? "HEAD"),
    names.base === undefined ? undefined : resolve(repository, names.base),
  ]);
  const { tip, name } = named ? { tip: named, name: names.base ?? "" } : await defaultBranch(repository);
  if (!named && names.head && !repository.layout.shallow && !(await repository.commitOf(`${head}^`))) {
    return { head, baseName: beforeFirstCommit };
  }

  const { stdout } = await runGit(["merge-base", tip, head], repository.options);
  if (stdout) return { tip, head, mergeBase: stdout.trim(), baseName: shortName(name) };
  const both = `${names.base ?? "the default branch"} and ${names.head ?? "HEAD"}`;
  throw new InputError(
    repository.layout.shallow
      ? `this shallow clone lacks the commit where ${both} meet; run: ${fetchCommand(true)}`
      : `${both} have no history in common`,
  );
}

/** One commit, against its first parent. */
export async function resolveCommit(repository: Repository, name: string): Promise<Range> {
  const head = await resolve(repository, name);
  const tip = await repository.commitOf(`${head}^`);
  if (!tip && repository.layout.shallow) {
    throw new InputError(`this shallow clone lacks the parent of ${printable(name)}; run: git fetch --deepen=1 origin`);
  }
  return { tip, mergeBase: tip, head, baseName: tip ? shortName(tip) : beforeFirstCommit };
}

const wholeCommitId = new RegExp(`^${commitIdPattern}$`);

export const isCommitId = (name: string): boolean => wholeCommitId.test(name);

export const shortName = (revision: string): string =>
  isCommitId(revision) ? abbreviatedCommit(revision) : revision.replace(/^refs\/(heads|remotes)\//, "");

/** The branch that a name such as `HEAD` leads to, unless it is detached. */
export const branchOf = async ({ options }: Pick<Repository, "options">, name = "HEAD"): Promise<string | undefined> =>
  (await runGit(["symbolic-ref", "-q", name], options)).stdout.trim() || undefined;

const fetchCommand = (shallow: boolean) => `git fetch ${shallow ? "--unshallow " : ""}origin`;

async function resolve(repository: Repository, name: string): Promise<string> {
  // A CI checkout has the base branch only as a remote branch.
  const commit = (await repository.commitOf(name)) ?? (await repository.commitOf(onOrigin(name)));
  if (commit) return commit;
  if (name === "HEAD") throw new InputError("the repository has no commits yet");
  throw new InputError(`unknown revision "${printable(name)}"${adviceFor(name, repository.layout.shallow)}`);
}

function adviceFor(name: string, shallow: boolean): string {
  if (name.includes("..")) return "; give the two ends of a range as --base and --head";
  const fetch = fetchCommand(shallow);
  if (!/^\w[\w./-]*$/.test(name)) return shallow ? `; this clone is shallow, so run: ${fetch}` : "";
  const what = isCommitId(name) ? name : refspec(withoutOrigin(name));
  return `; if it is on the remote, run: ${fetch} ${what}`;
}

export async function defaultBranch(repository: Repository): Promise<{ tip: string; name: string }> {
  // In a bare repository, HEAD is the default branch.
  const names = repository.layout.root ? defaultBranches : ["HEAD", ...defaultBranches];
  for (const name of names) {
    const tip = await repository.commitOf(name);
    if (tip) return { tip, name: (name.endsWith("HEAD") && (await branchOf(repository, name))) || name };
  }
  const fetch = `${fetchCommand(repository.layout.shallow)} ${refspec("main")}`;
  throw new InputError(`no default branch to compare with; name one with --base, or fetch it, as in: ${fetch}`);
}

export const commitsIn = ({ tip, head = "" }: Range) => [head, ...(tip ? [`^${tip}`] : []), "--"];

/** The newest commit messages of a range, oldest first. */
export async function messagesOf(repository: Repository, range: Range): Promise<string[]> {
  const flags = ["-z", "--no-merges", "--no-notes", "--max-count=50", "--reverse", "--format=%B"];
  return range.head === range.mergeBase ? [] : (await repository.git("log", ...flags, ...commitsIn(range))).split("\0");
}

export const countCommits = async (repository: Repository, range: Range): Promise<number> =>
  range.head === range.mergeBase ? 0 : Number(await repository.git("rev-list", "--count", ...commitsIn(range)));
