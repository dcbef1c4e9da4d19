import { z } from "zod";
import { plural, sizeText } from "../../../util/index.js";
import { rowsSchema } from "../../rows.js";
import { clipLine, defineTool } from "../../tool.js";
import { limits } from "../limits.js";
import { addedLines, changedFile, pathOn, sides, spanSide } from "../lines.js";
import { printable, splitLines } from "../text.js";
import type { Change, Side } from "../types.js";
import { Page, partialNote } from "./page.js";
import { findPath, suggestPaths } from "./paths.js";

/** A caller who names the last line has said how much it needs. */
const budgets = { openEnded: 3000, range: 6000 };

export const readFile = (change: Change) =>
  defineTool({
    name: "read_file",
    description: "Lines of a file. Ask for a short range. side=base reads it as it was before the change.",
    offer: { sample: { path: "b.ts", from: 1, to: 30 } },
    input: z.object({
      path: z.string(),
      from: z.int().optional(),
      to: z.int().optional(),
      side: z.enum(sides.toReversed()).optional(),
    }),
    output: rowsSchema,
    async run({ path: asked, from = 1, to, side = "head" }) {
      const { path, text } = await open(change, asked, side);
      const lines = splitLines(text);
      const first = Math.max(1, Math.min(from, to ?? from));
      const last = Math.min(lines.length, Math.max(first, from, to ?? lines.length));
      if (first > Math.max(lines.length, 1)) {
        throw new Error(`${printable(path)} has ${plural(lines.length, "line")}.${change.partial ? partialNote : ""}`);
      }
      const file = side === "head" && changedFile(change, path);
      const added = file ? addedLines(file) : undefined;

      const page = new Page(to === undefined ? budgets.openEnded : budgets.range);
      page.add(`# ${printable(path)} (${side === "base" ? "base, " : ""}${plural(lines.length, "line")})`);
      for (let line = first; line <= last; line++) {
        const code = lines[line - 1] ?? "";
        if (change.partial && !code) continue;
        if (page.full) {
          page.add(`[cut: for the rest, read_file with from=${line}]`);
          break;
        }
        page.add(clipLine(code), { path, line, side: spanSide(side) }, added?.has(line) ? "+" : undefined);
      }
      if (change.partial) page.add(partialNote);
      return page.result();
    },
  });

async function open(change: Change, asked: string, side: Side) {
  const paths = await change[side].list();
  const file = change.files.find(({ path, oldPath }) => findPath(asked, [path, oldPath]));
  // Either name of a renamed file leads to it.
  const path = findPath(asked, paths) ?? (file && findPath(pathOn(file, side), paths));
  if (!path) {
    const name = printable(asked);
    if (file?.status === "deleted") throw new Error(`The change deletes ${name}. Read it with side=base.`);
    if (file?.status === "added") throw new Error(`The change adds ${name}, so it has no base version.`);
    throw new Error(`There is no file ${name}.${suggestPaths(asked, paths)}${change.partial ? ` ${partialNote}` : ""}`);
  }
  const text = await change[side].read(path);
  if (text !== undefined) return { path, text };
  const kinds = `it is binary, a link, a submodule, over ${sizeText(limits.fileBytes)} or not in this clone`;
  throw new Error(`${printable(path)} cannot be read: ${file?.unreadable ?? kinds}.`);
}
