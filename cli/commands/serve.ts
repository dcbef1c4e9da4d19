import type { Command } from "commander";
import { type Role, roles } from "../../bot/roles.js";
import { botConfigName } from "../../policies/defaults.js";
import { closing } from "../../util/index.js";
import { addModelOptions, choice, type ModelFlags, portNumber } from "../options.js";

interface Flags extends ModelFlags {
  config?: string;
  role: Role;
  port?: number;
}

export function register(program: Command): void {
  const command = program
    .command("serve")
    .description("review pull requests on GitHub, GitLab and Gitea")
    .option("--config <file>", `the bot's settings (default: ${botConfigName} in PROOFMARK_HOME)`)
    .addOption(choice("--role <role>", "web takes webhooks; worker reviews", roles).default("all"))
    .option("--port <number>", "listen here, whatever the settings say", portNumber);
  addModelOptions(command).action(serve);
}

async function serve(flags: Flags): Promise<void> {
  const { loadBotConfig } = await import("../bot-config.js");
  const { config, ...sources } = await loadBotConfig(flags.config);
  const { pino } = await import("pino");
  const { answerQuestion } = await import("../../agent/chat/index.js");
  const { applyFixes } = await import("../../app/fixes/apply.js");
  const { startService } = await import("../../bot/service.js");
  const { openWorkspace } = await import("../../bot/workspace.js");
  const { untilInterrupted, sessionFor } = await import("../environment.js");
  const log = pino({ timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } });
  const stopped = untilInterrupted();

  await using workspace = closing(await openWorkspace());
  await using session = await sessionFor(flags.role === "web" ? { model: false } : flags);
  // Every scratch folder of a review, build or analyzer then lies inside it.
  process.env.TMPDIR = workspace.folder;
  const service = await startService({
    ...sources,
    session,
    workspace,
    log,
    answerQuestion,
    applyFixes,
    role: flags.role,
    config: { ...config, port: flags.port ?? config.port },
  });
  await stopped;
  log.info("stopping");
  await service.close();
}
