import { readdirSync, readFileSync } from "node:fs";
import { sha256 } from "../util/index.js";

const folder = new URL("../prompts/", import.meta.url);
const read = (file: string) => readFileSync(new URL(file, folder), "utf8");

export const promptsHash = (): string => sha256(readdirSync(folder).sort().map(read));

/** Our own words in these prompts, with their blanks unfilled. */
export const templates = (...names: string[]): string => names.map((name) => read(`${name}.md`)).join("\n");

/** Fills `prompts/NAME.md`. Values go in once and are not searched for placeholders, so users' text stays text. */
export function prompt(name: string, values: Record<string, string | number> = {}): string {
  return read(`${name}.md`)
    .trim()
    .replace(/\{\{(\w+)\}\}/g, (_, key: string) => {
      if (!(key in values)) throw new Error(`The prompt "${name}" needs a value for "${key}"`);
      return String(values[key]);
    });
}
