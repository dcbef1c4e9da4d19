import pLimit from "p-limit";
import type { Model } from "../../agent/model/index.js";
import { type ReviewEvent, standingOf } from "../../agent/review/index.js";
import type { Change } from "../../mcp-servers/repo/index.js";
import type { OperatorConfig } from "../../policies/index.js";
import { closing, messageOf, plural, type Store } from "../../util/index.js";
import { saveText } from "../files.js";
import { nameOf, runFiles, startRun } from "./folder.js";
import { readableTranscript, record } from "./recorder.js";
import type { Attempt, FolderOptions, Result, RunSettings, System } from "./types.js";
import { caseFailure, inShard, resultsOf } from "./work.js";

interface FillOptions extends FolderOptions {
  system: System;
  model?: Model;
  trustModel?: boolean;
  store?: Store;
}

/** For a suite that drives parts of the product itself. */
export type StageOptions = Omit<FillOptions, "system"> & { operator: OperatorConfig };

/** Reviews each case that has no complete result yet. Resolves to whether all cases of the shard now have one. */
export async function fillRun<Case extends { id: string; size?: number }>(
  suite: RunSettings["suite"],
  cases: Case[],
  open: (item: Case) => Promise<Change>,
  options: FillOptions,
): Promise<boolean> {
  const { folder, system, model, trustModel = false } = options;
  const ofModel = model && { model: await nameOf(model), trusted: trustModel };
  await startRun(folder, { suite, system: system.label, ruleTexts: system.ruleTexts, ...ofModel }, cases);
  const inTurn = pLimit(1);
  const isComplete = ({ status }: Result) => status === "complete";
  const results = await resultsOf<Case, Result>(inShard(cases, options.shard), options, {
    fileOf: ({ id }) => runFiles(folder, id).result,
    // Imported comments cost nothing to read again, and their file may have changed.
    isGap: (result) => !isComplete(result) || !!system.imported,
    make: async (item) => attemptCase(item.id, () => open(item), await inTurn(() => checkApart(options)), options),
    note: (result) =>
      isComplete(result)
        ? plural((result.claims ?? result.comments).length, result.claims ? "claim" : "comment")
        : `${result.status} (${result.failures[0]})`,
  });
  return [...results.values()].every(isComplete);
}

type Standing = Pick<Attempt, "check" | "store">;

/**
 * Runs the first-use check outside the recording, and gives the review a store that knows only its result.
 * So neither the check nor units stored by other runs change what a case is seen to cost.
 */
async function checkApart({ model, trustModel, store: lasting }: FillOptions): Promise<Standing> {
  const entries = new Map<string, unknown>();
  const storeOver = (behind?: Store): Store => ({
    async get<T>(kind: string, key: string) {
      const value = entries.get(`${kind}/${key}`) ?? (await behind?.get(kind, key));
      entries.set(`${kind}/${key}`, value);
      return value as T | undefined;
    },
    async put(kind, key, value) {
      entries.set(`${kind}/${key}`, value);
      await behind?.put(kind, key, value);
    },
  });
  const standing =
    model && (await standingOf({ model, trustModel, store: trustModel ? undefined : storeOver(lasting) }));
  return { check: standing?.modelCheck, store: storeOver() };
}

async function attemptCase(
  id: string,
  open: () => Promise<Change>,
  standing: Standing,
  { folder, system, model }: FillOptions,
): Promise<Result> {
  let change: Change;
  try {
    change = await open();
  } catch (error) {
    return { id, status: "unbuilt", comments: [], failures: [messageOf(error)] };
  }
  await using _ = closing(change);
  const files = runFiles(folder, id);
  const events: ReviewEvent[] = [];
  const recorder = model && (await record(model, files.exchanges));
  const start = performance.now();
  const outcome = await system
    .review({ id, change, model: recorder?.model, ...standing, onEvent: (event) => events.push(event) })
    .catch((error) => ({ comments: [], failures: [caseFailure(error)] }));
  const seconds = (performance.now() - start + (recorder?.replayedMilliseconds() ?? 0)) / 1000;
  const exchanges = recorder?.exchanges ?? [];
  if (!outcome.failures.length) await recorder?.finish();
  await saveText(files.transcript, readableTranscript(exchanges, events));
  return {
    id,
    status: outcome.failures.length ? "incomplete" : "complete",
    seconds: system.imported || exchanges.some(({ reply }) => reply.stored) ? undefined : seconds,
    ...outcome,
  };
}
