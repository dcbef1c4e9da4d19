import { randomUUID } from "node:crypto";
import { plural, type Store, sha256 } from "../../../util/index.js";
import type { ModelAccess } from "../../conversation/index.js";
import { Meter } from "../../conversation/meter.js";
import { catalog } from "../../model/embedded/catalog.js";
import type { Model, ModelInfo } from "../../model/index.js";
import { unpinnedLifetimeMs } from "../../model/types.js";
import { templates } from "../../prompt.js";
import { plainWords } from "../claims/words.js";
import type { Thinking } from "../planner.js";
import { checkCases } from "./cases.js";
import type { Attempt, Result } from "./try-case.js";

/** How far a model is trusted. */
export interface Standing {
  passed: boolean;
  /** Its score. */
  detail: string;
  /** For one that failed: what it is good for, and what to use instead. */
  advice?: string;
  thinking: Thinking;
  /** Goes into the key of every stored answer. It changes when other weights seem to stand behind a server's name. */
  scope?: string;
}

interface Checked {
  standing: Standing;
  checkedAt: number;
}

export const modelCheckKind = "model-check";

/** Two slips are forgiven. A coin gets this far once in 52 tries, and a model that always or never objects gets half. */
const mostSlips = 2;
/** At this many written tokens a second, thinking costs seconds and not minutes. */
const fastRate = 30;

const slips = (results: Result[]) => results.filter((result) => result !== "right").length;

const modeOf = ({ canThink, thinking }: ModelInfo) => (canThink ? (thinking?.mode ?? "auto") : "none");

const keyOf = ({ id, temperature, thinking }: ModelInfo) =>
  sha256([
    id,
    temperature,
    thinking,
    templates("review", "inspect", "inspect-summary", "verdict"),
    checkCases.map(({ head }) => [...head]),
  ]);

/**
 * Whether the model can tell small faulty changes from their harmless twins. The result is kept in the store, and
 * holds for `lifetimeMs` where other weights may come to stand behind the name.
 */
export async function checkModel(
  model: Model,
  store?: Store,
  {
    signal,
    meter = new Meter(),
    lifetimeMs = unpinnedLifetimeMs,
  }: Partial<Pick<ModelAccess, "signal" | "meter">> & { lifetimeMs?: number } = {},
): Promise<Standing> {
  const info = await model.info(signal);
  const known = await store?.get<Checked>(modelCheckKind, keyOf(info));
  if (known && (info.pinned || Date.now() - known.checkedAt < lifetimeMs)) return known.standing;

  // Known weights give the same answers again, so an interrupted check of them can resume.
  const { results, thinking } = await sit({ model, meter, signal, store: info.pinned ? store : undefined }, info);
  const passed = slips(results) <= mostSlips;
  const count = (kind: Result) => results.filter((result) => result === kind).length;
  const unfinished = count("unfinished") ? `${count("unfinished")} cut off at the length limit, ` : "";
  const errors = slips(results)
    ? `, with ${unfinished}${count("miss")} missed and ${plural(count("false alarm"), "false alarm")}`
    : "";
  const better = catalog[catalog.findIndex(({ name }) => plainWords(model.name).includes(plainWords(name))) + 1]?.name;
  const standing: Standing = {
    passed,
    detail: `${count("right")} of ${results.length} small changes judged right${errors}; ${results.length - mostSlips} are needed`,
    advice: passed
      ? undefined
      : `It can describe a change and suggest inputs to run, but its claims stay unconfirmed and it cannot approve. To have the change judged, use ${better ? `${better} or a larger model` : "another model or a finer quantization"}.`,
    thinking,
    scope: info.pinned ? undefined : known?.standing.passed === passed ? known.standing.scope : randomUUID(),
  };
  await store?.put(modelCheckKind, keyOf(info), { standing, checkedAt: Date.now() } satisfies Checked);
  return standing;
}

/** How far a model is trusted: on the operator's word, or else by its check. `doubt` says why it is not. */
export async function standingOf({ model, store, signal, meter, trustModel }: ModelAccess & { trustModel?: boolean }) {
  const standing = await (trustModel
    ? assumedStanding(await model.info(signal), store)
    : checkModel(model, store, { signal, meter }));
  return {
    ...standing,
    modelCheck: trustModel ? ("assumed" as const) : standing.passed ? ("passed" as const) : ("failed" as const),
    access: { model, store, scope: standing.scope, meter, signal } satisfies ModelAccess,
    doubt: standing.passed ? undefined : `${model.name} failed its first-use check (${standing.detail})`,
  };
}

/** The standing of a model that is trusted unchecked. Its answers are kept apart from those of one that passed. */
async function assumedStanding(info: ModelInfo, store?: Store): Promise<Standing> {
  const known = (await store?.get<Checked>(modelCheckKind, keyOf(info)))?.standing;
  const mode = modeOf(info);
  return {
    passed: true,
    detail: "not checked",
    thinking: mode === "auto" ? (known?.thinking ?? "none") : mode,
    scope: info.pinned ? undefined : `assumed ${known?.scope}`,
  };
}

/** Runs the cases. Unless the operator chose, the model thinks before its verdicts if it needs that to pass, or is fast. */
async function sit(
  access: ModelAccess & { meter: Meter },
  info: ModelInfo,
): Promise<{ results: Result[]; thinking: Thinking }> {
  const { tryCase } = await import("./try-case.js");
  const mode = modeOf(info);
  const [started, writtenBefore] = [performance.now(), access.meter.usage.outputTokens];
  const attempts: Attempt[] = [];
  for (const item of checkCases) attempts.push(await tryCase(item, access, info, mode === "all" ? "all" : "none"));
  const results = attempts.map(({ result }) => result);
  const rate = (access.meter.usage.outputTokens - writtenBefore) / ((performance.now() - started) / 1000);
  // A server of no known kind does not say whether its model can think, so speed alone is no reason to ask it to.
  const isFast = rate >= fastRate && info.engine !== "openai";
  const plain = { results, thinking: "none" as const };
  if (mode === "none" || (mode === "auto" && slips(results) <= mostSlips && !isFast)) return plain;

  // A verdict can only take a claim away. So false alarms go first, and a trial that can no longer pass is ended.
  const thought: Result[] = results.filter((result) => result === "miss" || result === "unfinished");
  for (const { afterThought } of ["false alarm", "right"].flatMap((kind) =>
    attempts.filter(({ result }) => result === kind),
  )) {
    if (mode === "auto" && slips(thought) > mostSlips) return plain;
    thought.push(await afterThought());
  }
  if (mode !== "auto") return { results: thought, thinking: mode };
  return slips(thought) <= mostSlips ? { results: thought, thinking: "verdicts" } : plain;
}
