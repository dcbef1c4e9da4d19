import { basename, resolve } from "node:path";
import {
  type Change,
  type ChangedFile,
  type ChangeSource,
  type DiffLine,
  git,
  linesOf,
  openChange,
  roleOf,
} from "../mcp-servers/repo/index.js";
import { languageOf } from "../mcp-servers/symbols/index.js";
import { closing, InputError } from "../util/index.js";
import { fileName } from "./files.js";

/** A repository at one commit. */
export interface Origin {
  name: string;
  repo: string;
  commit: string;
}

export async function originOf(path: string, rev = "HEAD"): Promise<Origin> {
  const repo = resolve(path);
  try {
    const commit = (await git(["rev-parse", "--verify", "--end-of-options", `${rev}^{commit}`], { cwd: repo })).trim();
    return { repo, commit, name: fileName(basename(repo, ".git")) };
  } catch {
    throw new InputError(`${path} is not a git repository with a commit named ${rev}`);
  }
}

/** Cases are named after their repository, so no two may share a name. */
export async function originsOf(paths: string[], rev?: string): Promise<Origin[]> {
  const origins = await Promise.all(paths.map((path) => originOf(path, rev)));
  const twice = origins.find((origin, index) => origins.findIndex(({ name }) => name === origin.name) < index);
  if (twice) throw new InputError(`two repositories are both named ${twice.name}`);
  return origins;
}

export interface Commit {
  head: string;
  /** The first parent; empty for a root. */
  base: string;
  time: number;
  subject: string;
  body: string;
  /** The lines that `--name-only` or `--name-status` adds. */
  files: string[];
}

/** For `commitsOf`: each change as it was merged, less the first commit. */
export const mainLine = ["--first-parent", "--min-parents=1"];

/** What `git log` lists with these arguments, newest first. */
export async function commitsOf({ repo, commit }: Omit<Origin, "name">, args: string[]): Promise<Commit[]> {
  const format = "--format=%x00%H %P%n%ct%n%s%x00%b%x00";
  const log = await git(["log", "--no-renames", format, ...args, commit, "--"], { cwd: repo });
  return Array.from(log.matchAll(/\0(\w+) (\w*).*\n(\d+)\n([^\0]*)\0([^\0]*)\0([^\0]*)/g), (match) => {
    const [, head = "", base = "", time, subject = "", body = "", files = ""] = match;
    return { head, base, time: Number(time), subject, body, files: files.split("\n").filter(Boolean) };
  });
}

/** The change from the merge base to the head, and nothing else of a clone that also holds the later fixes. */
export async function openRange(
  repo: string,
  from: string,
  head = from,
  intent: Pick<ChangeSource, "title" | "description"> = {},
): Promise<Change & AsyncDisposable> {
  // Naming the merge base keeps out the policy files of a base branch that has moved on.
  const base = (await git(["merge-base", from, head], { cwd: repo })).trim();
  return closing({ ...(await openChange({ repo, base, head, ...intent })), root: undefined });
}

/** Each commit with its change, which is open until the next is asked for. */
export async function* withChanges(repo: string, commits: Commit[]) {
  for (const commit of commits) {
    // A partial clone may lack what a commit needs; there are others.
    await using change = await openRange(repo, commit.base, commit.head).catch(() => undefined);
    if (change) yield { ...commit, change };
  }
}

export const saysFix = /\b(fix(e[sd])?|bug)\b/i;

export const isCode = (path: string): boolean => !!languageOf(path) && roleOf(path) === "source";

export const sourcesAmong = (paths: string[], pattern: RegExp): string[] =>
  paths.filter((path) => pattern.test(path) && roleOf(path) === "source");

/** The lines of these files' hunks, each with its path. */
export const hunkLines = (files: ChangedFile[], ...signs: DiffLine["kind"][]) =>
  files.flatMap((file) => linesOf(file, ...signs).map((line) => ({ path: file.path, ...line })));

export const editedLines = (files: ChangedFile[]) => hunkLines(files, "+", "-");
