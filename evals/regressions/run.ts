import { join } from "node:path";
import { Conversation } from "../../agent/conversation/index.js";
import type { Model } from "../../agent/model/index.js";
import { behaviourOf, type Runs, runChange, suggestInputs } from "../../agent/review/runs/index.js";
import type { Review } from "../../agent/review/types.js";
import { connectTools } from "../../agent/tools/index.js";
import { numberedDiff } from "../../mcp-servers/repo/index.js";
import { loadPolicy, type OperatorConfig } from "../../policies/index.js";
import type { Store } from "../../util/index.js";
import { fileName, loadJson, saveJson } from "../files.js";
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

export interface Running {
  operator: OperatorConfig;
  /** Results are kept here, so that a run can go on where it stopped. */
  folder: string;
  store?: Store;
  model?: Model;
  trusted: boolean;
}

/** Only the steps that run code. A model is asked for inputs, and for nothing else. */
export async function runCase(
  each: RegressionCase,
  { operator, folder, store, model, trusted }: Running,
): Promise<RegressionResult> {
  const file = join(folder, `${fileName(`${each.kind}-${each.source}-${each.commit.slice(0, 10)}`)}.json`);
  const saved = await loadJson<RegressionResult>(file);
  if (saved) return saved;
  const change = await openCase(each);
  const tools = await connectTools(change, await loadPolicy(change.policyFiles), { operator, store, run: true });
  try {
    const started = performance.now();
    const own = await runChange(tools);
    const seconds = (performance.now() - started) / 1000;
    const runs = model
      ? await suggestInputs(own, { tools, trusted, converse: () => new Conversation({ model, store }) })
      : own;
    const result = {
      ...each,
      diff: change.files.map((one) => `## ${one.path}\n${numberedDiff(one)}`).join("\n"),
      behaviour: behaviourOf(runs),
      byModel: runs.behaviour.filter((one) => !own.behaviour.includes(one)).map(({ symbol }) => symbol),
      findings: runs.findings.map(({ title }) => title),
      unreached: runs.open.filter(({ changed, reached }) => changed && !reached).map(({ symbol }) => symbol),
      notes: runs.notes,
      seconds,
    };
    await saveJson(file, result);
    return result;
  } finally {
    await tools.close();
    await change.close();
  }
}
