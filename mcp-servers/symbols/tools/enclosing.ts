import { z } from "zod";
import { InputError, range } from "../../../util/index.js";
import { type Change, splitLines } from "../../repo/index.js";
import { rowsOf, rowsResult, rowsSchema } from "../../rows.js";
import { defineTool } from "../../tool.js";
import { callsIn } from "../resolve/callees.js";
import { referencesTo } from "../resolve/references.js";
import type { Resolver } from "../resolve/resolver.js";
import { definitionSchema } from "../types.js";
import { declarationExcerpt, excerpt, listOf } from "./excerpt.js";
import { inTellingOrder, withinOf } from "./navigation.js";
import { readOrRefuse, sideSchema } from "./outline.js";

const maxLines = 50;
const window = 10;

export const enclosingTool = (change: Change, resolver: Resolver) =>
  defineTool({
    name: "enclosing_function",
    description: "The function around a line, with the names of its callers and of what it calls.",
    offer: { sample: { path: "b.ts", line: 9 } },
    input: z.object({ path: z.string(), line: z.int().min(1), side: sideSchema }),
    output: rowsSchema.extend({ definition: definitionSchema.optional() }),
    async run({ path, line, side }, signal) {
      const text = await readOrRefuse(change, path, side);
      const { length } = splitLines(text);
      if (line > length) throw new InputError(`${path} has only ${length} lines`);
      const holder = (await resolver.workspace.symbols.file(path, side))?.functionAt(line);
      if (!holder) return rowsResult(rowsOf(path, excerpt({ path, text, side }, range(line - window, line + window))));
      const { references } = await referencesTo(resolver, holder, true, signal);
      const callers = inTellingOrder(references, holder).map((found) => withinOf(found) ?? found.file.path);
      const callees = callsIn(holder).map(({ name }) => name);
      const rows = rowsOf(
        path,
        declarationExcerpt(holder, maxLines, line),
        callers.length ? `Called by: ${listOf(callers, 6)}` : "",
        callees.length ? `Calls: ${listOf(callees, 12)}` : "",
      );
      return rowsResult(rows, { definition: holder.definition });
    },
  });
