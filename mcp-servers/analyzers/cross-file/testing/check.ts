import { type Edits, edited } from "../../../symbols/testing/edited.js";
import { runChecks } from "../../ground.js";
import { contextOf } from "../../testing/hits.js";
import { crossFileChecks } from "../index.js";

export async function hitsOf(files: Record<string, string>, edits: Edits, build = false) {
  const { change, symbols } = await edited(files, edits);
  return (await crossFileChecks[0]!.run({ change, symbols, build } as any)).hits;
}

/** `path:line rule`, with `?` for a lead. */
export const found = async (...args: Parameters<typeof hitsOf>): Promise<string[]> =>
  (await hitsOf(...args))
    .map(
      ({ path, fromLine, rule, certainty }) =>
        `${path}:${fromLine} ${rule.id.split("/")[1]}${certainty === "lead" ? "?" : ""}`,
    )
    .sort();

/** After places with one cause have been joined. */
export async function findings(base: Record<string, string>, head: Record<string, string>, build = false) {
  return (await runChecks({ ...(await contextOf(base, head)), build }, crossFileChecks)).grounding.findings;
}
