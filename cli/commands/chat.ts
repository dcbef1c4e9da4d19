import type { Command } from "commander";
import { addModelOptions, addRunOptions, repoOption } from "../options.js";

export function register(program: Command): void {
  const command = program
    .command("chat")
    .description("review a change and talk it over; reads piped input too")
    .addOption(repoOption())
    .option("--resume", "continue the latest conversation in this repository");
  addRunOptions(addModelOptions(command)).action(async (flags) => {
    const { runChat } = await import("../chat/index.js");
    process.exitCode = await runChat(flags);
  });
}
