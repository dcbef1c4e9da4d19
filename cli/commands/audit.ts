import { existsSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { type Command, InvalidArgumentError } from "commander";
import { type EventKind, eventKinds } from "../../bot/audit/kinds.js";
import { botConfigName } from "../../policies/defaults.js";
import { attempt, dayOf, endOfDay, InputError } from "../../util/index.js";
import { among, choice, positiveInteger, several } from "../options.js";
import { allowClosedPipe, print } from "../output.js";

interface Flags {
  config?: string;
  repo?: string;
  pr?: number;
  kind?: EventKind[];
  review?: string;
  since?: string;
  until?: string;
  backup?: string;
  format: "text" | "jsonl";
}

export function register(program: Command): void {
  program
    .command("audit")
    .description("query and export the bot's audit record, or explain one comment")
    .argument("[finding]", "a finding's id or a comment's URL, to explain")
    .option(
      "--config <file>",
      `the bot's settings, if they name a database (default: ${botConfigName} in PROOFMARK_HOME)`,
    )
    .option("--repo <name>", "as OWNER/NAME, or FORGE/OWNER/NAME with the forge's name in the settings")
    .option("--pr <number>", "one pull request", positiveInteger)
    .option("--kind <kind>", "one kind of event; can be repeated", several(among(eventKinds)))
    .option("--review <id>", "one review")
    .option("--since <date>", "from this day on (UTC)", day)
    .option("--until <date>", "up to and including this day (UTC)", day)
    .option("--backup <file>", "copy the bot's whole SQLite database to a new file, even while it runs")
    .addOption(choice("--format <format>", "jsonl holds every field", ["text", "jsonl"]).default("text"))
    .action(audit);
}

function day(text: string): string {
  if (attempt(() => dayOf(new Date(text))) !== text) throw new InvalidArgumentError("Give a day such as 2030-12-31.");
  return text;
}

/** The forge's name may be left out where only one forge has such a repository. */
function repoMeant(name: string, served: string[]): string | undefined {
  if (served.includes(name)) return name;
  const fitting = served.filter((repo) => repo.replace(/^[^/]+\//, "") === name);
  return fitting.length === 1 ? fitting[0] : undefined;
}

async function audit(subject: string | undefined, flags: Flags): Promise<void> {
  const { eventLine, eventsOf, explain } = await import("../../bot/audit/index.js");
  const { openRecords, recordsLocation } = await import("../../bot/database.js");

  const { defaultBotConfig, loadBotConfig } = await import("../bot-config.js");
  const { home } = await import("../environment.js");

  const settings = flags.config || existsSync(defaultBotConfig()) ? await loadBotConfig(flags.config) : undefined;
  const databaseUrl = settings?.config.databaseUrl && settings.reveal(settings.config.databaseUrl);
  const location = recordsLocation(home(), databaseUrl);
  if (!databaseUrl && !existsSync(location)) throw new InputError(`there is no audit record at ${location}`);

  if (flags.backup && databaseUrl) throw new InputError("--backup copies a SQLite file; for PostgreSQL, use pg_dump");

  const db = await openRecords(location);
  try {
    if (flags.backup) return await (await import("../../bot/backup.js")).backUp(db, flags.backup);
    const { isPattern } = await import("../../bot/config.js");
    const listed = await db.selectFrom("repositories").select("repo").execute();
    const served = listed.map((row) => row.repo).filter((key) => !isPattern(key));
    const repo = flags.repo && repoMeant(flags.repo.toLowerCase(), served);
    if (flags.repo && !repo) throw new InputError(`--repo must name one of ${served.join(", ")}`);
    const scope = { repo, number: flags.pr };
    if (subject) return print(await explain(db, subject, scope));

    const since = flags.since ? Date.parse(flags.since) : undefined;
    const until = flags.until ? endOfDay(flags.until) : undefined;
    const lines = async function* () {
      for await (const event of eventsOf(db, { ...scope, kinds: flags.kind, review: flags.review, since, until })) {
        yield `${flags.format === "jsonl" ? JSON.stringify(event) : eventLine(event)}\n`;
      }
    };
    await pipeline(lines, process.stdout, { end: false }).catch(allowClosedPipe);
  } finally {
    await db.destroy();
  }
}
