import { inScratchFolder } from "../../../util/index.js";
import type { Snapshot } from "../../repo/index.js";
import type { SandboxProbe } from "../../sandbox/probe.js";
import type { Outcome } from "../../sandbox/program.js";
import { runInSandbox, type SandboxJob } from "../../sandbox/run.js";
import type { CheckContext } from "../types.js";

/** Runs a command in the sandbox on all the real files of a snapshot, for as long as a build may take. */
export const runOnCopy = (
  snapshot: Snapshot,
  job: Omit<SandboxJob, "folder" | "timeoutSeconds">,
  sandbox: SandboxProbe & { available: true },
  { policy, operator, signal }: CheckContext,
): Promise<Outcome> =>
  inScratchFolder(async (folder) => {
    await snapshot.writeTo(folder);
    const { timeoutSeconds } = policy.config.build;
    return runInSandbox({ ...job, folder, timeoutSeconds, signal }, sandbox, operator.sandbox);
  });
