#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { version } from "../agent/version.js";
import { InputError, messageOf } from "../policies/errors.js";
import { addCommands } from "./add-commands.js";

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const program = new Command("proofmark")
  .description("Reviews a code change with a local model and shows evidence for every comment.")
  .version(version)
  .exitOverride();
await addCommands(program, new URL("./commands/", import.meta.url));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const { inert } = await import("../agent/report/inert.js");
    const detail = process.env.PROOFMARK_DEBUG && error instanceof Error ? (error.stack ?? "") : messageOf(error);
    process.stderr.write(`proofmark: ${inert(detail)}\n`);
    // Never 1, which means a finished review with findings.
    process.exitCode = error instanceof InputError ? 2 : 3;
  }
}
