import type { Model } from "../../agent/model/index.js";
import { checkModel, confidenceFloor, filterClaims, standingOf } from "../../agent/review/index.js";
import { openTools } from "../../agent/run.js";
import { filterSettings } from "../../policies/index.js";
import { closing, sum } from "../../util/index.js";
import { figure, gapNotes, type Summary, wilsonNote } from "../report/index.js";
import { fillRun, loadRun, type StageOptions, type System } from "../run/index.js";
import { gapsOf, proportion } from "../score/index.js";
import { type ClaimSet, type Group, groups } from "./claims.js";

type FilterScores = Omit<Awaited<ReturnType<typeof runFilter>>, "isFinished">;

/** Asks the filter about each set of claims that the folder has no answer for, and returns all that it then holds. */
export async function runFilter(sets: ClaimSet[], options: StageOptions & { model: Model }) {
  const { folder, model, store, operator, trustModel } = options;
  const setOf = (id: string) => sets.find((set) => set.id === id) as ClaimSet;
  const system: System = {
    label: "the filter",
    async review({ id, change, model: recorded, store: checked }) {
      await using tools = closing((await openTools(change, { operator, model })).tools);
      const { claims } = setOf(id);
      const blind = claims.map(({ group, ...claim }) => claim);
      const { thinking } = await standingOf({ model, store: checked, trustModel });
      const confidences = await filterClaims(change, blind, { model: recorded as Model, tools, thinking });
      const weighed = claims.map((claim, index) => ({ ...claim, confidence: confidences[index] as number }));
      return { comments: [], failures: [], claims: weighed };
    },
  };
  const cases = sets.map(({ id }) => ({ id }));
  const isFinished = await fillRun("filter", cases, ({ id }) => setOf(id).open(), { ...options, system });
  const run = await loadRun<{ id: string }>(folder);
  return {
    isFinished,
    model: model.name,
    passedCheck: trustModel ? undefined : (await checkModel(model, store)).passed,
    claims: [...run.results.values()].flatMap(({ id, claims = [] }) => claims.map((claim) => ({ id, ...claim }))),
    gaps: gapsOf(run),
  };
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
      `${wilsonNote} Confidence ranks claims; it is not a calibrated probability.`,
      ...rankings,
      ...(passedCheck === false
        ? ["This model failed its first-use check, so a review would post none of its claims."]
        : []),
      ...gapNotes("Run", gaps),
    ],
  };
}
