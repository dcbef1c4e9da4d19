import { join } from "node:path";
import { InputError, messageOf } from "../../util/index.js";
import { type Origin, originsOf } from "../commits.js";
import { loadAllJson, loadJson, saveJson } from "../files.js";
import { shuffled } from "../random.js";
import { interleaved } from "./cases.js";
import { contractCases } from "./contract.js";
import { localCases, replayCases } from "./history.js";
import { meaningCases } from "./meaning.js";
import { omissionCases } from "./omission.js";
import { type BreakageCase, defaultCount, type Generating, isBundled, type Kind, kinds } from "./types.js";
import { wiringCases } from "./wiring.js";

export interface CaseOptions extends Omit<Generating, "count"> {
  /** Repositories to make cases from. With none, the stored cases are used. */
  repos: string[];
  rev?: string;
  /** Where generated cases are kept. */
  folder?: string;
  kinds?: Kind[];
  /** Of each kind from each repository. Absent: all that are stored, or `defaultCount` new ones. */
  count?: number;
  /** Of each kind in all. */
  limit?: number;
}

interface Stored {
  commit: string;
  seed: number;
  count: number;
  cases: BreakageCase[];
}

const generators: Record<string, (origin: Origin, options: Generating) => Promise<BreakageCase[]>> = {
  contract: (origin, options) => contractCases("contract", origin, options),
  reference: (origin, options) => contractCases("reference", origin, options),
  wiring: wiringCases,
  omission: omissionCases,
  local: localCases,
  replay: replayCases,
};

/** Generates what the folder does not hold yet. `failures` names what was asked for and could not be made. */
export async function breakageCases(options: CaseOptions): Promise<{ cases: BreakageCase[]; failures: string[] }> {
  const { repos, folder, count, limit, seed, log } = options;
  const wanted = options.kinds ?? kinds;
  const sets = repos.length || !folder ? [] : await loadAllJson<Stored>(folder);
  if (folder && !repos.length && !sets.length)
    throw new InputError(`${folder} holds no cases; name a repository with --repo`);
  const failures: string[] = [];
  for (const origin of await originsOf(repos, options.rev)) {
    for (const [family, generate] of Object.entries(generators)) {
      if (!wanted.some((kind) => kind.startsWith(family))) continue;
      const file = folder && join(folder, `${origin.name}-${family}.json`);
      const stored = file ? await loadJson<Stored>(file) : undefined;
      try {
        if (stored?.commit === origin.commit && stored.seed === seed && stored.count >= (count ?? 0)) {
          sets.push({ ...stored, cases: stored.cases.map((item) => ({ ...item, repo: origin.repo })) });
          continue;
        }
        const asked = count ?? defaultCount;
        const made = {
          commit: origin.commit,
          seed,
          count: asked,
          cases: await generate(origin, { count: asked, seed, log }),
        };
        if (!made.cases.length) throw new Error("nothing in it suits");
        if (file) await saveJson(file, made);
        sets.push(made);
        log(`${origin.name}: made ${made.cases.length} ${family} cases`);
      } catch (error) {
        failures.push(`${origin.name} gave no ${family} cases: ${messageOf(error)}`);
      }
    }
  }

  const cases = wanted.flatMap((kind) => {
    const ofKind = (all: BreakageCase[] = []) => all.filter((item) => item.kind === kind).slice(0, count);
    const all = isBundled(kind) ? ofKind(meaningCases()) : sets.flatMap((set) => ofKind(set.cases));
    if (limit === undefined) return all;
    // Twins are listed in the order of their faults, so the same seed picks the same pairs where all have one.
    return interleaved(shuffled(all, seed), ({ variant }) => variant).slice(0, limit);
  });
  return { cases, failures };
}
