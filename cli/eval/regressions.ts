import { defaultCount } from "../../evals/breakage/types.js";
import { interleaved, isGap, originsOf, pickCases, regressionSummary, runRegressions } from "../../evals/index.js";
import type { RegressionCase } from "../../evals/regressions/cases.js";
import { InputError } from "../../util/index.js";
import { sessionFor } from "../environment.js";
import type { Flags } from "./breakage.js";
import { noteDone, show, workOf } from "./shared/actions.js";

/** `eval breakage --kinds regression,regression-twin`: what runs show of real bugs, and of commits that keep behaviour. */
export async function regressions(kinds: RegressionCase["kind"][], flags: Flags): Promise<void> {
  const { repo: repos, rev, count = defaultCount, limit, seed, out } = flags;
  if (!repos || !out) throw new InputError("regressions need --repo and --out");
  const origins = await originsOf(repos, rev);
  const cases = [];
  for (const kind of kinds) {
    const picked = [];
    for (const origin of origins) picked.push(...(await pickCases(origin, kind, count, seed)));
    cases.push(...interleaved(picked, ({ repo }) => repo).slice(0, limit));
  }
  if (!cases.length) throw new InputError("these repositories have no such commit in a language that can be run");
  await using session = await sessionFor({ ...flags, run: true });
  const results = await runRegressions(cases, { ...session, ...workOf({ ...flags, out }) });
  noteDone(!results.some(isGap));
  await show(flags, { results }, regressionSummary(results));
}
