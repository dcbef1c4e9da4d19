import { posix } from "node:path";
import { memoize } from "../../../util/index.js";
import { type Change, type Match, roleOf, type Snapshot } from "../../repo/index.js";
import { Modules } from "../resolve/modules.js";
import { moduleName } from "../resolve/occurrences.js";
import { Workspace } from "../resolve/workspace.js";
import { wordPattern } from "../source/expressions.js";
import { looksLikeComment } from "../source/words.js";
import type { Symbols } from "../types.js";
import { checksOf, code } from "./forms.js";

type Line = Pick<Match, "path" | "text">;

/** Tells whether the change takes away the last use of a file, so that what is left in it may never run. */
export function abandonedBy({ files, base, head }: Change, symbols: Symbols): (path: string) => Promise<boolean> {
  const modulesIn = (snapshot: Snapshot) => new Modules(new Workspace(snapshot, symbols));
  const [before, after] = [modulesIn(base), modulesIn(head)];
  return memoize(async (path) => {
    if (!code.test(path)) return false;
    const removed = files.flatMap(({ oldPath, hunks }) =>
      hunks.flatMap(({ lines }) => lines.flatMap(({ kind, text }) => (kind === "-" ? { path: oldPath, text } : []))),
    );
    if (!(await anyUses(removed, path, before))) return false;
    return !(await anyUses(await head.search({ patterns: [moduleName(path)], wholeWord: true }), path, after));
  });
}

/** A script is used through a path, which tells it from its namesakes. Other files are used by their name. */
async function anyUses(lines: Line[], target: string, modules: Modules): Promise<boolean> {
  const name = wordPattern(moduleName(target));
  for (const { path, text } of lines) {
    if (path === target || text.search(name) < 0 || roleOf(path) !== "source" || looksLikeComment(text)) continue;
    if (!checksOf(target)?.usedByPath) return true;
    // A page or a manifest names a script with its ending.
    if (!checksOf(path)?.usedByPath && text.includes(posix.basename(target))) return true;
    for (const specifier of text.match(/(?<=["'`])[^\s"'`]*\/[^\s"'`]*(?=["'`])/g) ?? []) {
      if (moduleName(specifier) !== moduleName(target)) continue;
      const found = await modules.locate(path, specifier);
      if (found.is !== "module" || found.path === target) return true;
    }
  }
  return false;
}
