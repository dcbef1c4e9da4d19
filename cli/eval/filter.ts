import type { Command } from "commander";
import { InputError } from "../../util/index.js";
import { addModelOptions, choice, type ModelFlags, positiveInteger } from "../options.js";
import { addDatasetOptions, addWorkOptions, type DatasetFlags, outOption, type WorkFlags } from "./shared/options.js";

interface Flags extends DatasetFlags, ModelFlags, WorkFlags {
  out: string;
  claims: "all" | "dataset" | "generated";
  cases?: string;
  limit?: number;
}

export function register(parent: Command): void {
  const command = parent
    .command("filter")
    .description("feed the precision filter right and wrong claims, and report what each setting keeps")
    .addOption(outOption())
    .addOption(choice("--claims <source>", "where claims come from", ["all", "dataset", "generated"]).default("all"))
    .option("--cases <dir>", "cases stored by `eval breakage` (default: only those that ship with Proofmark)")
    .option("--limit <n>", "generated cases of each kind", positiveInteger);
  for (const add of [addDatasetOptions, addModelOptions, addWorkOptions]) add(command);

  command.action(async (flags: Flags) => {
    const evals = await import("../../evals/index.js");
    const { sessionFor } = await import("../environment.js");
    const { chosenPulls, log, noteDone, pullsFor, show, workOf } = await import("./shared/actions.js");
    const { seed, limit } = flags;

    const sets = [];
    if (flags.claims !== "generated") {
      const accepted = await chosenPulls(flags);
      sets.push(...evals.datasetClaims(accepted, await pullsFor(flags, "negative"), seed));
    }
    if (flags.claims !== "dataset") {
      const { cases } = await evals.breakageCases({ repos: [], folder: flags.cases, limit, seed, log });
      sets.push(...evals.generatedClaims(cases));
    }
    await using session = await sessionFor(flags);
    const { model } = session;
    if (!model) throw new InputError("the filter needs a model");
    const { isFinished, ...scores } = await evals.runFilter(sets, { ...session, model, ...workOf(flags) });
    noteDone(isFinished && (!!flags.shard || !scores.gaps.length));
    await show(flags, scores, evals.filterSummary(scores));
  });
}
