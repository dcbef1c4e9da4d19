import { type Command, Option } from "commander";
import { deviationsPath } from "../../policies/defaults.js";
import { addSavedReviewOptions } from "../options.js";

export function register(program: Command): void {
  const command = program
    .command("dismiss")
    .description("set findings of the last review aside, in this repository from now on")
    .argument("[findings...]", "numbers from the report, after a review's JSON file if it is not the last one")
    .option("--reason <text>", "why the finding does not hold, or does not matter")
    .addOption(new Option("--list", "list the dismissals, with their ids").conflicts(["reason", "undo", "deviation"]))
    .addOption(new Option("--undo", "bring findings back, by number or id").conflicts(["reason", "deviation"]))
    .option("--deviation", `also write it to ${deviationsPath}, to commit for the team`);
  addSavedReviewOptions(command).action(async (words, flags) => {
    const { runDismiss } = await import("../dismiss.js");
    await runDismiss(words, flags);
  });
}
