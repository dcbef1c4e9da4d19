import { defaultCount } from "../../evals/breakage/types.js";
import { interleaved, isGap, originOf, pickCases, regressionSummary, runRegressions } from "../../evals/index.js";
import { InputError } from "../../util/index.js";
import { sessionFor } from "../environment.js";
import type { Flags } from "./breakage.js";
import { log, noteDone, show } from "./shared/actions.js";

/** `eval breakage --kinds regression,regression-twin`: what runs show of real bugs, and of commits that keep behaviour. */
export async function regressions(kinds: ("bug" | "twin")[], flags: Flags): Promise<void> {
  const { repo: repos, rev, count = defaultCount, limit, seed, shard, concurrency, out: folder } = flags;
  if (!repos || !folder) throw new InputError("regressions need --repo and --out");
  const origins = await Promise.all(repos.map((repo) => originOf(repo, rev)));
  const cases = [];
  for (const kind of kinds) {
    const picked = [];
    for (const origin of origins) picked.push(...(await pickCases(origin, kind, count, seed)));
    cases.push(...interleaved(picked, ({ repo }) => repo).slice(0, limit));
  }
  await using session = await sessionFor({ ...flags, run: true });
  const results = await runRegressions(cases, { ...session, folder, shard, concurrency, log });
  noteDone(!results.some(isGap));
  await show(flags, { results }, regressionSummary(results));
}
