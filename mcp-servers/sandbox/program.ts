import type { ChildProcess } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { attempt } from "../../util/index.js";

export const outOfTime = "ran out of time";
const maxOutputMegabytes = 64;
/** How long the last words of a killed program may take to arrive. */
const lastOutputMs = 1000;

export interface Job {
  command: string[];
  /** The files that it works on. */
  folder: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
  /** For a command that is spoken to while it runs. */
  onStart?(input: Writable, output: Readable): void;
}

export interface Outcome {
  exitCode?: number;
  stdout: string;
  stderr: string;
  /** Why it did not end by itself, such as `outOfTime`. */
  stopped?: string;
}

type Watch = (pid: number) => string | undefined;

/** Without a sandbox: only for a program that executes nothing of what it reads. */
export const runProgram = (job: Job): Promise<Outcome> => run(job, false);

/** `job.command` holds bubblewrap's arguments. `watch` says why it must be stopped, if so. */
export const runBubblewrap = (bwrap: string, job: Job, watch?: Watch): Promise<Outcome> =>
  run({ ...job, command: [bwrap, "--info-fd", "3", ...job.command] }, true, watch);

async function run(
  { command: [program = "", ...args], folder, timeoutSeconds, signal, onStart }: Job,
  isBubblewrap: boolean,
  watch?: Watch,
) {
  // Most reviews get this far only to learn that no linter is installed.
  const { execa } = await import("execa");
  const child = execa(program, args, {
    // bubblewrap's own environment can be read from inside, so it gets none.
    extendEnv: !isBubblewrap,
    env: {},
    detached: isBubblewrap,
    cwd: folder,
    stdio: [onStart ? "pipe" : "ignore", "pipe", "pipe", isBubblewrap ? "pipe" : "ignore"],
    reject: false,
    timeout: Math.max(1, Math.round(timeoutSeconds * 1000)),
    killSignal: "SIGKILL",
    maxBuffer: maxOutputMegabytes * 1e6,
    cancelSignal: signal,
  });
  if (child.stdin) onStart?.(child.stdin, child.stdout);
  if (isBubblewrap) killWith(child, child.stdio[3] as Readable);
  child.once("exit", (_, killedBy) => {
    if (!killedBy) return;
    // What it started may outlive it, and hold its output open for ever.
    setTimeout(() => {
      for (const output of child.stdio) output?.destroy();
    }, lastOutputMs).unref();
  });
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

/**
 * In its first milliseconds, bubblewrap's child is not yet bound to die with it, and would wait or run for ever. At
 * first it is in bubblewrap's process group. Before it leaves that, its id has been written to `info`.
 */
function killWith(bwrap: Pick<ChildProcess, "pid" | "once">, info: Readable): void {
  const kill = (pid: number) => attempt(() => process.kill(pid, "SIGKILL"));
  let written = "";
  info.on("data", (part) => (written += part));
  const closed = new Promise((resolve) => info.once("close", resolve));
  bwrap.once("exit", async (_, killedBy) => {
    if (!killedBy || !bwrap.pid) return;
    kill(-bwrap.pid);
    await closed;
    const first = /"child-pid": *(\d+)/.exec(written)?.[1];
    if (first) kill(Number(first));
  });
}
