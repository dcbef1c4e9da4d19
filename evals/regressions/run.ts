import { Conversation } from "../../agent/conversation/index.js";
import { behaviourOf, type Runs, runChange, suggestInputs } from "../../agent/review/runs/index.js";
import type { Review } from "../../agent/review/types.js";
import { openTools } from "../../agent/run.js";
import { closing, plural, shortCommit } from "../../util/index.js";
import { fileName } from "../files.js";
import { headedDiff, inShard, nameOf, resultsOf, type StageOptions, startRun } from "../run/index.js";
import { openCase, type RegressionCase } from "./cases.js";

export interface RegressionResult extends RegressionCase, Pick<Runs, "notes"> {
  /** For the reader who decides whether a difference is the bug. */
  diff: string;
  behaviour: Review["behaviour"];
  /** The functions whose difference came of the model's inputs. */
  byModel: string[];
  findings: string[];
  /** A function that stayed open was never run through a changed line. */
  unreached: string[];
  /** Of the runs with no model. */
  seconds: number;
}

/** Silence says nothing of a case that was not wholly run. */
export const isGap = ({ notes, behaviour, findings }: RegressionResult): boolean =>
  notes.length > 0 && !behaviour.length && !findings.length;

export const idOf = ({ kind, source, commit }: RegressionCase): string =>
  fileName(`${kind}-${source}-${shortCommit(commit)}`);

/** Runs each case that has no result yet, or one that is a gap. */
export async function runRegressions(cases: RegressionCase[], options: StageOptions): Promise<RegressionResult[]> {
  const { folder, model, trustModel } = options;
  const system = model && trustModel ? "runs with set-up" : "runs";
  await startRun(folder, { suite: "regressions", system, model: model && (await nameOf(model)) });
  const named = cases.map((each) => ({ id: idOf(each), each }));
  const results = await resultsOf(inShard(named, options.shard), options, {
    make: ({ each }): Promise<RegressionResult> => runCase(each, options),
    isGap,
    note: (result) => (isGap(result) ? "incomplete" : plural(result.behaviour.length, "difference")),
  });
  return [...results.values()];
}

/** Only the steps that run code. A model is asked for inputs, and for nothing else. */
async function runCase(each: RegressionCase, { operator, store, model, trustModel: trusted = false }: StageOptions) {
  await using change = closing(await openCase(each));
  const { policy, ...opened } = await openTools(change, { operator, store, run: true });
  await using tools = closing(opened.tools);
  const started = performance.now();
  const own = await runChange(tools);
  const seconds = (performance.now() - started) / 1000;
  const runs = model
    ? await suggestInputs(own, { tools, trusted, converse: () => new Conversation({ model, store }) })
    : own;
  return {
    ...each,
    diff: change.files.map((one) => headedDiff(one)).join("\n"),
    behaviour: behaviourOf(runs),
    byModel: runs.behaviour.filter((one) => !own.behaviour.includes(one)).map(({ symbol }) => symbol),
    findings: runs.findings.map(({ title }) => title),
    unreached: runs.open.filter(({ changed, reached }) => changed && !reached).map(({ symbol }) => symbol),
    notes: runs.notes,
    seconds,
  };
}
