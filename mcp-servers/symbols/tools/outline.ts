import { z } from "zod";
import { lineNumbers } from "../../../policies/index.js";
import { InputError } from "../../../util/index.js";
import { type Change, sides } from "../../repo/index.js";
import { defineTool } from "../../tool.js";
import type { Side, Symbols } from "../types.js";
import { definitionSchema } from "../types.js";

const maxEntries = 80;

export const sideSchema = z.enum(sides).optional();

export async function readOrRefuse(change: Change, path: string, side: Side = "head"): Promise<string> {
  const text = await change[side].read(path);
  if (text === undefined) throw new InputError(`there is no text file ${path} in ${side}`);
  return text;
}

export const outlineTool = (change: Change, symbols: Symbols) =>
  defineTool({
    name: "outline",
    description: "The functions, types, fields and constants of a file, with their lines.",
    input: z.object({ path: z.string(), side: sideSchema }),
    output: z.object({ definitions: z.array(definitionSchema) }),
    async run({ path, side }) {
      await readOrRefuse(change, path, side);
      const definitions = await symbols.outline(path, side);
      const main = definitions.filter(({ kind }) => kind === "function" || kind === "type");
      const listed = (definitions.length > maxEntries && main.length ? main : definitions).slice(0, maxEntries);
      const lines = listed.map(({ fromLine, toLine, qualifiedName, kind }) => {
        const place = lineNumbers({ fromLine, toLine });
        return `${place} ${qualifiedName}${kind === "function" ? "()" : ""}`;
      });
      if (listed.length < definitions.length) lines.push(`[cut: ${definitions.length - listed.length} more]`);
      return { text: lines.join("\n") || `No definitions are known in ${path}: use read_file.`, data: { definitions } };
    },
  });
