import type { Command } from "commander";
import { addModelOptions } from "../options.js";

export function register(program: Command): void {
  const command = program
    .command("fix")
    .description("list the checked fixes of a review, or apply them to the working tree")
    .argument("[review]", "the output of `review --format json`; - reads standard input", "-")
    .argument("[findings...]", "numbers in the report's order, or fingerprints")
    .option("--all", "apply every checked fix")
    .option("--repo <dir>", "the repository (default: the current folder)");
  addModelOptions(command).action(async (review, choices, flags) => {
    const { runFix } = await import("../fix.js");
    process.exitCode = await runFix(review, choices, flags);
  });
}
