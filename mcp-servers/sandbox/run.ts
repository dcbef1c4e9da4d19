import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import type { OperatorConfig } from "../../policies/index.js";
import { InputError, unique } from "../../util/index.js";
import { exceededLimit, limitCommand } from "./limits.js";
import { systemMounts, toolchainOf } from "./mounts.js";
import type { SandboxProbe } from "./probe.js";

/** Where the copy lies, as a sandboxed command sees it. */
export const workFolder = "/tmp/proofmark/source";
export const homeFolder = "/tmp/proofmark/home";
const linksFolder = "/tmp/proofmark/bin";
export const outOfTime = "ran out of time";
const maxOutputMegabytes = 64;
/** bubblewrap's own environment can be read from inside, so it gets none. */
export const noEnv = { extendEnv: false, env: {} };

interface Job {
  command: string[];
  /** The files that it works on. */
  folder: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
  /** For a command that is spoken to while it runs. */
  onStart?(input: Writable, output: Readable): void;
}

export interface SandboxJob extends Job {
  /** Installed programs that it needs beside the system's. */
  programs: string[];
  env?: Record<string, string>;
  /** More folders that it may read, such as a project's installed packages. */
  mounts?: string[];
}

export interface Outcome {
  exitCode?: number;
  stdout: string;
  stderr: string;
  /** Why it did not end by itself, such as `outOfTime`. */
  stopped?: string;
}

/** The command sees a copy of the folder on a disk of its own, read-only toolchains, and nothing else of the host. */
export async function runInSandbox(
  job: SandboxJob,
  { bwrap, isolation }: SandboxProbe & { available: true },
  settings: OperatorConfig["sandbox"],
): Promise<Outcome> {
  const missing = settings.mounts.find((path) => !isAbsolute(path) || !existsSync(path));
  if (missing) throw new InputError(`sandbox.mounts: ${missing} is not the full path of an existing file or folder`);
  const toolchain = await toolchainOf(job.programs);
  const beside = [...toolchain.programs.values()].map(dirname);
  const path = unique([linksFolder, ...beside, "/usr/local/bin", "/usr/bin", "/bin"]).join(":");
  const env = { PATH: path, HOME: homeFolder, LANG: "C.UTF-8", ...toolchain.env, ...job.env, ...settings.env };
  const mounts = unique([...toolchain.mounts, ...settings.mounts, ...(job.mounts ?? [])]);
  const command = [
    [bwrap, ...isolation, "--hostname", "localhost", ...systemMounts(), "--proc", "/proc", "--dev", "/dev"],
    ["--size", String(settings.diskMegabytes * 2 ** 20), "--tmpfs", "/tmp", "--dir", homeFolder, "--dir", workFolder],
    ["--size", String(64 * 2 ** 20), "--tmpfs", "/dev/shm", "--ro-bind", job.folder, "/input"],
    mounts.flatMap((mount) => ["--ro-bind-try", mount, mount]),
    [...toolchain.programs].flatMap(([name, real]) => ["--symlink", real, join(linksFolder, name)]),
    ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", workFolder],
    Object.entries(env).flatMap(([name, value]) => ["--setenv", name, value]),
    [...limitCommand(settings), "/bin/sh", "-c", '/bin/cp -RP /input/. . && exec "$@"', "sh", ...job.command],
  ].flat();
  const outcome = await runProgram({ ...job, command }, noEnv, (pid) => exceededLimit(pid, settings));
  const refusal = outcome.exitCode === 0 ? undefined : /^bwrap: .*/.exec(outcome.stderr)?.[0];
  return refusal ? { ...outcome, stopped: `did not start (${refusal})` } : outcome;
}

/** Without a sandbox: only for a program that executes nothing of what it reads. */
export async function runProgram(
  { command: [program = "", ...args], folder, timeoutSeconds, signal, onStart }: Job,
  options: { extendEnv?: boolean; env?: Record<string, string> } = {},
  watch?: (pid: number) => string | undefined,
): Promise<Outcome> {
  // Most reviews get this far only to learn that no linter is installed.
  const { execa } = await import("execa");
  const child = execa(program, args, {
    ...options,
    cwd: folder,
    stdin: onStart ? "pipe" : "ignore",
    reject: false,
    timeout: Math.max(1, Math.round(timeoutSeconds * 1000)),
    killSignal: "SIGKILL",
    maxBuffer: maxOutputMegabytes * 1e6,
    cancelSignal: signal,
  });
  if (child.stdin) onStart?.(child.stdin, child.stdout);
  let stopped: string | undefined;
  const timer = setInterval(() => {
    stopped ??= child.pid ? watch?.(child.pid) : undefined;
    if (stopped) child.kill("SIGKILL");
  }, 200);
  const result = await child.finally(() => clearInterval(timer));
  signal?.throwIfAborted();
  if (result.timedOut) stopped = outOfTime;
  if (result.isMaxBuffer) stopped = `printed more than ${maxOutputMegabytes} MB`;
  if (result.exitCode === undefined) stopped ??= result.signal ? `was ended by ${result.signal}` : "did not start";
  return { exitCode: result.exitCode, stdout: result.stdout ?? "", stderr: result.stderr ?? "", stopped };
}
