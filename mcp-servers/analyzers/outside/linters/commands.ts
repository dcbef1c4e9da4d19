import { matchesGlob } from "../../../../util/glob.js";
import { InputError, inScratchFolder, messageOf } from "../../../../util/index.js";
import type { Snapshot } from "../../../repo/index.js";
import { probeSandbox } from "../../../sandbox/probe.js";
import { runInSandbox, workFolder } from "../../../sandbox/run.js";
import type { CheckContext, CheckResult, Hit, Unchecked } from "../../types.js";
import { compareWithBase } from "../introduced.js";
import { placeReport } from "../reports/place.js";
import { hitMaker, toolText } from "../to-hit.js";
import { reportFrom } from "./read-outcome.js";

/** The operator's own analyzers. They may load code from the repository, so they run in the sandbox or not at all. */
export async function runCommands({ change, policy, operator, signal }: CheckContext): Promise<CheckResult> {
  const unchecked: Unchecked[] = [];
  const result = {
    hits: [] as Hit[],
    preExisting: [] as Hit[],
    failures: [] as string[],
    notes: [] as string[],
    unchecked,
  };
  const toHit = hitMaker(operator);
  for (const { name, command, paths } of operator.analyzers.commands) {
    const files = change.files.filter(
      ({ path, status, kind }) => status !== "deleted" && kind === "text" && matchesGlob(path, paths),
    );
    if (!files.length) continue;
    const sandbox = await probeSandbox();
    if (!sandbox.available || change.partial) {
      result.notes.push(`${name} was skipped: ${sandbox.available ? "it needs the repository" : sandbox.detail}.`);
      unchecked.push({ paths: files.map(({ path }) => path), source: "analyzer" });
      continue;
    }

    const analyze = (snapshot: Snapshot, operands: string[]) =>
      inScratchFolder(async (folder) => {
        await snapshot.writeTo(folder);
        const job = {
          command: command.flatMap((word) => (word === "{files}" ? operands.map((path) => `./${path}`) : word)),
          programs: [command[0] ?? "", "node", "python3", "java"],
          timeoutSeconds: policy.config.build.timeoutSeconds,
        };
        const outcome = await runInSandbox({ ...job, folder, signal }, sandbox, operator.sandbox);
        return placeReport(reportFrom(outcome), snapshot, { root: workFolder });
      });
    try {
      const newPaths = files.map(({ path }) => path);
      const head = await analyze(change.head, newPaths);
      const oldPaths = files.filter(({ status }) => status !== "added").map(({ oldPath }) => oldPath);
      const needsBase = head.placed.length > 0 && (oldPaths.length > 0 || !command.includes("{files}"));
      const base = needsBase ? await analyze(change.base, oldPaths).catch(() => undefined) : { placed: [] };
      signal?.throwIfAborted();
      if (!base) result.notes.push(`${name} failed on the base, so all its findings count as new.`);
      const live = head.placed.filter(({ diagnostic }) => !diagnostic.suppressed);
      const { introduced, old } = compareWithBase(live, base?.placed ?? [], change);
      const hitOf = (each: (typeof live)[number]) => toHit({ ...each, path: each.path || name });
      result.hits.push(...introduced.map(hitOf));
      result.preExisting = result.preExisting.concat(old.map(hitOf));
      result.failures.push(...head.failures.map(({ cause }) => `${name} failed: ${toolText(cause)}`));
    } catch (error) {
      if (error instanceof InputError || signal?.aborted) throw error;
      result.failures.push(`${name} failed: ${toolText(messageOf(error))}`);
    }
  }
  return result;
}
