import type { Command } from "commander";
import { addCommands } from "../add-commands.js";

export async function register(program: Command): Promise<void> {
  const command = program.command("eval").description("measure review quality on outside data and generated cases");
  await addCommands(command, new URL("../eval/", import.meta.url));
}
