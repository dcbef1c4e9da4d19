import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { OperatorConfig } from "../../policies/index.js";
import { InputError, unique } from "../../util/index.js";
import { exceededLimit, limitCommand } from "./limits.js";
import { systemMounts, toolchainOf } from "./mounts.js";
import type { SandboxProbe } from "./probe.js";
import { type Job, type Outcome, runBubblewrap } from "./program.js";

/** Where the copy lies, as a sandboxed command sees it. */
export const workFolder = "/tmp/proofmark/source";
export const homeFolder = "/tmp/proofmark/home";
const linksFolder = "/tmp/proofmark/bin";

export interface SandboxJob extends Job {
  /** Installed programs that it needs beside the system's. */
  programs: string[];
  env?: Record<string, string>;
  /** More folders that it may read, such as a project's installed packages. */
  mounts?: string[];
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
    [...isolation, "--hostname", "localhost", ...systemMounts(), "--proc", "/proc", "--dev", "/dev"],
    ["--size", String(settings.diskMegabytes * 2 ** 20), "--tmpfs", "/tmp", "--dir", homeFolder, "--dir", workFolder],
    ["--size", String(64 * 2 ** 20), "--tmpfs", "/dev/shm", "--ro-bind", job.folder, "/input"],
    mounts.flatMap((mount) => ["--ro-bind-try", mount, mount]),
    [...toolchain.programs].flatMap(([name, real]) => ["--symlink", real, join(linksFolder, name)]),
    ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", workFolder],
    Object.entries(env).flatMap(([name, value]) => ["--setenv", name, value]),
    [...limitCommand(settings), "/bin/sh", "-c", '/bin/cp -RP /input/. . && exec "$@"', "sh", ...job.command],
  ].flat();
  const outcome = await runBubblewrap(bwrap, { ...job, command }, (pid) => exceededLimit(pid, settings));
  const refusal = outcome.exitCode === 0 ? undefined : /^bwrap: .*/.exec(outcome.stderr)?.[0];
  return refusal ? { ...outcome, stopped: `did not start (${refusal})` } : outcome;
}
