import type { Command } from "commander";
import { timeoutOption } from "../options.js";
import { addJudgeOptions, addWorkOptions, type JudgeFlags, type WorkFlags } from "./shared/options.js";

export function register(parent: Command): void {
  const add = (usage: string, description: string, compare: boolean) =>
    addWorkOptions(addJudgeOptions(parent.command(usage).description(description)))
      .addOption(timeoutOption("the longest one request to the judge may take"))
      .action(async function (this: Command) {
        const { judgeAndShow } = await import("./shared/actions.js");
        await judgeAndShow(this.args, this.opts<JudgeFlags & WorkFlags>(), { compare });
      });
  add(
    "score <runs...>",
    "judge what is not judged yet in runs of `eval aacr` or `eval history`, and score them",
    false,
  );
  add("compare <first> <second>", "show two runs under one judge, with paired intervals", true);
}
