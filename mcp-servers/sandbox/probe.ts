import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { findProgram } from "./programs.js";

export type SandboxProbe =
  { available: true; detail: string; bwrap: string; isolation: string[] } | { available: false; detail: string };

const namespaces = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"];

/** Starts an empty sandbox: containers and hardened kernels often have bubblewrap but forbid its namespaces. */
export async function probeSandbox(): Promise<SandboxProbe> {
  const bwrap = await findProgram("bwrap");
  if (!bwrap) return { available: false, detail: "bubblewrap (bwrap) is not installed" };
  const trial = ["--ro-bind", "/", "/", "--proc", "/proc", "--size", "4096", "--tmpfs", "/tmp", "/usr/bin/prlimit"];
  let cause = "";
  // Forbidding nested namespaces needs bubblewrap 0.8 and a writable /proc/sys.
  for (const isolation of [[...namespaces, "--disable-userns"], namespaces]) {
    try {
      await promisify(execFile)(bwrap, [...isolation, ...trial], { env: {}, timeout: 20_000 });
      return { available: true, detail: bwrap, bwrap, isolation };
    } catch (error) {
      cause = String((error as { stderr?: string }).stderr || error).split("\n")[0] ?? "";
    }
  }
  return { available: false, detail: `bubblewrap cannot start here (${cause})` };
}
