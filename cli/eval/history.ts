import type { Command } from "commander";
import { recentCommits } from "../../evals/depth.js";
import type { BuildOptions } from "../../evals/history/cases.js";
import { InputError } from "../../util/index.js";
import { positiveInteger, repeatable } from "../options.js";
import { print } from "../output.js";
import {
  addJudgeOptions,
  addSystemOptions,
  addWorkOptions,
  commentsOption,
  type JudgeFlags,
  type SystemFlags,
  type WorkFlags,
} from "./shared/options.js";

interface Flags extends SystemFlags, JudgeFlags, WorkFlags, Pick<BuildOptions, "count" | "rev" | "since"> {
  cases: string;
  repo?: string[];
  out?: string;
  comments?: string;
}

export function register(parent: Command): void {
  const command = parent
    .command("history")
    .description("review the changes that brought in a repository's own bugs, and count the bugs that are caught")
    .requiredOption("--cases <dir>", "where the cases are kept")
    .option("--repo <dir>", "add cases from this repository, which needs a judge; may be repeated", repeatable)
    .option("--count <n>", "cases from each repository", positiveInteger, 12)
    .option("--rev <commit>", "the end of the history", "HEAD")
    .option("--since <date>", `only fixes made since then (default: those among the last ${recentCommits} commits)`)
    .option("--out <dir>", "review the cases into this folder; the same command resumes it")
    .addOption(commentsOption());
  for (const add of [addSystemOptions, addJudgeOptions, addWorkOptions]) add(command);

  command.action(async (flags: Flags) => {
    const evals = await import("../../evals/index.js");
    const { log, reviewAndShow, withJudge } = await import("./shared/actions.js");
    if (flags.repo) {
      const built = await withJudge(flags, async ({ model, store }) => {
        if (!flags.trustJudge) await evals.requireSoundJudge(model, store);
        for (const repo of flags.repo ?? [])
          await evals.buildHistoryCases(repo, { ...flags, folder: flags.cases, judge: { model, store }, log });
      });
      if (!built)
        throw new InputError("--repo needs a judge, which checks each fix: give --judge-url or --judge-model");
    }
    const cases = await evals.loadHistoryCases(flags.cases);
    if (!cases.length)
      throw new InputError(`${flags.cases} holds no cases${flags.repo ? "" : "; make some with --repo"}`);
    if (flags.out) return reviewAndShow("history", cases, { ...flags, out: flags.out });
    print(
      `${flags.cases} holds ${cases.length} cases, ${cases.filter(({ large }) => large).length} of them large. Review them with --out.`,
    );
  });
}
