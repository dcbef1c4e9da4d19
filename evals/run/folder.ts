import { join } from "node:path";
import type { Model } from "../../agent/model/index.js";
import { InputError } from "../../util/index.js";
import { loadAllJson, loadJson, saveJson } from "../files.js";
import type { Comment, Exchange, Result, Run, RunSettings } from "./types.js";

/** Each case has files of its own, so that several processes can fill one folder without a lock. */
export const runFiles = (folder: string, id: string) => ({
  case: join(folder, "cases", `${id}.json`),
  result: join(folder, "results", `${id}.json`),
  exchanges: join(folder, "transcripts", `${id}.json`),
  transcript: join(folder, "transcripts", `${id}.txt`),
});

const settingsFile = (folder: string) => join(folder, "run.json");

export const describeRun = ({ system, model }: RunSettings): string => (model ? `${system}, ${model}` : system);

/** A server that was given no model name has one only after it is asked. */
export const nameOf = (model: Model): Promise<string> => model.info().then(() => model.name);

export async function startRun(folder: string, settings: RunSettings, cases: { id: string }[]): Promise<void> {
  const earlier = await loadJson<RunSettings>(settingsFile(folder));
  if (earlier && (earlier.suite !== settings.suite || describeRun(earlier) !== describeRun(settings))) {
    throw new InputError(`${folder} holds another run (${earlier.suite}: ${describeRun(earlier)}); name a new --out`);
  }
  // Trust decides whether a model's claims count, so results with and without it cannot be mixed.
  if (earlier?.trusted !== undefined && earlier.trusted !== settings.trusted) {
    throw new InputError(
      `${folder} holds a run ${earlier.trusted ? "with" : "without"} --trust-model; name a new --out`,
    );
  }
  await saveJson(settingsFile(folder), settings);
  for (const item of cases) await saveJson(runFiles(folder, item.id).case, item);
}

export async function loadRun<Case>(folder: string, ...suites: RunSettings["suite"][]): Promise<Run<Case>> {
  const settings = await loadJson<RunSettings>(settingsFile(folder));
  if (!settings) throw new InputError(`${folder} is not a run's folder: it has no run.json`);
  if (suites.length && !suites.includes(settings.suite))
    throw new InputError(`${folder} is a run of ${settings.suite}, not ${suites.join(" or ")}`);
  const results = await loadAllJson<Result>(join(folder, "results"));
  return {
    ...settings,
    folder,
    cases: await loadAllJson<Case>(join(folder, "cases")),
    results: new Map(results.map((result) => [result.id, result])),
  };
}

export const loadExchanges = async (path: string): Promise<Exchange[]> => (await loadJson<Exchange[]>(path)) ?? [];

/** A change that could not be rebuilt was seen by no system. */
export const wasReviewed = (run: Run<unknown>, id: string): boolean =>
  run.results.has(id) && run.results.get(id)?.status !== "unbuilt";

/** On one case: those that a review would post, or else the claims of a model that failed its first-use check. */
export const commentsIn = (run: Run<unknown>, id: string, unconfirmed = false): Comment[] =>
  (run.results.get(id)?.comments ?? []).filter((comment) => !!comment.unconfirmed === unconfirmed);
