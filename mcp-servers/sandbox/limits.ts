import { readdirSync, readFileSync } from "node:fs";
import type { OperatorConfig } from "../../policies/index.js";

type Limits = OperatorConfig["sandbox"];

/** How the reason ends for which a command was stopped, if it took too much memory. */
export const ofMemory = "MB of memory";

export const prlimit = "/usr/bin/prlimit";

/** The kernel's limits, set inside the sandbox. A limit on address space would stop Java, Go and Node from starting. */
export const limitCommand = ({ memoryMegabytes, processes }: Limits): string[] => [
  prlimit,
  "--core=0",
  `--data=${memoryMegabytes * 2 ** 20}`,
  `--nproc=${processes}`,
  "--",
];

/** The kernel limits memory for each process, not their sum, and lets root start any number. This looks at the whole. */
export function exceededLimit(pid: number, limits: Limits): string | undefined {
  const used = { processes: 0, kilobytes: 0 };
  const pending = [String(pid)];
  for (const each of pending) {
    try {
      const status = readFileSync(`/proc/${each}/status`, "utf8");
      for (const [, size] of status.matchAll(/^Rss(?:Anon|Shmem):\s*(\d+)/gm)) used.kilobytes += Number(size);
      for (const task of readdirSync(`/proc/${each}/task`)) {
        used.processes++;
        pending.push(...(readFileSync(`/proc/${each}/task/${task}/children`, "utf8").match(/\d+/g) ?? []));
      }
    } catch {
      // It ended while we looked.
    }
    if (used.processes > limits.processes) return `started more than ${limits.processes} processes`;
    if (used.kilobytes > limits.memoryMegabytes * 1024) return `used more than ${limits.memoryMegabytes} ${ofMemory}`;
  }
  return undefined;
}
