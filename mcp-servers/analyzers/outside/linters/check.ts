import { mkdir, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { matchesGlob } from "../../../../util/glob.js";
import { InputError, inScratchFolder, memoize, messageOf, sha256 } from "../../../../util/index.js";
import type { Snapshot } from "../../../repo/index.js";
import { probeSandbox, type SandboxProbe } from "../../../sandbox/probe.js";
import { outOfTime, runProgram } from "../../../sandbox/program.js";
import { findProgram } from "../../../sandbox/programs.js";
import { runInSandbox } from "../../../sandbox/run.js";
import { endingIn } from "../../../symbols/index.js";
import { cExtensions } from "../../../symbols/languages/c-extensions.js";
import { editedFiles, isWhole } from "../../changed-code.js";
import { combined } from "../../results.js";
import type { CheckContext, CheckResult } from "../../types.js";
import { compareReports } from "../introduced.js";
import { isTool, lintable, toolNames } from "../programs.js";
import { originOf } from "../reports/origin.js";
import { parseReport } from "../reports/parse.js";
import { pathResolver } from "../reports/paths.js";
import { type PlacedReport, pathsNamedIn, placeReport } from "../reports/place.js";
import { wantsMisra } from "../rule-texts.js";
import { hitMaker, toolText } from "../to-hit.js";
import { type Invocation, type Linter, type LintJob, linters } from "./linters.js";
import { reportFrom } from "./read-outcome.js";

const cFile = endingIn(cExtensions, "i");

/** For all the files of a change. A linter that nobody asked for may not hold a review up; a named standard may. */
const budgetSeconds = { unasked: 6, misra: 600 };

interface Run extends LintJob {
  linter: Linter;
  sandbox?: SandboxProbe;
  deadline: number;
}

/** Runs the installed linters on the changed source files, in head and, where they find something, in base. */
export async function runLinters(context: CheckContext): Promise<CheckResult> {
  const { policy, operator } = context;
  const result = combined();
  const skipped: string[] = [];
  result.unchecked.push({ paths: skipped, source: "analyzer" });
  const isMisra = (path: string) => wantsMisra(policy) && cFile.test(path);
  const sources = editedFiles(context, ["source"]);

  const runs: Run[] = [];
  for (const linter of linters) {
    const matching = sources.filter(({ path }) => lintable[linter.name].test(path));
    const files = matching.filter((file) => isWhole(context, file));
    const program = files.length ? await findProgram(linter.name) : undefined;
    if (!program && files.length) {
      const isChecked = await checkedElsewhere(linter, context);
      const paths = files.map(({ path }) => path).filter((path) => !isChecked(path));
      result.unchecked.push({ paths, source: "analyzer", tool: toolNames[linter.name] });
    }
    skipped.push(...matching.filter((file) => !files.includes(file)).map(({ path }) => path));
    if (matching.some((file) => isMisra(file.path) && !(program && files.includes(file)))) {
      const cause = files.length < matching.length ? "it needs the repository" : "cppcheck is not installed";
      // An imported report is the other way to meet the standard.
      result[context.reports?.length ? "notes" : "failures"].push(`MISRA C:2012 was not checked: ${cause}.`);
    }
    if (!program) continue;
    const sandbox = linter.confined ? await probeSandbox() : undefined;
    for (const batch of linter.oneByOne ? files.map((file) => [file]) : [files]) {
      const misra = batch.some(({ path }) => isMisra(path));
      const deadline = Date.now() + budgetSeconds[misra ? "misra" : "unasked"] * 1000;
      runs.push({ linter, program, files: batch, context, misra, sandbox, deadline });
    }
  }
  if (!runs.length) return result;

  const toHit = hitMaker(operator);
  const outcomes = await pLimit(availableParallelism()).map(runs, async (run) => ({
    ...run,
    ...(await introducedBy(run).catch(asFailure)),
  }));
  for (const { linter, files, misra, introduced, failures } of outcomes) {
    result.hits.push(...introduced.map(toHit));
    for (const { cause, candidates } of failures) {
      skipped.push(...(candidates.length ? candidates : files.map(({ path }) => path)));
      const where = candidates[0] ?? (files.length > 1 ? `${files.length} files` : files[0]?.path);
      result[misra ? "failures" : "notes"].push(`${linter.name} could not check ${where}: ${toolText(cause)}`);
    }
  }
  return result;
}

/** Its findings can come from a report or from the operator's command, where it need not be installed. */
async function checkedElsewhere({ name, sign }: Linter, { reports = [], operator, change }: CheckContext) {
  const listed = new Set<string>();
  for (const report of reports.filter(({ text }) => sign.test(text))) {
    const parsed = parseReport(report);
    const { files, diagnostics } = parsed;
    if (!files) return () => true;
    if (diagnostics.some(({ tool }) => !isTool(tool, toolNames[name]))) continue;
    const resolve = pathResolver(await change.head.list(), pathsNamedIn(parsed), originOf(report.name, change));
    for (const [path, namesake] of files.map(resolve)) if (path && !namesake) listed.add(path);
  }
  const commands = operator.analyzers.commands.filter(({ command }) => sign.test(command.join(" ")));
  return (path: string) => listed.has(path) || commands.some(({ paths }) => matchesGlob(path, paths));
}

function asFailure(error: unknown) {
  if (error instanceof InputError) throw error;
  return { introduced: [], failures: [{ cause: messageOf(error), candidates: [] }] };
}

async function introducedBy(run: Run) {
  const { change } = run.context;
  const paths = run.files.map(({ path }) => path);
  const head = await lint(run, change.head, paths);
  const oldPaths = run.files
    .filter((file) => file.status !== "added" && head.placed.some(({ path }) => path === file.path))
    .map(({ oldPath }) => oldPath);
  const failures: typeof head.failures = [...head.failures];
  // What head's run found on changed lines is not lost with base's run, whose failure is still told.
  const unread = (error: unknown): PlacedReport => {
    failures.push(...asFailure(error).failures);
    return { placed: [], failures };
  };
  const base = oldPaths.length ? await lint(run, change.base, oldPaths).catch(unread) : undefined;
  return { introduced: compareReports(head.placed, base, change).introduced, failures };
}

/** A snapshot never changes, and checking a patch asks about base and head again. */
const finishedOn = memoize((_: Snapshot) => new Map<string, PlacedReport>(), new WeakMap());

async function lint(run: Run, snapshot: Snapshot, paths: string[]): Promise<PlacedReport> {
  const [first, fallback] = await run.linter.invocations(run, snapshot, paths);
  const key = sha256([run.program, first]);
  const known = finishedOn(snapshot);
  let report = known.get(key);
  if (report) return report;
  report = await invoke(run, first, snapshot, paths);
  if (fallback && report.failures.length) report = await invoke(run, fallback, snapshot, paths);
  known.set(key, report);
  return report;
}

function invoke(run: Run, { args, support = [], text }: Invocation, snapshot: Snapshot, paths: string[]) {
  const { linter, program, sandbox, deadline, context } = run;
  if (Date.now() >= deadline) throw new Error(`it ${outOfTime}`);
  const files = [...paths, ...support];
  return inScratchFolder(async (folder) => {
    // As the snapshot reads them: secrets masked, no links.
    for (const path of files) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), (path === paths[0] && text) || ((await snapshot.read(path)) ?? ""));
    }
    const job = { folder, timeoutSeconds: (deadline - Date.now()) / 1000, signal: context.signal };
    const outcome = sandbox?.available
      ? await runInSandbox(
          { ...job, command: [linter.name, ...args], programs: [linter.name] },
          sandbox,
          context.operator.sandbox,
        )
      : await runProgram({ ...job, command: [program, ...args] });
    const report = reportFrom(outcome);
    const { placed, failures } = await placeReport(linter.refine?.(report) ?? report, snapshot, { files });
    return { placed: placed.filter(({ path, code }) => paths.includes(path) && code !== undefined), failures };
  });
}
