import { posix } from "node:path";
import { someOf } from "../../util/index.js";
import type { ReviewEvent } from "../review/types.js";

export const phaseTexts: Record<Extract<ReviewEvent, { type: "phase" }>["phase"], string> = {
  ground: "Running checks",
  run: "Running the changed code",
  "check-model": "Preparing the model",
  inspect: "Planning",
  fix: "Writing fixes",
};

export const percentDone = (done: number, total: number): number => Math.round((100 * done) / (total || 1));

/** What a review is at, by its `progress` event. */
export function readingText({ done, total, paths }: Extract<ReviewEvent, { type: "progress" }>): string {
  const names = paths.map((path) => posix.basename(path));
  return `Reading ${someOf(names, 1)} (${percentDone(done, total)}% done)`;
}
