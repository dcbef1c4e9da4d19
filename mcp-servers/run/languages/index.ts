import { go } from "./go.js";
import { javascript } from "./javascript.js";
import { python } from "./python.js";
import type { RunLanguage } from "./types.js";

const runLanguages = [python, javascript, go];

export const runLanguageOf = (path: string): RunLanguage | undefined =>
  runLanguages.find(({ files }) => files.test(path));

/** How their comments open. */
export const commentMarks = runLanguages.flatMap(({ calling }) => calling?.comment ?? []);

export type * from "./types.js";
