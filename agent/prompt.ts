import { readFileSync } from "node:fs";

/** Fills `prompts/NAME.md`. Values go in once and are not searched for placeholders, so users' text stays text. */
export function prompt(name: string, values: Record<string, string | number> = {}): string {
  const template = readFileSync(new URL(`../prompts/${name}.md`, import.meta.url), "utf8");
  return template.trim().replace(/\{\{(\w+)\}\}/g, (_, key: string) => {
    if (!(key in values)) throw new Error(`The prompt "${name}" needs a value for "${key}"`);
    return String(values[key]);
  });
}
