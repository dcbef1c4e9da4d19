import { memoize } from "../../util/index.js";
import type { Change } from "../repo/index.js";
import { languageOf } from "./languages/index.js";
import { withRoom } from "./memory.js";
import { SourceFile } from "./source/source-file.js";
import type { Side, Symbols } from "./types.js";

/** Such a file is generated or minified, and is treated as plain text. */
const isBulk = (text: string) =>
  text.length > 2_000_000 || (text.length > 20_000 && text.length > 300 * text.split("\n").length);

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
