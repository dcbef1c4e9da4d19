import {
  asides,
  type Format,
  formatReview,
  noChange,
  nothingReviewed,
  numbered,
  oneLine,
  type Report,
  scopeText,
} from "../agent/report/index.js";
import { reviewedNothing } from "../agent/report/wording.js";
import { blockersIn, gradeOf } from "../agent/review/index.js";
import { reviewChange } from "../agent/run.js";
import { runsCode } from "../app/current-change.js";
import { openMemory, tryToRemember } from "../app/memory/index.js";
import { type Change, type ChangeSource, openChange, sourceNamedBy } from "../mcp-servers/repo/index.js";
import { type FilterSetting, failOnOf, hasFix, loadPolicy, type Severity } from "../policies/index.js";
import { closing, InputError, plural } from "../util/index.js";
import { changeSource, interruption, readInput, sessionFor, textOptions } from "./environment.js";
import type { ChangeFlags, ModelFlags, RunFlags } from "./options.js";
import { complain, complaint, exitCodes, print } from "./output.js";
import { showProgress } from "./progress.js";
import { withDismissals } from "./with-dismissals.js";

interface ReviewFlags extends ChangeFlags, ModelFlags, RunFlags {
  build?: boolean;
  report?: string[];
  failOn?: Severity;
  filter?: FilterSetting;
  format: Format;
  post?: boolean;
  trace?: boolean;
}

/** Runs `proofmark review` and returns its exit code. */
export async function runReview(targets: string[], flags: ReviewFlags): Promise<number> {
  const { url, source } = await whatIsMeant(targets, flags);
  await using progress = closing(showProgress(process.stderr, { trace: flags.trace }));
  // First, so that a missing report or a wrong model setting shows on the commit too.
  await using request = closing(
    url ? await (await import("./pull-request.js")).openPullRequest(url, !!flags.post, flags.failOn) : undefined,
  );
  const reports = await Promise.all((flags.report ?? []).map(async (name) => ({ name, text: await readInput(name) })));
  await using session = await sessionFor(flags, progress.onDownload);
  await using local = closing(request ? undefined : await openChange(source));
  const change = request?.change ?? (local as Change);
  const policy = await loadPolicy(change.policyFiles, session.localGuidelines);
  policy.config.filter = flags.filter ?? policy.config.filter;
  const failOn = failOnOf(policy, flags.failOn);

  // What is posted must not depend on who posts it.
  const memory = flags.post ? undefined : await openMemory(session.home, source.repo ?? ".");
  const own = (await memory?.dismissals()) ?? [];
  const run = runsCode(change, session);
  const signal = interruption();
  const options = { ...session, policy, build: flags.build, reports, run, signal, onEvent: progress.onEvent };
  const fresh = await withDismissals(own, request, (dismissals) => reviewChange(change, { ...options, dismissals }));
  const asked = { ...source, url, reports: flags.report, build: flags.build };
  const warn = (text: string) => progress.say(complaint(text));
  const remembered = memory && (await tryToRemember(memory, warn, fresh, change, asked));
  const review = remembered ?? fresh;
  progress.close();
  printReport(review, flags.format, url ? undefined : change.root);
  // The commands that it names work on the current folder.
  if (remembered && !url && !flags.repo && flags.format === "text" && process.stdout.isTTY) printNextSteps(review);
  if (flags.post && !signal.aborted) await request?.post(review);
  return exitCodes[gradeOf(review, blockersIn(review, failOn))];
}

async function whatIsMeant(targets: string[], flags: ReviewFlags): Promise<{ url?: string; source: ChangeSource }> {
  const url = targets.find((target) => /^\w+:\/\//.test(target));
  const hasRevisions = (flags.base ?? flags.head) !== undefined;
  if (url && (targets.length > 1 || hasRevisions || flags.staged || flags.uncommitted || flags.diff)) {
    throw new InputError("give a pull request's URL or revisions, not both");
  }
  if (flags.post && !url) throw new InputError("--post needs a pull request's URL");
  const source = await changeSource(flags);
  if (url || !targets.length) return { url, source };
  const named = await sourceNamedBy(targets, source.repo);
  if ((named.base && flags.base) || (named.head && flags.head)) {
    throw new InputError("give a range as an argument, or as --base and --head, not both");
  }
  return { source: { ...source, ...named } };
}

function printReport(review: Report, format: Format, root?: string): void {
  const report = formatReview(review, format, textOptions(process.stdout, root));
  if (report) print(report);
  if (format === "text") return;
  // A program reads these formats, so a person is told apart what they would otherwise take for a pass.
  const isWhole = format === "json" || format === "markdown";
  const remarks = [
    ...(reviewedNothing(review) ? [`${nothingReviewed}: ${noChange(scopeText(review))}`] : []),
    ...(isWhole ? [] : (review.scope?.leftOut ?? []).map((each) => `left out: ${each}`)),
    ...(review.late?.length && !isWhole ? [`left out: ${plural(review.late.length, "new claim")} ${asides.late}`] : []),
    ...review.failures,
  ];
  for (const remark of remarks) complain(oneLine(remark));
}

function printNextSteps(review: Report): void {
  const all = numbered(review);
  const fixable = all.findIndex(hasFix) + 1;
  const steps = `proofmark fix ${fixable || "N"}, or proofmark dismiss N --reason TEXT`;
  if (all.length) print(`Next: ${steps}`);
}
