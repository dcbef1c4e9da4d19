import { readFileSync } from "node:fs";
import { memoize } from "../../util/index.js";
import { yamlLibrary } from "./data-formats.js";

/** The build rewrites each file as JSON, which is YAML too, so that a review need not load the parser. */
const entriesOf = memoize((name): { id?: string; names?: string[]; terms?: Record<string, string> }[] => {
  const text = readFileSync(new URL(`../../policies/rules/${name}.yml`, import.meta.url), "utf8");
  return text.startsWith("[") ? JSON.parse(text) : yamlLibrary().parse(text);
});

/** The rules of one of our own packs, each with the keys and the terms that `shared.yml` has for it. */
export function bundledPack(pack: string): unknown[] {
  const [{ terms = {} } = {}, ...shared] = entriesOf("shared");
  const withTerms = (key: string, value: string) =>
    key === "regex" ? value.replace(/\{\{(\w+)\}\}/g, (whole, name) => terms[name] ?? whole) : value;
  return entriesOf(pack).map((rule) => {
    const ownNames = [rule.id, rule.id?.split("/")[1]];
    const common = shared.filter(({ names }) => names?.some((name) => ownNames.includes(name)));
    const { names: _, ...whole } = Object.assign({}, ...common, rule);
    return JSON.parse(JSON.stringify(whole, withTerms));
  });
}
