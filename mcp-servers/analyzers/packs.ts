import { readFileSync } from "node:fs";
import { memoize } from "../../util/index.js";
import { yamlLibrary } from "./data-formats.js";

/** The build rewrites each file as JSON, which is YAML too, so that a review need not load the parser. */
const entriesOf = memoize((name): { id?: string; names?: string[] }[] => {
  const text = readFileSync(new URL(`../../policies/rules/${name}.yml`, import.meta.url), "utf8");
  return text.startsWith("[") ? JSON.parse(text) : yamlLibrary().parse(text);
});

/** The rules of one of our own packs, each with what `shared.yml` says for its name. */
export const bundledPack = (pack: string): unknown[] =>
  entriesOf(pack).map((rule) => {
    const name = rule.id?.split("/")[1] ?? "";
    const { names: _, ...shared } = entriesOf("shared").find(({ names }) => names?.includes(name)) ?? {};
    return { ...shared, ...rule };
  });
