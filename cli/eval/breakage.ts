import type { Command } from "commander";
import type { CaseOptions } from "../../evals/breakage/generate.js";
import { defaultCount, type Kind, kinds } from "../../evals/breakage/types.js";
import { InputError, unique } from "../../util/index.js";
import { among, positiveInteger, repeatable } from "../options.js";
import {
  addSystemOptions,
  addTokenOptions,
  addWorkOptions,
  list,
  type SystemFlags,
  type TokenFlags,
  type WorkFlags,
} from "./shared/options.js";

export interface Flags
  extends SystemFlags,
    TokenFlags,
    WorkFlags,
    Pick<CaseOptions, "rev" | "kinds" | "count" | "limit"> {
  repo?: string[];
  cases?: string;
  out?: string;
}

/** These are scored by what runs show, not by findings, so they make a run of their own. */
const runKinds = { regression: "bug", "regression-twin": "twin" } as const;
const allKinds = [...kinds, ...Object.keys(runKinds)];

const kindList = (text: string, earlier: string[] = []) => unique(list(text, earlier).map(among(allKinds)));

export function register(parent: Command): void {
  const command = parent
    .command("breakage")
    .description("turn repositories into changes with known answers, and review those")
    .option("--repo <dir>", "a repository to make cases from; repeatable (default: use the stored cases)", repeatable)
    .option("--rev <rev>", "the commit to start from (default: HEAD)")
    .option("--cases <dir>", "where generated cases are stored for later runs")
    .option("--kinds <list>", `only these of ${allKinds.join(", ")}`, kindList)
    .option(
      "--count <n>",
      `cases of each kind from each repository (default: all stored, or ${defaultCount} new)`,
      positiveInteger,
    )
    .option("--limit <n>", "cases of each kind in all", positiveInteger)
    .option("--out <dir>", "the run's folder; without it, cases are only generated");
  for (const add of [addSystemOptions, addTokenOptions, addWorkOptions]) add(command);

  command.action(async (flags: Flags) => {
    const toRun = Object.entries(runKinds).flatMap(([name, kind]) => (flags.kinds?.includes(name as Kind) ? kind : []));
    if (toRun.length && toRun.length !== flags.kinds?.length)
      throw new InputError("regressions cannot share a run with other kinds");
    if (toRun.length) return (await import("./regressions.js")).regressions(toRun, flags);

    const evals = await import("../../evals/index.js");
    const { fill, log, noteDone, show, tokenizerFor } = await import("./shared/actions.js");

    const tokenizer = await tokenizerFor(flags);
    const { cases, failures } = await evals.breakageCases({
      ...flags,
      repos: flags.repo ?? [],
      folder: flags.cases,
      log,
    });
    for (const failure of failures) log(failure);
    if (!cases.length) throw new InputError("there are no cases of these kinds; name a repository with --repo");
    noteDone(!failures.length);
    if (!flags.out)
      return show(
        flags,
        { cases: cases.map(({ files, baseFiles, ...rest }) => rest), failures },
        evals.casesSummary(cases),
      );

    await fill("breakage", cases, evals.openCase, { ...flags, out: flags.out });
    const scores = await evals.scoreBreakage(await evals.loadRun(flags.out), tokenizer);
    await show(flags, { ...scores, failures }, evals.breakageSummary(scores));
  });
}
