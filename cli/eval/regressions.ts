import { pickCases, type RegressionResult, regressionSummary, runCase } from "../../evals/regressions/index.js";
import { InputError } from "../../util/index.js";
import { sessionFor } from "../environment.js";
import { log, show } from "./shared/actions.js";
import type { SystemFlags, WorkFlags } from "./shared/options.js";

interface Flags extends SystemFlags, WorkFlags {
  repo?: string[];
  rev?: string;
  count?: number;
  limit?: number;
  out?: string;
}

/** `eval breakage --kinds regression,regression-twin`: what runs show of real bugs, and of commits that keep behaviour. */
export async function regressions(kinds: ("bug" | "twin")[], flags: Flags): Promise<void> {
  const { repo: repos, rev = "HEAD", count = 10, limit, seed, out: folder } = flags;
  if (!repos || !folder) throw new InputError("regressions need --repo and --out");
  const session = await sessionFor({ ...flags, run: true });
  const results: RegressionResult[] = [];
  try {
    for (const kind of kinds) {
      const picked = [];
      for (const repo of repos) picked.push(...(await pickCases(repo, rev, kind, count, seed)).entries());
      // A limit takes from each repository in turn.
      for (const [, each] of picked.sort(([a], [b]) => a - b).slice(0, limit)) {
        log(`${each.kind} ${each.source} ${each.commit.slice(0, 10)}`);
        results.push(await runCase(each, { ...session, folder, trusted: !!flags.trustModel }));
      }
    }
  } finally {
    await session.close();
  }
  await show(flags, { results }, regressionSummary(results));
}
