import type { Command } from "commander";
import { addModelOptions, addSavedReviewOptions } from "../options.js";

export function register(program: Command): void {
  const command = program
    .command("fix")
    .description("list the checked fixes of the last review, or apply them to the working tree")
    .argument("[findings...]", "numbers or fingerprints, after a review's JSON file if it is not the last one")
    .option("--all", "apply the checked fix of every confirmed finding")
    .option("--dry-run", "show the diff, and write nothing")
    .option("-y, --yes", "apply a patch that the report did not print, without asking");
  addModelOptions(addSavedReviewOptions(command)).action(async (words, flags) => {
    const { runFix } = await import("../fix.js");
    process.exitCode = await runFix(words, flags);
  });
}
