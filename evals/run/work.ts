import { join } from "node:path";
import pLimit from "p-limit";
import { failedWith } from "../../agent/model/index.js";
import { duration } from "../../agent/report/index.js";
import { messageOf, sortedBy, sum } from "../../util/index.js";
import { loadJson, saveJson } from "../files.js";
import type { FolderOptions, Shard, WorkOptions } from "./types.js";

export const inShard = <T extends { id: string }>(items: T[], { index, count }: Shard = { index: 1, count: 1 }): T[] =>
  sortedBy(items, ({ id }) => id).filter((_, at) => at % count === index - 1);

/**
 * Logs a line and the time left as each item ends. After an error no further item starts, and the error is thrown
 * once those under way have saved their work.
 */
export async function workThrough<T extends { id: string; size?: number }>(
  items: T[],
  { concurrency = 1, log }: WorkOptions,
  work: (item: T) => Promise<string>,
): Promise<void> {
  const weight = (some: T[]) => sum(some.map(({ size = 0 }) => 100 + size));
  const start = performance.now();
  const done: T[] = [];
  const errors: unknown[] = [];
  await pLimit(concurrency).map(items, async (item) => {
    if (errors.length) return;
    try {
      const note = await work(item);
      done.push(item);
      const seconds = ((performance.now() - start) / 1000) * (weight(items) / weight(done) - 1);
      log(
        `[${done.length}/${items.length}] ${item.id}: ${note}${seconds > 0 ? `; about ${duration(seconds)} left` : ""}`,
      );
    } catch (error) {
      errors.push(error);
    }
  });
  if (errors.length) throw errors[0];
}

interface Job<Item, Made> {
  make(item: Item): Promise<Made>;
  /** Whether an earlier result must be made again. */
  isGap?(made: Made): boolean;
  note(made: Made): string;
  /** By default it is named after the item, in the folder. */
  fileOf?(item: Item): string;
}

/** Each item's result by its id: the one that the folder holds, or else a new one, which is saved there. */
export async function resultsOf<Item extends { id: string }, Made>(
  items: Item[],
  options: FolderOptions,
  { make, isGap, note, fileOf = ({ id }) => join(options.folder, `${id}.json`) }: Job<Item, Made>,
): Promise<Map<string, Made>> {
  const results = new Map<string, Made>();
  const todo: Item[] = [];
  for (const item of items) {
    const earlier = await loadJson<Made>(fileOf(item));
    if (earlier && !isGap?.(earlier)) results.set(item.id, earlier);
    else todo.push(item);
  }
  await workThrough(todo, options, async (item) => {
    const made = await make(item);
    await saveJson(fileOf(item), made);
    results.set(item.id, made);
    return note(made);
  });
  return results;
}

/** Why one case failed. A model that cannot be reached would fail them all, so that ends the run. */
export function caseFailure(error: unknown): string {
  if (failedWith(error, "unavailable")) throw error;
  return messageOf(error);
}
