import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** File contents by path; null deletes the file. */
export type Files = Record<string, string | Buffer | null>;

/** A folder that goes when the current test ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "proofmark-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeFiles(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const target = join(folder, path);
    if (content === null) rmSync(target);
    else {
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, content);
    }
  }
}

// Without the last, every commit starts a process that looks for something to pack.
const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false", "maintenance.auto=false"];
const flags = settings.flatMap((setting) => ["-c", setting]);

/** A real git repository on branch `main`. */
export function createRepo(dir = scratchFolder()) {
  const run = (program: string, args: string[]) =>
    execFileSync(program, args, { cwd: dir, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 });
  const git = (...args: string[]) => run("git", [...flags, ...args]);
  mkdirSync(dir, { recursive: true });
  git("init", "-q", "-b", "main");
  return {
    dir,
    git,
    write: (files: Files) => writeFiles(dir, files),
    commit(files: Files, message = "Change") {
      writeFiles(dir, files);
      // One shell, since starting a program costs a large Node process several times what git's work does.
      const steps = 'git add -A && git "$@" && git rev-parse HEAD';
      return run("/bin/sh", ["-c", steps, "sh", ...flags, "commit", "-q", "--allow-empty", "-m", message]).trim();
    },
  };
}

/** `main` holds `base`; the checked-out branch `topic` applies `head` to it. */
export function repoWithBranch(base: Files, head: Files, message = "Change") {
  const repo = createRepo();
  repo.commit(base, "Start");
  repo.git("checkout", "-q", "-b", "topic");
  repo.commit(head, message);
  return repo;
}
