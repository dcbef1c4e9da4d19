import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { InputError, pickBy } from "../../util/index.js";

export interface GitOptions {
  cwd: string;
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
  signal?: AbortSignal;
}

// The user's config stays in force, since it names ignored files, safe folders, proxies and certificates.
// What in it could run a program or reshape output is overridden.
const overrides = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=",
  "core.quotePath=false",
  "color.ui=never",
  "color.diff=never",
  "color.grep=never",
  "diff.noprefix=false",
  "diff.mnemonicPrefix=false",
  "diff.relative=false",
  "diff.suppressBlankEmpty=false",
  "diff.autoRefreshIndex=false",
  "log.showSignature=false",
  "i18n.logOutputEncoding=UTF-8",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

/** Set inside a git hook, these would point every command at the hook's repository. */
const redirecting =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS)$/;

export function spawnGit(args: string[], { cwd, env, signal }: GitOptions): ChildProcessWithoutNullStreams {
  const inherited = pickBy(process.env, (_, name) => !redirecting.test(name));
  const [command = "", ...rest] = args;
  const plain = ["diff", "show", "log"].includes(command) ? ["--no-ext-diff", "--no-textconv"] : [];
  const child = spawn("git", [...overrides, command, ...plain, ...rest], {
    cwd,
    signal,
    env: { ...inherited, LANGUAGE: "en", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...env },
  });
  // When git ends without reading its input, its exit code tells why.
  child.stdin.on("error", () => {});
  return child;
}

/** For commands whose exit code is an answer. */
export function runGit(args: string[], options: GitOptions) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve, reject) => {
    const child = spawnGit(args, options);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk) => stdout.push(chunk));
    child.stderr.on("data", (chunk) => stderr.push(chunk));
    child.on("error", (error: NodeJS.ErrnoException) =>
      reject(error.code === "ENOENT" ? new InputError(`cannot run git in ${options.cwd}: is git installed?`) : error),
    );
    child.on("close", (code) =>
      resolve({ code, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() }),
    );
    child.stdin.end(options.input);
  });
}

/** The line of git's error output that names the cause. */
export const causeOf = (stderr: string): string =>
  (/^fatal: (.*)/m.exec(stderr) ?? /^error: (.*)/m.exec(stderr))?.[1] ?? stderr.trim().split("\n")[0] ?? "";

/** Standard output, untrimmed. Any exit code but 0 is an error, whose `reason` is in git's words alone. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await runGit(args, options);
  if (code === 0) return stdout;
  const reason = causeOf(stderr) || `exit code ${code}`;
  throw Object.assign(new Error(`git ${args[0]} failed: ${reason}`), { reason });
}

/** The fields of `-z` output. */
export const fieldsOf = (output: string): string[] => output.split("\0").slice(0, -1);
