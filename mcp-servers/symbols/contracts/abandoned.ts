import { posix } from "node:path";
import { memoize } from "../../../util/index.js";
import { type Change, linesOf, type Match, roleOf } from "../../repo/index.js";
import { codeFactsOf, moduleName } from "../languages/index.js";
import { Workspace } from "../resolve/workspace.js";
import { hasWord } from "../source/expressions.js";
import { looksLikeComment } from "../source/words.js";
import type { Symbols } from "../types.js";
import { code } from "./forms.js";

type Line = Pick<Match, "path" | "text">;

/** Tells whether the change takes away the last use of a file, so that what is left in it may never run. */
export function abandonedBy({ files, base, head }: Change, symbols: Symbols): (path: string) => Promise<boolean> {
  const [before, after] = [new Workspace(base, symbols), new Workspace(head, symbols)];
  return memoize(async (path) => {
    if (!code.test(path)) return false;
    const removed = files.flatMap((file) => linesOf(file, "-").map(({ text }) => ({ path: file.oldPath, text })));
    if (!(await anyUses(removed, path, before))) return false;
    return !(await anyUses(await head.search({ patterns: [moduleName(path)], wholeWord: true }), path, after));
  });
}

/** A script is used through a path, which tells it from its namesakes. Other files are used by their name. */
async function anyUses(lines: Line[], target: string, workspace: Workspace): Promise<boolean> {
  const name = moduleName(target);
  for (const { path, text } of lines) {
    if (path === target || !hasWord(text, name) || roleOf(path) !== "source" || looksLikeComment(text)) continue;
    if (!codeFactsOf(target)?.importsPaths) return true;
    // A page or a manifest names a script with its ending.
    if (!codeFactsOf(path)?.importsPaths && text.includes(posix.basename(target))) return true;
    for (const specifier of text.match(/(?<=["'`])[^\s"'`]*\/[^\s"'`]*(?=["'`])/g) ?? []) {
      // It is named as the target is, whatever ending it has or lacks.
      if (moduleName(specifier.replace(/\/$|(\.\w+)?$/, posix.extname(target))) !== name) continue;
      const found = await workspace.locate(path, specifier);
      if (found.is !== "module" || found.path === target) return true;
    }
  }
  return false;
}
