#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { version } from "../agent/version.js";
import { messageOf } from "../util/index.js";
import { register as audit } from "./commands/audit.js";
import { register as cache } from "./commands/cache.js";
import { register as chat } from "./commands/chat.js";
import { register as dismiss } from "./commands/dismiss.js";
import { register as doctor } from "./commands/doctor.js";
import { register as evaluate } from "./commands/eval.js";
import { register as fix } from "./commands/fix.js";
import { register as gateway } from "./commands/gateway.js";
import { register as init } from "./commands/init.js";
import { register as lsp } from "./commands/lsp.js";
import { register as mcp } from "./commands/mcp.js";
import { register as review } from "./commands/review.js";
import { register as rules } from "./commands/rules.js";
import { register as serve } from "./commands/serve.js";
import { allowClosedPipe, complain, exitCodeOf, exitCodes } from "./output.js";

process.stdout.on("error", allowClosedPipe);

const program = new Command("proofmark")
  .description("Reviews a code change with a local model and shows evidence for every comment.")
  .version(version)
  .exitOverride();
// Each imports the product only inside its action, which keeps `--help` quick.
const commands = [review, chat, fix, dismiss, init, rules, doctor, lsp, mcp, serve, audit, gateway, cache, evaluate];
for (const register of commands) register(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : exitCodes.badInput;
  } else {
    const detail = process.env.PROOFMARK_DEBUG && error instanceof Error ? (error.stack ?? "") : messageOf(error);
    complain(detail);
    process.exitCode = exitCodeOf(error);
  }
}
