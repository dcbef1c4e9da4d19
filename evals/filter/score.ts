import { type Model, ModelError } from "../../agent/model/index.js";
import { checkModel, confidenceFloor, filterClaims } from "../../agent/review/index.js";
import { connectTools } from "../../agent/tools/index.js";
import { filterSettings, loadPolicy, type OperatorConfig } from "../../policies/index.js";
import type { Store } from "../../util/index.js";
import { messageOf } from "../../util/index.js";
import { saveJson, saveText } from "../files.js";
import { figure, gapNotes, type Summary } from "../report/index.js";
import {
  inShard,
  loadRun,
  type Result,
  readableTranscript,
  record,
  runFiles,
  startRun,
  type WorkOptions,
  workThrough,
} from "../run/index.js";
import { type Gap, gapsOf, proportion, sum } from "../score/index.js";
import { type ClaimSet, type Group, groups } from "./claims.js";

interface FilterOptions extends WorkOptions {
  folder: string;
  model: Model;
  trustModel?: boolean;
  store?: Store;
  operator: OperatorConfig;
}

type Weighed = ClaimSet["claims"][number] & { confidence: number };

interface FilterResult extends Result {
  claims: Weighed[];
}

interface FilterScores {
  model: string;
  /** Absent when the check was skipped. */
  passedCheck?: boolean;
  claims: (Weighed & { id: string })[];
  gaps: Gap[];
}

/** Asks the filter about each set of claims that the folder has no answer for, and returns all that it then holds. */
export async function runFilter(sets: ClaimSet[], options: FilterOptions): Promise<FilterScores> {
  const { folder, model, store } = options;
  await model.info();
  await startRun(
    folder,
    { suite: "filter", system: "the filter", model: model.name },
    sets.map(({ id }) => ({ id })),
  );
  const passedCheck = options.trustModel ? undefined : (await checkModel(model, store)).passed;
  const { results } = await loadRun(folder);
  const todo = inShard(sets, options.shard).filter(({ id }) => results.get(id)?.status !== "complete");
  await workThrough(todo, options, async (set) => {
    const result = await weigh(set, options);
    await saveJson(runFiles(folder, set.id).result, result);
    return result.failures[0] ?? `weighed ${result.claims.length}`;
  });
  const run = await loadRun<{ id: string }>(folder);
  const claims = ([...run.results.values()] as FilterResult[]).flatMap(({ id, claims }) =>
    claims.map((claim) => ({ id, ...claim })),
  );
  return { model: model.name, passedCheck, claims, gaps: gapsOf(run) };
}

async function weigh({ id, open, claims }: ClaimSet, options: FilterOptions): Promise<FilterResult> {
  const files = runFiles(options.folder, id);
  let status: Result["status"] = "unbuilt";
  try {
    const change = await open();
    status = "incomplete";
    try {
      const { model, exchanges } = await record(options.model, files.exchanges);
      const tools = await connectTools(change, await loadPolicy(change.policyFiles), { operator: options.operator });
      const blind = claims.map(({ group, ...claim }) => claim);
      const confidences = await filterClaims(change, blind, { model, tools }).finally(tools.close);
      await saveText(files.transcript, readableTranscript(exchanges));
      const weighed = claims.map((claim, index) => ({ ...claim, confidence: confidences[index] as number }));
      return { id, status: "complete", comments: [], failures: [], claims: weighed };
    } finally {
      await change.close();
    }
  } catch (error) {
    if (error instanceof ModelError && error.kind === "unavailable") throw error;
    return { id, status, comments: [], failures: [messageOf(error)], claims: [] };
  }
}

/** The chance that a right claim gets a higher confidence than a wrong one; a tie counts half. */
export const areaUnderCurve = (right: number[], wrong: number[]): number =>
  sum(right.flatMap((high) => wrong.map((low) => (Math.sign(high - low) + 1) / 2))) / (right.length * wrong.length);

export function filterSummary({ model, passedCheck, claims, gaps }: FilterScores): Summary {
  const confidences = (group: Group) =>
    claims.filter((claim) => claim.group === group).map(({ confidence }) => confidence);
  const rows = (Object.keys(groups) as Group[]).flatMap((group) => {
    const own = confidences(group);
    const kept = filterSettings.map(
      (setting) => own.filter((confidence) => confidence >= confidenceFloor[setting]).length,
    );
    return own.length
      ? [[groups[group], `${own.length}`, ...kept.map((count) => figure(proportion(count, own.length)))]]
      : [];
  });
  const rankings = (
    [
      ["accepted", "rejected"],
      ["true", "false"],
    ] as const
  ).flatMap(([right, wrong]) => {
    const area = areaUnderCurve(confidences(right), confidences(wrong));
    return Number.isNaN(area) ? [] : [`AUC of ${right} against ${wrong}: ${area.toFixed(2)} (a coin gets 0.50).`];
  });
  return {
    title: `What the filter keeps: ${model}`,
    tables: [
      { head: ["", "Claims", ...filterSettings.map((setting) => `${setting} (${confidenceFloor[setting]})`)], rows },
    ],
    notes: [
      "Brackets hold 95% Wilson intervals. Confidence ranks claims; it is not a calibrated probability.",
      ...rankings,
      ...(passedCheck === false
        ? ["This model failed its first-use check, so a review would post none of its claims."]
        : []),
      ...gapNotes("Run", gaps),
    ],
  };
}
