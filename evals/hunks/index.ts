import { join } from "node:path";
import pLimit from "p-limit";
import type { Model } from "../../agent/model/index.js";
import { installedAnalyzers } from "../../mcp-servers/analyzers/outside/index.js";
import { InputError } from "../../policies/index.js";
import { fileName, loadJson, saveJson } from "../files.js";
import { type HunkResult, patchHunk, type Variant } from "./patch-hunk.js";
import { type HunkScores, scoreHunks } from "./score.js";
import { type SeededHunk, seedHunks } from "./seed.js";

export type { Variant } from "./patch-hunk.js";
export { scoresTable } from "./score.js";

export interface Seeding {
  /** Repository folders, each with an optional `@REVISION`. They may be left out once the hunks are saved. */
  sources: string[];
  count: number;
  seed: number;
}

type Progress = (step: string, done: number, total: number) => void;

/** The folder's hunks, seeded on first use. Every model that is run there meets the same ones. */
export async function loadHunks(folder: string, wanted: Seeding, onProgress?: Progress): Promise<SeededHunk[]> {
  if (!(await installedAnalyzers()).some(({ name, path }) => name === "cppcheck" && path)) {
    throw new InputError("this evaluation needs cppcheck on PATH");
  }
  const { sources, count, seed } = wanted;
  const file = join(folder, "hunks.json");
  const saved = await loadJson<Seeding & { hunks: SeededHunk[] }>(file);
  if (saved) {
    const same = saved.seed === seed && (!sources.length || `${sources}` === `${saved.sources}`);
    if (same && count <= saved.count) return saved.hunks.slice(0, count);
    throw new InputError(
      `${file} holds ${saved.count} hunks of ${saved.sources}, seed ${saved.seed}; use another --out`,
    );
  }
  if (!sources.length) throw new InputError("name a C repository with --repo");
  const hunks: SeededHunk[] = [];
  let done = 0;
  for (const [index, source] of sources.entries()) {
    const share = Math.ceil((count - hunks.length) / (sources.length - index));
    if (share) hunks.push(...(await seedHunks(source, share, seed, () => onProgress?.("seeded", ++done, count))));
  }
  await saveJson(file, { ...wanted, hunks });
  return hunks;
}

export interface HunksRun {
  folder: string;
  model: Model;
  variants: Variant[];
  concurrency: number;
  ruleTexts: string[];
  onProgress?: Progress;
}

/** Each finished hunk is saved, so a run that is started again goes on where it stopped. */
export async function evaluateHunks(hunks: SeededHunk[], run: HunksRun): Promise<Record<string, HunkScores>> {
  const { model, variants, ruleTexts, onProgress } = run;
  const folder = join(run.folder, fileName(model.name));
  const limit = pLimit(run.concurrency);
  const errors: unknown[] = [];
  let done = 0;
  const resultOf = async (hunk: SeededHunk, variant: Variant): Promise<HunkResult[]> => {
    if (errors.length) return [];
    const file = join(folder, variant, `${hunk.id}.json`);
    try {
      const saved = await loadJson<HunkResult>(file);
      const result = saved ?? (await patchHunk(hunk, variant, model, ruleTexts));
      if (!saved) await saveJson(file, result);
      onProgress?.("patched", ++done, hunks.length * variants.length);
      return [result];
    } catch (error) {
      // The hunks under way still finish and are saved.
      errors.push(error);
      return [];
    }
  };
  const columns = await Promise.all(
    variants.map(async (variant) => {
      const results = await Promise.all(hunks.map((hunk) => limit(resultOf, hunk, variant)));
      return [variant, scoreHunks(results.flat())] as const;
    }),
  );
  if (errors.length) throw errors[0];
  for (const [variant, scores] of columns) await saveJson(join(folder, `${variant}.json`), scores);
  return Object.fromEntries(columns);
}
