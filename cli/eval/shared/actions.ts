import { join, resolve } from "node:path";
import type { Model } from "../../../agent/model/index.js";
import { oneLine } from "../../../agent/report/inert.js";
import { stageNames } from "../../../agent/review/types.js";
import { openSession, type Session } from "../../../app/session.js";
import * as evals from "../../../evals/index.js";
import type { Change } from "../../../mcp-servers/repo/index.js";
import { closing, InputError, type Store } from "../../../util/index.js";
import { home, modelChoice, sessionFor } from "../../environment.js";
import { exitCodes, printJson } from "../../output.js";
import type { DatasetFlags, JudgeFlags, SystemFlags, TokenFlags, WorkFlags } from "./options.js";

export const log = (line: string): void => void process.stderr.write(`${oneLine(line)}\n`);

export function noteDone(done: boolean): void {
  if (!done) process.exitCode = exitCodes.incomplete;
}

export async function pullsFor(flags: DatasetFlags, part: "positive" | "negative"): Promise<evals.PullCase[]> {
  const state = join(home(), "evals");
  const all = await evals.loadDataset(flags.dataset ?? evals.publicDataset, part, join(state, "datasets"));
  const clones = { folder: resolve(flags.repos ?? join(state, "repos")), fetch: !flags.repos };
  return all.map((pull) => ({ ...pull, clones }));
}

export const chosenPulls = async (flags: DatasetFlags) => evals.select(await pullsFor(flags, "positive"), flags);

/** Where a run is kept, and how its work is shared out. */
export const workOf = ({ out, shard, concurrency }: Pick<WorkFlags, "shard" | "concurrency"> & { out: string }) => ({
  folder: out,
  shard,
  concurrency,
  log,
});

function systemFor(flags: SystemFlags, { operator, model }: Session): evals.System {
  const { system, context, build, run } = flags;
  const off = stageNames.filter((stage) => !flags[stage]);
  if (system === "proofmark") {
    return evals.product({
      operator,
      withModel: !!model,
      stages: { context, ...Object.fromEntries(off.map((stage) => [stage, false])) },
      build,
      run,
    });
  }
  if (!model) throw new InputError(`--system ${system} needs a model`);
  if (context || build || run || off.length) {
    throw new InputError(`--system ${system} has no stages to switch on or off`);
  }
  return system === "one-prompt" ? evals.onePrompt : evals.perHunk;
}

export const tokenizerFor = async ({ tokenizer }: TokenFlags) =>
  tokenizer === undefined ? undefined : evals.openTokenizer(resolve(tokenizer));

export async function show(
  flags: WorkFlags,
  data: unknown,
  summary: evals.Summary,
  page = () => evals.summaryPage(summary),
) {
  if (flags.format === "json") printJson(data);
  else process.stdout.write(evals.summaryText(summary));
  if (flags.html) await evals.saveText(flags.html, await page());
}

/** Has a system review the cases that a run still lacks. */
export async function fill<Case extends { id: string }>(
  suite: evals.RunSettings["suite"],
  cases: Case[],
  open: (item: Case) => Promise<Change>,
  flags: SystemFlags & WorkFlags & { out: string },
  imported?: evals.System,
): Promise<void> {
  await using session = await sessionFor(imported ? { model: false } : flags);
  const system = imported ?? systemFor(flags, session);
  noteDone(await evals.fillRun(suite, cases, open, { ...session, ...workOf(flags), system }));
}

const judgedSuites = ["aacr", "history"] as const;

/** Fills a run, then judges and scores it. */
export async function reviewAndShow(
  suite: (typeof judgedSuites)[number],
  pulls: evals.PullCase[],
  flags: SystemFlags & JudgeFlags & WorkFlags & { out: string; comments?: string; export?: string },
): Promise<void> {
  const tokenizer = tokenizerFor(flags);
  await tokenizer;
  const imported = flags.comments ? await evals.importedComments(flags.comments, pulls) : undefined;
  await fill(suite, pulls, evals.openPull, flags, imported);
  if (flags.export) await evals.exportComments(await evals.loadRun(flags.out), flags.export);
  await judgeAndShow([flags.out], flags, { tokenizer });
}

/** Does some work with the judge, and resolves to its name. With no judge given, it does nothing. */
export async function withJudge(
  flags: JudgeFlags,
  work: (judge: { model: Model; store?: Store }) => Promise<void>,
): Promise<string | undefined> {
  if (!flags.judgeModel && !flags.judgeUrl) return undefined;
  const choice = modelChoice({ model: flags.judgeModel, modelUrl: flags.judgeUrl, timeout: flags.timeout });
  // The reviewer's key is not for another server's eyes.
  const model = choice && { ...choice, apiKey: process.env.PROOFMARK_JUDGE_API_KEY };
  await using session = closing(await openSession({ home: home(), model }));
  const judge = session.model as Model;
  await work({ model: judge, store: session.store });
  return judge.name;
}

/** Judges what is not judged yet, when there is a judge, and prints the scores. */
export async function judgeAndShow(
  folders: string[],
  flags: JudgeFlags & WorkFlags,
  { compare = false, tokenizer = tokenizerFor(flags) } = {},
): Promise<void> {
  const counter = await tokenizer;
  const runs = await Promise.all(folders.map((folder) => evals.loadRun<evals.PullCase>(folder, ...judgedSuites)));
  const judgeName =
    flags.judgedBy ??
    (await withJudge(flags, async ({ model: judge, store }) =>
      noteDone(await evals.judgeRuns(runs, { ...flags, judge, store, log })),
    ));
  const options = { judged: await evals.loadJudged(folders, judgeName), tokenizer: counter };
  const [first, second] = runs;
  const scores = await (compare && first && second
    ? evals.compareRuns(first, second, options)
    : evals.scoreRuns(runs, options));
  if (!flags.shard) {
    noteDone(scores.scores.every(({ gaps, counts }) => !gaps.length && !(scores.judge && counts.unjudged)));
  }
  await show(flags, scores, evals.scoresSummary(scores), () => evals.scoresPage(scores));
}
