import type { Command } from "commander";
import { variants as shown, type Variant } from "../../evals/hunks/variants.js";
import { addModelOptions, choice, type ModelFlags, positiveInteger, repeatable } from "../options.js";
import { print } from "../output.js";
import { addConcurrencyAndSeed, type WorkFlags } from "./shared/options.js";

const variants = Object.keys(shown) as Variant[];

interface Flags extends ModelFlags, Pick<WorkFlags, "seed" | "concurrency"> {
  repo?: string[];
  out: string;
  hunks: number;
  variant: Variant | "all";
}

export function register(parent: Command): void {
  const command = parent
    .command("hunks")
    .description("patch MISRA violations in real C functions and analyze them again; --no-model only seeds them")
    .option("--repo <dir[@rev]>", "a C repository, pinned to a revision (repeatable)", repeatable)
    .requiredOption("--out <dir>", "where hunks and results are kept; a second run resumes")
    .option("--hunks <count>", "how many hunks", positiveInteger, 30)
    .addOption(choice("--variant <name>", "what the model is shown", [...variants, "all"]).default("all"));
  addModelOptions(addConcurrencyAndSeed(command)).action(async (flags: Flags) => {
    const { evaluateHunks, loadHunks, scoresTable } = await import("../../evals/hunks/index.js");
    const { sessionFor } = await import("../environment.js");
    const { log, workOf } = await import("./shared/actions.js");
    const { out: folder, repo: sources = [], hunks: count, seed, variant } = flags;
    const hunks = await loadHunks(folder, { sources, count, seed }, log);
    await using session = await sessionFor(flags);
    const { model, operator } = session;
    if (!model) return print(`${hunks.length} hunks are ready in ${folder}.`);
    const chosen = variant === "all" ? variants : [variant];
    const run = { ...workOf(flags), model, variants: chosen, ruleTexts: operator.analyzers.ruleTexts };
    print(scoresTable(await evaluateHunks(hunks, run)));
  });
}
