import type { Command } from "commander";
import {
  addDatasetOptions,
  addJudgeOptions,
  addSystemOptions,
  addWorkOptions,
  commentsOption,
  type DatasetFlags,
  type JudgeFlags,
  outOption,
  type SystemFlags,
  type WorkFlags,
} from "./shared/options.js";

interface Flags extends DatasetFlags, SystemFlags, JudgeFlags, WorkFlags {
  out: string;
  comments?: string;
  export?: string;
}

export function register(parent: Command): void {
  const command = parent
    .command("aacr")
    .description("review the pull requests of AACR-Bench and score the comments")
    .addOption(outOption())
    .addOption(commentsOption())
    .option("--export <dir>", "write the comments in AACR-Bench's own format");
  for (const add of [addDatasetOptions, addSystemOptions, addJudgeOptions, addWorkOptions]) add(command);

  command.action(async (flags: Flags) => {
    const { chosenPulls, reviewAndShow } = await import("./shared/actions.js");
    await reviewAndShow("aacr", await chosenPulls(flags), flags);
  });
}
