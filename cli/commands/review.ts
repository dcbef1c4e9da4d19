import { type Command, Option } from "commander";
import { formats } from "../../agent/report/formats.js";
import { flagDefaults } from "../../policies/defaults.js";
import { filterSettings, severities } from "../../policies/finding.js";
import { addChangeOptions, addModelOptions, addRunOptions, choice, repeatable } from "../options.js";

export function register(program: Command): void {
  const command = program
    .command("review")
    .description("review this branch with its uncommitted work, or what is named")
    .argument("[what...]", "a range, a branch or a commit, and paths; or the URL of a pull request");
  addChangeOptions(command, "review").addOption(
    new Option("--diff <file>", "review a diff; - reads standard input").conflicts(["base", "head"]),
  );
  addRunOptions(addModelOptions(command))
    .option("--build", "build the change in a sandbox, and report new compiler errors")
    .option("--report <file>", "import an analyzer's report (repeatable)", repeatable)
    .addOption(
      choice("--fail-on <severity>", `the lowest severity that exits 1 (default: ${flagDefaults.failOn})`, severities),
    )
    .addOption(
      choice("--filter <setting>", `how sure the model must be (default: ${flagDefaults.filter})`, filterSettings),
    )
    .addOption(choice("--format <format>", "the form of the report", formats).default("text"))
    .option("--post", "post the review on the pull request")
    .option("--trace", "show each tool call and model reply on standard error")
    .action(async (targets, flags) => {
      const { runReview } = await import("../review.js");
      process.exitCode = await runReview(targets, flags);
    });
}
