import { join } from "node:path";
import type { Model } from "../../agent/model/index.js";
import { findProgram } from "../../mcp-servers/sandbox/programs.js";
import { InputError } from "../../util/index.js";
import { fileName, loadJson, saveJson } from "../files.js";
import { type FolderOptions, nameOf, resultsOf, startRun, type WorkOptions } from "../run/index.js";
import { patchHunk } from "./patch-hunk.js";
import { type HunkScores, scoreHunks } from "./score.js";
import { type SeededHunk, seedHunks } from "./seed.js";
import type { Variant } from "./variants.js";

export { scoresTable } from "./score.js";

interface Seeding {
  /** Repository folders, each with an optional `@REVISION`. They may be left out once the hunks are saved. */
  sources: string[];
  count: number;
  seed: number;
}

/** The folder's hunks, seeded on first use. Every model that is run there meets the same ones. */
export async function loadHunks(folder: string, wanted: Seeding, log: WorkOptions["log"]): Promise<SeededHunk[]> {
  if (!(await findProgram("cppcheck"))) {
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
    if (share) hunks.push(...(await seedHunks(source, share, seed, () => log(`seeded ${++done} of ${count}`))));
  }
  await saveJson(file, { ...wanted, hunks });
  return hunks;
}

interface HunksRun extends FolderOptions {
  model: Model;
  variants: Variant[];
  ruleTexts: string[];
}

export async function evaluateHunks(hunks: SeededHunk[], run: HunksRun): Promise<Record<string, HunkScores>> {
  const { model, variants, ruleTexts } = run;
  const name = await nameOf(model);
  const folder = join(run.folder, fileName(name));
  await startRun(folder, { suite: "hunks", system: "patches", model: name, ruleTexts });
  const jobsOf = (variant: Variant) => hunks.map((hunk) => ({ id: `${variant}/${hunk.id}`, hunk, variant }));
  const options = { ...run, folder };
  const results = await resultsOf(variants.flatMap(jobsOf), options, {
    make: ({ hunk, variant }) => patchHunk(hunk, variant, model, ruleTexts),
    note: ({ before, after }) => `${after.length} of ${before.length} violations left`,
  });

  const scores: Record<string, HunkScores> = {};
  for (const variant of variants) {
    scores[variant] = scoreHunks(jobsOf(variant).flatMap(({ id }) => results.get(id) ?? []));
    await saveJson(join(folder, `${variant}.json`), scores[variant]);
  }
  return scores;
}
