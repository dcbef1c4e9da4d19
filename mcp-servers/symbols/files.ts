import { memoize } from "../../util/index.js";
import type { Change } from "../repo/index.js";
import { languageOf } from "./languages/index.js";
import { withRoom } from "./memory.js";
import { SourceFile } from "./source/source-file.js";
import type { Side, Symbols } from "./types.js";

/** Such a file is generated or minified, and is treated as plain text. Encoded data in a constant does not make it so. */
export function isBulk(text: string): boolean {
  if (text.length > 2_000_000) return true;
  const isDense = (code: string) => code.length > 20_000 && code.length > 300 * code.split("\n").length;
  return isDense(text) && isDense(text.replace(/[\w+/=]{200,}/g, ""));
}

export function createSymbols(change: Change): Symbols {
  const reader = (side: Side) =>
    memoize(async (path) => {
      const text = languageOf(path) && (await change[side].read(path));
      const language = languageOf(path, text);
      if (!language || text === undefined || isBulk(text)) return undefined;
      return withRoom(() => SourceFile.open(path, side, language, text));
    });
  const readers = { base: reader("base"), head: reader("head") };
  const file = async (path: string, side: Side = "head") => {
    const found = await readers[side](path);
    // The caller may ask for the tree. Waiting for room would lose one that is kept, and another is parsed again.
    return !found || found.hasTree ? found : withRoom(() => found);
  };
  return {
    file,

    outline: async (path, side) => (await file(path, side))?.declarations.map(({ definition }) => definition) ?? [],
    enclosingFunction: async (path, line, side) => (await file(path, side))?.functionAt(line)?.definition,
  };
}
