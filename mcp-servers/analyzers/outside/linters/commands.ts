import { matchesGlob } from "../../../../util/glob.js";
import { InputError, messageOf, operands } from "../../../../util/index.js";
import type { Snapshot } from "../../../repo/index.js";
import { probeSandbox } from "../../../sandbox/probe.js";
import { workFolder } from "../../../sandbox/run.js";
import { combined } from "../../results.js";
import type { CheckContext, CheckResult } from "../../types.js";
import { compareReports } from "../introduced.js";
import { placeReport } from "../reports/place.js";
import { runOnCopy } from "../run-on-copy.js";
import { hitMaker, toolText } from "../to-hit.js";
import { reportFrom } from "./read-outcome.js";

const filesMark = "{files}";

/** The operator's own analyzers. They may load code from the repository, so they run in the sandbox or not at all. */
export async function runCommands(context: CheckContext): Promise<CheckResult> {
  const { change, operator, signal } = context;
  const result = combined();
  const toHit = hitMaker(operator);
  for (const { name, command, paths } of operator.analyzers.commands) {
    const files = change.files.filter(
      ({ path, status, kind }) => status !== "deleted" && kind === "text" && matchesGlob(path, paths),
    );
    if (!files.length) continue;
    const sandbox = await probeSandbox();
    if (!sandbox.available || change.partial) {
      result.notes.push(`${name} was skipped: ${sandbox.available ? "it needs the repository" : sandbox.detail}.`);
      result.unchecked.push({ paths: files.map(({ path }) => path), source: "analyzer" });
      continue;
    }

    const analyze = async (snapshot: Snapshot, paths: string[]) => {
      const job = {
        command: command.flatMap((word) => (word === filesMark ? operands(paths) : word)),
        programs: [command[0] ?? "", "node", "python3", "java"],
      };
      return placeReport(reportFrom(await runOnCopy(snapshot, job, sandbox, context)), snapshot, { root: workFolder });
    };
    try {
      const newPaths = files.map(({ path }) => path);
      const head = await analyze(change.head, newPaths);
      const oldPaths = files.filter(({ status }) => status !== "added").map(({ oldPath }) => oldPath);
      const needsBase = head.placed.length > 0 && (oldPaths.length > 0 || !command.includes(filesMark));
      const base = needsBase ? await analyze(change.base, oldPaths).catch(() => undefined) : undefined;
      signal?.throwIfAborted();
      if (needsBase && !base) result.notes.push(`${name} failed on the base, so all its findings count as new.`);
      if (base?.failures.length)
        result.notes.push(`${name} could not read all of the base, so only changed lines count.`);
      const live = head.placed.filter(({ diagnostic }) => !diagnostic.suppressed);
      const { introduced, old } = compareReports(live, base, change);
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
