import { groupBy, someOf, unique } from "../../util/index.js";
import { workspaceOf } from "../analyzers/changed-code.js";
import { type Change, linesOf } from "../repo/index.js";
import { Resolver, type Side } from "../symbols/index.js";
import { inputIn } from "./calls.js";
import { noLonger } from "./contrast.js";
import { examplesOf } from "./examples.js";
import { type Explored, explore, shortfallOf, timeIsUp } from "./explore.js";
import { brokenCall, failingTests, findingsOf } from "./findings.js";
import { type Callable, runLanguageOf } from "./languages/index.js";
import { type NotRun, tooMany } from "./not-run.js";
import { openFunctions } from "./open.js";
import { newFailures, testsReaching } from "./project-tests.js";
import { testFileId } from "./ran.js";
import { notRun } from "./sentence.js";
import { type findTargets, idOf, isInside, pathOf, type Target } from "./targets.js";
import type { CallsRequest, Difference, Input, Runs } from "./types.js";
import { type Workshop, whyNotRun } from "./workshop.js";

/** The share of the time that calls may take, so that some is left for tests and for a model's inputs. */
const callShare = 0.5;

/** Runs each target on both sides, and then the project's tests. */
export async function compareSides(
  { targets, leftOut }: Awaited<ReturnType<typeof findTargets>>,
  workshop: Workshop,
  signal: AbortSignal,
): Promise<Runs> {
  const { context } = workshop;
  const resolver = new Resolver(workspaceOf(context));
  const reserve = workshop.secondsLeft * (1 - callShare);
  const examples = (target: Target) => examplesOf(target, context.change, resolver);
  const results = await exploreAll(targets, examples, { workshop, signal, reserve });

  const { files, reached } = await testsReaching(context, targets);
  const testing = files.length && (await workshop.testing(signal));
  const tests = testing ? await newFailures(files, context, testing) : { found: [], notRun: [], ran: [] };
  const proven = [
    ...[...results.values()].flatMap(({ difference, breaks }) =>
      difference && breaks ? brokenCall(difference, breaks) : [],
    ),
    ...(await Promise.all(tests.found.map((failures) => failingTests(failures, context)))),
  ];

  const failed = [...results].flatMap(([{ head }, result]): NotRun[] => {
    const why = shortfallOf(result);
    return why ? [[result.failure ? head.symbol : `more calls of ${head.symbol}`, why]] : [];
  });
  const skipped = leftOut.filter((target) => !target.callees.length || !isNeedless(target, results));
  const kinds = groupBy(skipped, ({ callees }) => (callees.length ? "caller" : "changed function"));
  const beyond = [...kinds].map(([noun, group]) => tooMany(unique(group.map(({ head }) => idOf(head))).length, noun));
  const byCause = groupBy([...failed, ...tests.notRun, ...beyond], ([, why]) => why);
  const whole = [...targets, ...leftOut].filter((target) => wasSettled(target, results));
  return {
    behaviour: [...results.values()]
      .flatMap(({ difference }) => difference ?? [])
      .map((one) => (followsData(one, context.change) ? { ...one, faint: true } : one)),
    findings: await findingsOf(proven, context),
    open: openFunctions(results, context.change),
    notes: [...byCause].map(([why, named]) => {
      const names = named.map(([name]) => name);
      return notRun(someOf(names, 4), why);
    }),
    ran: [...reached.map(testFileId), ...tests.ran, ...unique(whole.map(({ head }) => idOf(head)))],
  };
}

/** A key that is renamed along with its template or data file looks like another value to a stand-in, which reads neither. */
function followsData({ shows, call, before, after }: Difference, { files }: Change): boolean {
  if (shows !== "calls" || after === noLonger) return false;
  const quoted = Array.from(`${call} ${before} ${after}`.matchAll(/(["'])(.*?)\1/g), ([, , text]) => text);
  const keys = new Set(quoted.join(" ").match(/[a-z]\w{2,}/gi));
  return files
    .filter(({ path, role }) => !runLanguageOf(path) && role !== "docs" && role !== "test")
    .flatMap((file) => linesOf(file, "-"))
    .some(({ text }) => text.match(/\w+/g)?.some((word) => keys.has(word)));
}

/** With `free`, a suggestion may be any expression. Otherwise it must be a plain call of the function. */
export async function trySuggestions(
  target: Target,
  { calls: suggestions, free }: CallsRequest,
  workshop: Workshop,
  signal: AbortSignal,
): Promise<Explored> {
  const inputs = suggestions.flatMap(({ setup, call, answers }): Input | [] => {
    const input = inputIn(call, target.head, target.calling) ?? (free ? { args: {}, verbatim: call } : undefined);
    return input ? { ...input, answers, setup: free ? setup : undefined, origin: "model" } : [];
  });
  const unread = inputs.length < suggestions.length && { cutShort: "a call was not a plain call of the function" };
  if (!inputs.length) return { reached: false, ...unread };
  const results = await exploreAll([target], async () => inputs, { workshop, signal, reserve: 0 });
  return { reached: false, ...unread, ...results.get(target) };
}

async function exploreAll(
  targets: Target[],
  inputsFor: (target: Target) => Promise<Input[]>,
  { workshop, signal, reserve }: { workshop: Workshop; signal: AbortSignal; reserve: number },
): Promise<Map<Target, Explored>> {
  const results = new Map<Target, Explored>();
  const hasTime = () => workshop.hasTime(reserve);
  for (const group of groupBy(targets, ({ head }) => runLanguageOf(pathOf(head))).values()) {
    const plan = (side: Side) => ({
      side,
      signal,
      paths: unique(group.map((target) => pathOf(target[side]))),
      exposes: ({ symbol }: { symbol: string }) => group.some(({ head }) => head.symbol === symbol),
    });
    await workshop
      .withStage(plan("base"), (base) =>
        workshop.withStage(plan("head"), async (head) => {
          const bench = { stages: { base, head }, callSeconds: workshop.context.operator.runs.callSeconds, hasTime };
          for (const target of group) {
            if (isNeedless(target, results)) continue;
            const late = { reached: false, failure: timeIsUp };
            results.set(target, hasTime() ? await explore(target, await inputsFor(target), bench) : late);
            signal.throwIfAborted();
          }
        }),
      )
      .catch((error) => {
        const failure = whyNotRun(error);
        // A callee's failure speaks for its callers.
        for (const target of group)
          if (!target.callees.some((callee) => targets.includes(callee)))
            results.set(target, { reached: false, failure });
      });
  }
  return results;
}

/** Whether earlier runs have left a caller, or a closure, nothing to show. */
function isNeedless(target: Target, results: Map<Target, Explored>): boolean {
  const { callees } = target;
  const known = callees.map((callee) => results.get(callee));
  const signature = ({ declaration }: Callable) => declaration.definition.signature;
  if (callees.some((callee) => signature(callee.base) !== signature(callee.head))) return false;
  if (known.length) return known.every((each) => each?.reached && each.difference?.shows !== "outcome");
  return [...results].some(([other, { difference }]) => isInside(target, other) && difference);
}

/** Whether its own run was whole, or it is a caller that needed none. */
function wasSettled(target: Target, results: Map<Target, Explored>): boolean {
  const result = results.get(target);
  if (result) return result.reached && !shortfallOf(result);
  return target.callees.length > 0 && isNeedless(target, results);
}
