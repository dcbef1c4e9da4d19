import { z } from "zod";
import { lineSpan } from "../../../policies/index.js";
import { once } from "../../../util/index.js";
import type { Change } from "../../repo/index.js";
import { clipLine, defineTool, shownSchema } from "../../tool.js";
import { changedUses } from "../changed/uses.js";
import { type ChangedUses, changedUsesSchema, type Symbols } from "../types.js";

const maxShown = 8;

export const usesSchema = z.object({ changed: z.array(changedUsesSchema), shown: shownSchema });

/** The text shows the first few names, each with its first lines. The data holds all. */
export function usesResult(changed: ChangedUses[], linesEach: number, ifNone: string) {
  const listed = changed.slice(0, maxShown).map((entry) => ({ ...entry, uses: entry.uses.slice(0, linesEach) }));
  const lines = listed.flatMap(({ name, change, uses, total }) => [
    `${name} (${change})${total > uses.length ? `, ${uses.length} of ${total} uses` : ""}:`,
    ...uses.map(
      ({ path, line, within, text }) => ` ${path}:${line}${within ? ` in ${within}` : ""}: ${clipLine(text)}`,
    ),
  ]);
  const others = changed.slice(maxShown).map(({ name }) => name);
  if (others.length) lines.push(`[cut] Also: ${others.join(", ")}`);
  const shown = listed.flatMap(({ uses }) => uses.map(({ path, line }) => lineSpan(path, line)));
  return { text: lines.join("\n") || ifNone, data: { changed, shown } };
}

export function changedUsesTool(change: Change, symbols: Symbols) {
  const found = once(() => changedUses(change, symbols));
  return defineTool({
    name: "find_changed_uses",
    description: "Where the symbols, constants, literals and config keys that the change touched are used outside it.",
    input: z.object({}),
    output: usesSchema,
    async run() {
      return usesResult(await found(), 3, "No use of what changed was found outside the change.");
    },
  });
}
