import { diffArrays } from "diff";
import { type ChangedFile, type DiffLine, linesOf } from "../../mcp-servers/repo/index.js";
import { groupBy, memoize } from "../../util/index.js";
import type { Tools } from "../tools/index.js";
import { definitionsIn } from "./definitions.js";

/** Below this, equal edits are cheap to read and may be coincidence. */
const fewestFiles = 5;
const longestEdit = 40;

/** The file in which the change renames this declaration, if it does. One name in place of another is else another thing. */
export type RenameTest = (rename: string) => Promise<string | undefined>;

export function renameTest(files: ChangedFile[], tools: Tools): RenameTest {
  const declared = async (path: string, side?: "base") =>
    (await definitionsIn(tools, path, side)).map(({ name }) => name);
  const namesOf = memoize(async ({ path, oldPath }: ChangedFile) => ({
    before: await declared(oldPath, "base"),
    after: await declared(path),
  }));
  return memoize(async (rename) => {
    const [from = "", to = ""] = rename.split(" to ");
    for (const file of files) {
      const { path, hunks } = file;
      if (!linesOf({ hunks }, "-").some(({ text }) => text.includes(from))) continue;
      const { before, after } = await namesOf(file);
      if (before.includes(from) && !before.includes(to) && after.includes(to) && !after.includes(from)) return path;
    }
    return undefined;
  });
}

/** Files that only repeat another file's mechanical edit, each with the path of the one that is read for all. */
export async function repeatedEdits(files: ChangedFile[], isRename: RenameTest): Promise<Map<string, string>> {
  const edits = files.flatMap((file) => editOf(file) ?? []);
  const repeats = new Map<string, string>();
  for (const group of groupBy(edits, ({ key }) => key).values()) {
    if (group.length < fewestFiles) continue;
    const declaring = await Promise.all((group[0]?.renames ?? []).map(isRename));
    if (!declaring.every(Boolean)) continue;
    const [first, ...rest] = group.map(({ path }) => path).filter((path) => !declaring.includes(path));
    for (const path of rest) repeats.set(path, first as string);
  }
  return repeats;
}

/** Words for people. A directive, such as `//go:build`, is code, and the ends of a block comment can take code in. */
const comment = /^\s*($|(\/\/|#| \*)( [A-Z(](?!.*\*\/)|\s*$))/;

/** The renames that the file's change amounts to, or its changed comments. */
function editOf(file: ChangedFile): { path: string; key: string; renames: string[] } | undefined {
  const { path, role, status } = file;
  const lines = linesOf(file, "+", "-");
  if (status !== "modified" || lines.length > longestEdit) return;
  if (role !== "docs" && lines.every(({ text }) => comment.test(text))) {
    return { path, key: JSON.stringify([role, lines.map(({ kind, text }) => kind + text)]), renames: [] };
  }
  const renames = renamesOf(linesOf(file));
  return renames && { path, key: JSON.stringify([role, renames]), renames };
}

/** The swaps of one name for another, as `old to new`, if that is all that these lines do. */
export function renamesOf(lines: DiffLine[]): string[] | undefined {
  const [removed = [], added = []] = ["-", "+"].map((side) => lines.filter(({ kind }) => kind === side));
  // Each line must stay where it was, among the unchanged ones.
  const shapeWithout = (side: string) => lines.flatMap(({ kind }) => (kind === side ? [] : kind === " ")).join();
  if (shapeWithout("+") !== shapeWithout("-") || [...removed, ...added].some(({ text }) => text.length > 400))
    return undefined;
  const renames = new Set<string>();
  for (const [index, { text }] of removed.entries()) {
    const found = renamesIn(text, added[index]?.text ?? "");
    if (!found) return undefined;
    for (const rename of found) renames.add(rename);
  }
  return [...renames].sort();
}

/** An operator, number or keyword that changes is never mechanical: it can be right here and wrong there. */
function renamesIn(before: string, after: string): string[] | undefined {
  const tokens = (line: string) => line.match(/\w+|\W/g) ?? [];
  const parts = diffArrays(tokens(before), tokens(after)).filter((part) => part.added || part.removed);
  const names = parts.map(({ value }) => value.join(""));
  const isName = (name: string) =>
    /^[A-Za-z_]\w{3,}$/.test(name) && !/^(true|false|null|none|break|continue)$/i.test(name);
  const paired = parts.length % 2 === 0 && parts.every((part, i) => part.removed === (i % 2 === 0));
  if (!parts.length || !paired || !names.every(isName)) return undefined;
  return names.flatMap((name, i) => (i % 2 ? [] : `${name} to ${names[i + 1]}`));
}
