import { join } from "node:path";
import type { Model } from "../../agent/model/index.js";
import { loadRuleTexts } from "../../mcp-servers/analyzers/outside/rule-texts.js";
import { InputError, sha256 } from "../../util/index.js";
import { loadAllJson, loadJson, saveJson } from "../files.js";
import type { Comment, Exchange, Result, Run, RunSettings, System } from "./types.js";

const casesFolder = (folder: string) => join(folder, "cases");
const resultsFolder = (folder: string) => join(folder, "results");

/** Each case has files of its own, so that several processes can fill one folder without a lock. */
export const runFiles = (folder: string, id: string) => ({
  case: join(casesFolder(folder), `${id}.json`),
  result: join(resultsFolder(folder), `${id}.json`),
  exchanges: join(folder, "transcripts", `${id}.json`),
  transcript: join(folder, "transcripts", `${id}.txt`),
});

const settingsFile = (folder: string) => join(folder, "run.json");

export const describeRun = ({ system, model }: RunSettings): string => (model ? `${system}, ${model}` : system);

/** A server that was given no model name has one only after it is asked. */
export const nameOf = (model: Model): Promise<string> => model.info().then(() => model.name);

type Start = Omit<RunSettings, "ruleTextsHash"> & Pick<System, "ruleTexts">;

/** Refuses a folder whose results were made in another way, since resuming it would mix the two. */
export async function startRun(
  folder: string,
  { ruleTexts, ...given }: Start,
  cases: { id: string }[] = [],
): Promise<void> {
  const settings = { ...given, ruleTextsHash: ruleTexts && sha256([...loadRuleTexts(ruleTexts)]) };
  const earlier = await loadJson<RunSettings>(settingsFile(folder));
  const other = earlier && difference(earlier, settings);
  if (other) throw new InputError(`${folder} holds ${other}; name a new --out`);
  await saveJson(settingsFile(folder), settings);
  for (const item of cases) await saveJson(runFiles(folder, item.id).case, item);
}

function difference(earlier: RunSettings, now: RunSettings): string | undefined {
  const differs = (key: keyof RunSettings) => earlier[key] !== undefined && earlier[key] !== now[key];
  if (differs("suite") || describeRun(earlier) !== describeRun(now)) {
    return `another run (${earlier.suite}: ${describeRun(earlier)})`;
  }
  // Trust decides whether a model's claims count.
  if (differs("trusted")) return `a run ${earlier.trusted ? "with" : "without"} --trust-model`;
  return differs("ruleTextsHash") ? "a run with other rule texts" : undefined;
}

export async function loadRun<Case>(folder: string, ...suites: RunSettings["suite"][]): Promise<Run<Case>> {
  const settings = await loadJson<RunSettings>(settingsFile(folder));
  if (!settings) throw new InputError(`${folder} is not a run's folder: it has no run.json`);
  if (suites.length && !suites.includes(settings.suite))
    throw new InputError(`${folder} is a run of ${settings.suite}, not ${suites.join(" or ")}`);
  const results = await loadAllJson<Result>(resultsFolder(folder));
  return {
    ...settings,
    folder,
    cases: await loadAllJson<Case>(casesFolder(folder)),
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
