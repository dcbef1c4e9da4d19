import { basename, dirname, join, resolve } from "node:path";
import which from "which";
import { git, roleOf } from "../../mcp-servers/repo/index.js";
import { InputError, messageOf } from "../../util/index.js";
import { openRange } from "../aacr/clones.js";
import { fileName, loadAllJson, loadJson, saveJson } from "../files.js";
import { shuffled } from "../random.js";
import { interleaved } from "./cases.js";
import { contractCases, type Family } from "./contract.js";
import { localCases, replayCases } from "./history.js";
import { meaningCases } from "./meaning.js";
import { omissionCases } from "./omission.js";
import { oracles } from "./oracles/index.js";
import { type BreakageCase, type Kind, kinds, type Origin } from "./types.js";
import { wiringCases } from "./wiring.js";

interface CaseOptions {
  /** Repositories to make cases from. With none, the stored cases are used. */
  repos: string[];
  rev?: string;
  /** Where generated cases are kept. */
  folder?: string;
  kinds?: Kind[];
  /** Of each kind from each repository. Absent: all that are stored, or 10 new ones. */
  count?: number;
  /** Of each kind in all. */
  limit?: number;
  seed: number;
  log(line: string): void;
}

interface Stored {
  commit: string;
  seed: number;
  count: number;
  cases: BreakageCase[];
}

type Generator = (origin: Origin, count: number, options: CaseOptions) => Promise<BreakageCase[]>;

const generators: Record<string, Generator> = {
  contract: (origin, count, options) => compiled("contract", origin, count, options),
  reference: (origin, count, options) => compiled("reference", origin, count, options),
  wiring: (origin, count, { seed }) => wiringCases(origin, count, seed),
  omission: (origin, count, { seed }) => omissionCases(origin, count, seed),
  local: (origin, count, { seed }) => localCases(origin, count, seed),
  replay: (origin, count, { seed }) => replayCases(origin, count, seed),
};

/** Generates what the folder does not hold yet. `failures` names what was asked for and could not be made. */
export async function breakageCases(options: CaseOptions): Promise<{ cases: BreakageCase[]; failures: string[] }> {
  const { repos, folder, count, limit, seed, log } = options;
  const wanted = options.kinds ?? kinds;
  const sets = repos.length || !folder ? [] : await loadAllJson<Stored>(folder);
  if (folder && !repos.length && !sets.length)
    throw new InputError(`${folder} holds no cases; name a repository with --repo`);
  const failures: string[] = [];
  const origins = await Promise.all(repos.map((repo) => originOf(repo, options.rev)));
  const twice = origins.find((origin, index) => origins.findIndex(({ name }) => name === origin.name) < index);
  if (twice) throw new InputError(`two repositories are both named ${twice.name}`);
  for (const origin of origins) {
    for (const [family, generate] of Object.entries(generators)) {
      if (!wanted.some((kind) => kind.startsWith(family))) continue;
      const file = folder && join(folder, `${origin.name}-${family}.json`);
      const stored = file ? await loadJson<Stored>(file) : undefined;
      try {
        if (stored?.commit === origin.commit && stored.seed === seed && stored.count >= (count ?? 0)) {
          sets.push({ ...stored, cases: stored.cases.map((item) => ({ ...item, repo: origin.repo })) });
          continue;
        }
        const asked = count ?? 10;
        const made = { commit: origin.commit, seed, count: asked, cases: await generate(origin, asked, options) };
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
    const all = kind.startsWith("meaning") ? ofKind(meaningCases()) : sets.flatMap((set) => ofKind(set.cases));
    if (limit === undefined) return all;
    // Twins are listed in the order of their faults, so the same seed picks the same pairs where all have one.
    return interleaved(shuffled(all, seed), ({ variant }) => variant).slice(0, limit);
  });
  return { cases, failures };
}

async function originOf(path: string, rev = "HEAD"): Promise<Origin> {
  const repo = resolve(path);
  try {
    const commit = (await git(["rev-parse", "--verify", "--end-of-options", `${rev}^{commit}`], { cwd: repo })).trim();
    return { repo, commit, name: fileName(basename(repo, ".git") || basename(dirname(repo))) };
  } catch {
    throw new InputError(`${path} is not a git repository with a commit named ${rev}`);
  }
}

/** In whichever language with a compiler here has the most files. */
async function compiled(family: Family, origin: Origin, count: number, options: CaseOptions): Promise<BreakageCase[]> {
  const { base, close } = await openRange(origin.repo, origin.commit, origin.commit);
  try {
    const paths = (await base.list()).filter((path) => roleOf(path) === "source");
    const [oracle] = oracles
      .map((one) => ({ ...one, files: paths.filter((path) => one.sources.test(path)).length }))
      .filter(({ files }) => files > 1)
      .sort((a, b) => b.files - a.files);
    if (!oracle) throw new Error(`it has no code in ${oracles.map(({ language }) => language).join(", ")}`);
    if (oracle.program && !(await which(oracle.program, { nothrow: true })))
      throw new Error(`${oracle.program} is not on PATH`);
    return await contractCases(origin, base, { ...options, family, oracle, count });
  } finally {
    await close();
  }
}
