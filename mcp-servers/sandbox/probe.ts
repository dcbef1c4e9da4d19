import { prlimit } from "./limits.js";
import { runBubblewrap } from "./program.js";
import { findProgram } from "./programs.js";

export type SandboxProbe =
  { available: true; detail: string; bwrap: string; isolation: string[] } | { available: false; detail: string };

const namespaces = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"];

/** Starts an empty sandbox: containers and hardened kernels often have bubblewrap but forbid its namespaces. */
export async function probeSandbox(): Promise<SandboxProbe> {
  const bwrap = await findProgram("bwrap");
  if (!bwrap) return { available: false, detail: "bubblewrap (bwrap) is not installed" };
  const trial = ["--ro-bind", "/", "/", "--proc", "/proc", "--size", "4096", "--tmpfs", "/tmp", prlimit];
  let cause = "";
  // Forbidding nested namespaces needs bubblewrap 0.8 and a writable /proc/sys.
  for (const isolation of [[...namespaces, "--disable-userns"], namespaces]) {
    const job = { command: [...isolation, ...trial], folder: "/", timeoutSeconds: 20 };
    const { exitCode, stderr, stopped } = await runBubblewrap(bwrap, job);
    if (exitCode === 0) return { available: true, detail: bwrap, bwrap, isolation };
    cause = stderr.split("\n")[0] || `it ${stopped ?? `ended with code ${exitCode}`}`;
  }
  return { available: false, detail: `bubblewrap cannot start here (${cause})` };
}
