import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { sha256 } from "../util/index.js";

const folder = new URL("../prompts/", import.meta.url);

/** `{{>NAME}}` stands for the text of another prompt. */
const read = (name: string): string =>
  readFileSync(new URL(`${name}.md`, folder), "utf8").replace(/\{\{>([\w-]+)\}\}/g, (_, part) => read(part).trim());

export const promptNames = (): string[] =>
  readdirSync(folder)
    .filter((file) => file.endsWith(".md"))
    .map((file) => basename(file, ".md"))
    .sort();

export const promptsHash = (): string => sha256(promptNames().map(read));

/** Our own words in these prompts, with their blanks unfilled. */
export const templates = (...names: string[]): string => names.map(read).join("\n");

/** Fills `prompts/NAME.md`. Values go in once and are not searched for placeholders, so users' text stays text. */
export function prompt(name: string, values: Record<string, string | number> = {}): string {
  return read(name)
    .trim()
    .replace(/\{\{(\w+)\}\}/g, (_, key: string) => {
      if (!(key in values)) throw new Error(`The prompt "${name}" needs a value for "${key}"`);
      return String(values[key]);
    });
}
