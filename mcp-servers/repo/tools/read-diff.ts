import { z } from "zod";
import { plural, someOf, unique } from "../../../util/index.js";
import { rowsSchema } from "../../rows.js";
import { clipLine, defineTool } from "../../tool.js";
import { spanOfLine } from "../lines.js";
import { hunkBreak } from "../numbered.js";
import { isMachineMade } from "../roles.js";
import { printable } from "../text.js";
import type { Change, ChangedFile } from "../types.js";
import { Page } from "./page.js";
import { findPath, pathsUnder, suggestPaths } from "./paths.js";

const budget = 6000;
const maxNamesAfterCut = 20;

export const readDiff = ({ files }: Change) =>
  defineTool({
    name: "read_diff",
    description: "The diff of one changed file, or of all. `12+` is added, `12 ` unchanged, `-` removed.",
    offer: { sample: { path: "a changed file that is not shown" } },
    input: z.object({ path: z.string().optional(), from: z.int().optional().describe("Start at this line.") }),
    output: rowsSchema,
    async run({ path, from = 0 }) {
      const chosen = path ? filesAt(path, files) : files;
      const page = new Page(budget);
      if (!chosen.length) page.add("Nothing changed.");
      for (const [index, file] of chosen.entries()) {
        if (page.full) {
          const rest = chosen.slice(index).map((other) => printable(other.path));
          const names = someOf(rest, maxNamesAfterCut);
          page.add(`[cut: ask by path or folder for ${plural(rest.length, "more file")}: ${names}]`);
          break;
        }
        const isLeftOut = chosen.length > 1 && isMachineMade(file.role);
        page.add(heading(file, isLeftOut));
        if (!isLeftOut) addHunks(page, file, from);
      }
      return page.result();
    },
  });

function filesAt(path: string, files: ChangedFile[]): ChangedFile[] {
  const paths = unique(files.flatMap((file) => [file.path, file.oldPath]));
  const exact = findPath(path, paths);
  const wanted = new Set(exact ? [exact] : pathsUnder(path, paths));
  if (!wanted.size) throw new Error(`${printable(path)} is not part of the change.${suggestPaths(path, paths)}`);
  return files.filter((file) => wanted.has(file.path) || wanted.has(file.oldPath));
}

function heading(file: ChangedFile, isLeftOut: boolean): string {
  const notes = [
    file.status === "renamed" ? `renamed from ${printable(file.oldPath)}` : file.status !== "modified" && file.status,
    file.kind !== "text" && file.kind,
    file.modeChanged && "mode changed",
    isLeftOut && `${file.role}, not shown`,
    file.unreadable && `not shown: ${file.unreadable}`,
  ].filter(Boolean);
  if (!notes.length && !file.hunks.length) notes.push("only line ends or encoding changed");
  return `# ${printable(file.path)}${notes.length ? ` (${notes.join("; ")})` : ""}`;
}

function addHunks(page: Page, file: ChangedFile, from: number): void {
  let started = false;
  for (const { lines } of file.hunks) {
    // All lines of a deleted file share one head line, so there the base line marks the place.
    const placeOf = ({ oldLine, newLine }: (typeof lines)[number]) => (file.status === "deleted" ? oldLine : newLine);
    const wanted = lines.filter((line) => placeOf(line) >= from);
    if (started) page.add(hunkBreak);
    for (const line of wanted) {
      if (page.full) {
        const next = placeOf(line);
        const rest = next > from ? `read_diff with this path and from=${next}` : `read_file with side=base`;
        page.add(`[cut: for the rest, ${rest}${next > from ? "" : ` and from=${line.oldLine}`}]`);
        return;
      }
      started = true;
      const { path, fromLine, side } = spanOfLine(file, line);
      page.add(
        clipLine(line.text),
        { path, line: fromLine, ...(side && { side }) },
        line.kind === " " ? undefined : line.kind,
      );
    }
  }
}
