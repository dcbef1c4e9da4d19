import { z } from "zod";
import type { Change } from "../../repo/index.js";
import { defineTool, shownSchema, spanSchema } from "../../tool.js";
import { changedUses } from "../changed/uses.js";
import type { ChangedUses, Symbols } from "../types.js";

const maxShown = 8;
const maxUsesShown = 3;

const useSchema = z.object({ path: z.string(), line: z.int(), text: z.string(), within: z.string().optional() });
const changedSchema = z.object({
  name: z.string(),
  change: z.string(),
  at: spanSchema,
  uses: z.array(useSchema),
  total: z.int(),
});

export function changedUsesTool(change: Change, symbols: Symbols) {
  let found: Promise<ChangedUses[]> | undefined;
  return defineTool({
    name: "find_changed_uses",
    description: "Where the symbols, constants, literals and config keys that the change touched are used outside it.",
    input: z.object({}),
    output: z.object({ changed: z.array(changedSchema), shown: shownSchema }),
    async run() {
      found ??= changedUses(change, symbols);
      const changed = await found;
      const listed = changed.slice(0, maxShown).map((entry) => ({ ...entry, uses: entry.uses.slice(0, maxUsesShown) }));
      const lines = listed.flatMap(({ name, change: what, uses, total }) => [
        `${name} (${what})${total > uses.length ? `, ${uses.length} of ${total} uses` : ""}:`,
        ...uses.map(({ path, line, within, text }) => ` ${path}:${line}${within ? ` in ${within}` : ""}: ${text}`),
      ]);
      if (changed.length > listed.length)
        lines.push(
          `[cut] Also used elsewhere: ${changed
            .slice(maxShown)
            .map(({ name }) => name)
            .join(", ")}`,
        );
      const shown = listed.flatMap(({ uses }) =>
        uses.map(({ path, line }) => ({ path, fromLine: line, toLine: line })),
      );
      return {
        text: lines.join("\n") || "No use of what changed was found outside the change.",
        data: { changed, shown },
      };
    },
  });
}
