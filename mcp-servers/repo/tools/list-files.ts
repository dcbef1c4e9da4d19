import { z } from "zod";
import { plural, tally } from "../../../util/index.js";
import { defineTool } from "../../tool.js";
import { printable } from "../text.js";
import type { Change } from "../types.js";
import { partialNote } from "./page.js";
import { pathsUnder, suggestPaths } from "./paths.js";

const maxRows = 40;

export const listFiles = ({ head, partial }: Change) =>
  defineTool({
    name: "list_files",
    description: "File names, in a folder or matching a glob.",
    input: z.object({ glob: z.string().optional() }),
    output: z.object({ paths: z.array(z.string()), total: z.int() }),
    async run({ glob }) {
      const all = await head.list();
      const paths = pathsUnder(glob, all);
      const { rows, named } = paths.length > maxRows ? byFolder(paths) : { rows: paths.map(printable), named: paths };
      if (!paths.length) rows.push(`No file matches.${suggestPaths(glob ?? "", all)}`);
      if (partial) rows.push(partialNote);
      return { text: rows.join("\n"), data: { paths: named, total: paths.length } };
    },
  });

/** One level below the folder that all the paths share, which says more than the first few names would. */
function byFolder(paths: string[]) {
  const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);
  let shared = folderOf(paths[0] ?? "");
  while (!paths.at(-1)?.startsWith(shared)) shared = folderOf(shared.slice(0, -1));
  const below = (path: string) => path.slice(shared.length, path.indexOf("/", shared.length) + 1);
  const folders = tally(paths.map(below).filter(Boolean));
  const files = paths.filter((path) => !below(path));
  const folderRows = [...folders].slice(0, maxRows).map(([name, size]) => `${printable(name)} (${size})`);
  const named = files.slice(0, maxRows - folderRows.length);
  const rows = [
    ...(shared ? [`In ${printable(shared)}`] : []),
    ...folderRows,
    ...named.map((path) => printable(path.slice(shared.length))),
    `[cut: ${plural(paths.length, "file")} in all; ask for a folder or a narrower glob]`,
  ];
  return { rows, named };
}
