import { availableParallelism, cpus } from "node:os";
import type { Llama } from "node-llama-cpp";

/** The library's default is at least four, even on two cores. */
export const mostThreads = (llama: Llama): number => Math.min(llama.cpuMathCores, availableParallelism());

function sample() {
  const cores = cpus();
  const busyMs = cores.reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0);
  const { user, system } = process.cpuUsage();
  return { at: performance.now(), cores: cores.length, othersMs: busyMs - (user + system) / 1000 };
}

let last = sample();

/**
 * llama.cpp's threads wait for each other hundreds of times per token, so one that has to queue for a core stalls
 * them all. Called before each step, this leaves out the cores that other programs have been using.
 */
export function fitThreads(llama: Llama): void {
  if (performance.now() - last.at < 250) return;
  const now = sample();
  const most = mostThreads(llama);
  const freeCores = Math.max(now.cores, most) - (now.othersMs - last.othersMs) / (now.at - last.at);
  llama.maxThreads = Math.max(1, Math.min(most, Math.floor(freeCores + 0.4)));
  last = now;
}
