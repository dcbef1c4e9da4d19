import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { botConfigSchema, type Secret } from "../bot/config.js";
import { botConfigName } from "../policies/defaults.js";
import { parseSettings } from "../policies/index.js";
import { decodeText, InputError, messageOf } from "../util/index.js";
import { home, readInput } from "./environment.js";

export const defaultBotConfig = (): string => join(home(), botConfigName);

/** The bot's config, with the way to the secrets and files that it names. */
export async function loadBotConfig(path = defaultBotConfig()) {
  if (!existsSync(path)) throw new InputError(`there is no ${path}; docs/bot.md shows what to write in it`);
  const config = parseSettings(botConfigSchema, await readInput(path), path);

  function readFile(name: string): string {
    try {
      return decodeText(name, readFileSync(resolve(dirname(path), name)));
    } catch (error) {
      throw new InputError(`${path} names a file that cannot be read: ${messageOf(error)}`);
    }
  }

  function reveal(secret: Secret): string {
    const value = ("env" in secret ? process.env[secret.env] : readFile(secret.file))?.trim();
    if (value) return value;
    const source = "env" in secret ? `the variable ${secret.env}, which is not set` : `the empty file ${secret.file}`;
    throw new InputError(`${path} takes a secret from ${source}`);
  }
  return { config, reveal, readFile };
}
