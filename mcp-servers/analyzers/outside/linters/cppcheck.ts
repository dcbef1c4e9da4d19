import { existsSync, realpathSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { misra as misraId, textAt } from "../../../../policies/index.js";
import { countMatches, endsInPath } from "../../../../util/index.js";
import { type ChangedFile, pathOn, readLines, type Snapshot, splitLines } from "../../../repo/index.js";
import { namesLoadedBy } from "../../../symbols/index.js";
import { isTouched } from "../../changed-code.js";
import type { CheckContext } from "../../types.js";
import { pathResolver } from "../reports/paths.js";

/** Headers give cppcheck the types; past this size they cost more seconds than they earn findings. */
const maxHeaderLength = 100_000;

/** These judge a name by all the places that use or declare it, and cppcheck is shown one file. */
export const needsWholeProgram = new RegExp(String.raw`^${misraId}-(2\.[345]|5\.[89]|8\.[4-7]|17\.3|20\.9)$`);

/** By its full path: cppcheck looks for a bare name in the folder under analysis first. */
export function misraAddon(program: string): string | undefined {
  const bin = dirname(realpathSync(program));
  const folders = ["../share/Cppcheck", "../share/cppcheck", ".", `../lib/${machine()}-linux-gnu/cppcheck`];
  return folders.map((folder) => join(bin, folder, "addons/misra.py")).find((path) => existsSync(path));
}

const machine = () => (process.arch === "arm64" ? "aarch64" : "x86_64");

/** The repository's headers that a file includes, nearest first, and the folders to find them in. */
export async function headersOf(path: string, snapshot: Snapshot): Promise<{ paths: string[]; folders: string[] }> {
  const files = await snapshot.list();
  const known = new Set(files);
  const resolve = pathResolver(files, []);
  const paths = new Set([path]);
  const folders = new Set<string>();
  let length = 0;
  for (const file of paths) {
    for (const name of namesLoadedBy("c", (await snapshot.read(file)) ?? "")) {
      const beside = posix.join(posix.dirname(file), name);
      const found = known.has(beside) ? [beside] : resolve(name).filter((each) => endsInPath(each, name));
      const [header] = found;
      if (!header || found.length > 1 || paths.has(header)) continue;
      const size = (await snapshot.read(header))?.length ?? Infinity;
      if (length + size > maxHeaderLength) continue;
      length += size;
      paths.add(header);
      if (header !== beside) folders.add(`./${header.slice(0, -name.length)}`);
    }
  }
  return { paths: [...paths].slice(1), folders: [...folders] };
}

const longFileLines = 1000;

/**
 * A long C file with the functions that the change left alone blanked out. They would cost seconds, and one macro
 * that cppcheck does not know would end its analysis of the whole file.
 */
export async function changedFunctionsOnly(file: ChangedFile, snapshot: Snapshot, { change, symbols }: CheckContext) {
  const isLong = (await readLines(change.head, file.path)).length > longFileLines;
  if (!isLong || !/\.c$/i.test(file.path)) return undefined;

  const changed = (await symbols.outline(file.path)).filter((each) => isTouched(each, change)).map(({ name }) => name);
  const side = snapshot === change.head ? "head" : "base";
  const path = pathOn(file, side);
  const lines = await readLines(snapshot, path);
  for (const { kind, name, fromLine, toLine } of await symbols.outline(path, side)) {
    const body = textAt(lines, { fromLine, toLine });
    const pairs = (open: RegExp, close: RegExp) => countMatches(body, open) === countMatches(body, close);
    const standsAlone = pairs(/\{/g, /\}/g) && pairs(/^\s*#\s*if/gm, /^\s*#\s*endif/gm);
    if (kind === "function" && !changed.includes(name) && standsAlone && body.endsWith("\n}")) {
      lines.fill("", fromLine - 1, toLine);
    }
  }
  return `${lines.join("\n")}\n`;
}

/** cppcheck is run on one configuration. These macros make it the one in which the given lines are compiled. */
export function macrosEnabling(text: string, lines: number[]): string[] {
  const wanted = new Set(lines);
  const macros = new Set<string>();
  const open: { needs: string[]; otherwise: string[] }[] = [];
  splitLines(text).forEach((line, index) => {
    const [, directive, condition = ""] = /^\s*#\s*(ifdef|ifndef|if|elif|else|endif)\b(.*)/.exec(line) ?? [];
    const terms = [...condition.replace(/\/[/*].*/, "").matchAll(/(!?)\s*(?:defined\b[\s(]*)?\b([A-Za-z_]\w*)/g)];
    const names = (negated: boolean) =>
      terms.filter(([, not]) => (Boolean(not) || directive === "ifndef") === negated).map((term) => term[2] ?? "");
    const closed = directive?.startsWith("e") ? open.pop() : undefined;
    if (directive === "else") open.push({ needs: closed?.otherwise ?? [], otherwise: [] });
    else if (directive && directive !== "endif") open.push({ needs: names(false), otherwise: names(true) });
    else if (!directive && wanted.has(index + 1))
      for (const macro of open.flatMap((each) => each.needs)) macros.add(macro);
  });
  return [...macros].filter((macro) => !/^__(cplusplus|has_)/.test(macro));
}
