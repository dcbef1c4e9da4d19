import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { z } from "zod";
import { InputError, range } from "../../../util/index.js";
import { type Change, memorySnapshot, roleOf } from "../../repo/index.js";
import { rowsOf, rowsResult, rowsSchema, rowText } from "../../rows.js";
import { defineTool, type Tool } from "../../tool.js";
import { createSymbols } from "../files.js";
import { languageOf } from "../languages/index.js";
import { docStart } from "../source/docs.js";
import { linesHolding, mayDeclare } from "../source/words.js";
import { excerpt } from "./excerpt.js";
import { libraryFinder } from "./installed.js";
import { readName } from "./lookup.js";

const limits = { files: 3000, fileBytes: 1_000_000, parsed: 12, definitions: 2, lines: 40, commentLines: 20 };

/** Served only where dependencies are installed. */
export function libraryTools(change: Change): Tool[] {
  const find = libraryFinder(change);
  if (!find) return [];
  const tool = defineTool({
    name: "find_in_library",
    description: "The code and documentation of a function or type of an installed library.",
    offer: { sample: { name: "symbol", library: "as imported" } },
    input: z.object({ name: z.string().trim().min(1).max(200), library: z.string().trim().min(1).max(200) }),
    output: rowsSchema,
    async run({ name: written, library }, signal) {
      const places = await find(library);
      if (!places.length) throw new InputError(`${library} is not installed`);
      const { name, qualifier } = readName(written);
      const texts = new Map<string, string>();
      for (const place of places) {
        for (const path of await sourcesIn(place)) {
          signal.throwIfAborted();
          if (texts.size >= limits.parsed) break;
          const text = (await stat(path)).size > limits.fileBytes ? "" : await readFile(path, "utf8");
          const declaring = linesHolding(path, text, [name], (line) => line.length < 500 && mayDeclare(line, name));
          if (declaring.length) texts.set(relative(dirname(place), path), text);
        }
      }
      const symbols = createSymbols({ ...change, head: memorySnapshot(library, texts) });
      const files = await Promise.all([...texts.keys()].map((path) => symbols.file(path)));
      const found = files
        .flatMap((file) => file?.declarations.filter((one) => one.name === name && !one.local) ?? [])
        .sort((a, b) => Number(b.owner === qualifier) - Number(a.owner === qualifier));
      const parts = found.slice(0, limits.definitions).flatMap((declaration) => {
        const { file } = declaration;
        const { fromLine, toLine } = file.spanOf(declaration);
        const first = Math.max(docStart(declaration), fromLine - limits.commentLines);
        const rows = excerpt(file, range(first, Math.min(toLine, fromLine + limits.lines)));
        // These lines are not the repository's, so no finding can cite them.
        return [`${file.path} (a library's)`, ...rows.map(rowText), toLine > fromLine + limits.lines ? "[cut]" : ""];
      });
      return rowsResult(rowsOf(...(parts.length ? parts : [`${library} has no definition of ${name}.`])));
    },
  });
  return [tool];
}

/** Nearest the top first. No link is followed. */
async function sourcesIn(place: string): Promise<string[]> {
  if ((await stat(place)).isFile()) return languageOf(place) ? [place] : [];
  const files: string[] = [];
  for (const folders = [place]; folders.length && files.length < limits.files; ) {
    const folder = folders.shift() as string;
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (roleOf(entry.isDirectory() ? `${basename(path)}/x` : entry.name) !== "source") continue;
      if (entry.isDirectory()) folders.push(path);
      else if (entry.isFile() && languageOf(path)) files.push(path);
    }
  }
  return files;
}
