import { diffArrays } from "diff";
import type { ChangedFile } from "../../mcp-servers/repo/index.js";

/** Below this, equal edits are cheap to read and may be coincidence. */
const fewestFiles = 5;
const longestEdit = 40;

/** Files that only repeat another file's mechanical edit, each with the path of the one that is read for all. */
export function repeatedEdits(files: ChangedFile[]): Map<string, string> {
  const groups = new Map<string, string[]>();
  for (const file of files) {
    const edit = editOf(file);
    if (edit) groups.set(edit, [...(groups.get(edit) ?? []), file.path]);
  }
  const repeats = new Map<string, string>();
  for (const [first, ...rest] of groups.values()) {
    if (first && rest.length + 1 >= fewestFiles) for (const path of rest) repeats.set(path, first);
  }
  return repeats;
}

const comment = /^\s*($|\/\/|#\s|\/\*(?!.*\*\/\s*\S)|\*\/?\s*$| \* [A-Z@])/;
const importLine = /^\s*(#include\b|import\s|from\s\S+\simport\s|(use|using)\s[\w.:\\{}, ]+;\s*$)/;

/** The renames that the file's change amounts to, or its changed imports and comments. */
function editOf(file: ChangedFile): string | undefined {
  const lines = file.hunks.flatMap((hunk) => hunk.lines).filter(({ kind }) => kind !== " ");
  if (file.status !== "modified" || lines.length > longestEdit || lines.some(({ text }) => text.length > 400)) return;
  const [removed = [], added = []] = ["-", "+"].map((side) => lines.filter(({ kind }) => kind === side));
  const renames = removed.map(({ text }, i) => renamesIn(text, added[i]?.text ?? ""));
  if (removed.length === added.length && renames.every(Boolean))
    return JSON.stringify([file.role, [...new Set(renames.flat())].sort()]);
  // The same statement, added or removed, means something else in each place. An import or a comment does not.
  return lines.every(({ text }) => comment.test(text) || importLine.test(text))
    ? JSON.stringify([file.role, lines.map(({ kind, text }) => kind + text)])
    : undefined;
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
  return names.flatMap((name, i) => (i % 2 ? [] : `${name}>${names[i + 1]}`));
}
