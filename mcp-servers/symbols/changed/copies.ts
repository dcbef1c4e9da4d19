import { posix } from "node:path";
import { type ChangedFile, type DiffLine, isMasked, spanOfLine } from "../../repo/index.js";
import { wordsOf } from "../source/words.js";
import type { Subject } from "./subject.js";

/** More rewritten lines than this in one hunk are a redesign, not a fix. */
const maxRewritten = 4;
const minWords = 6;
const logic = /\b(if|elif|while|for|return)\b|[=!<>]=|&&|\|\|/;

/** A fix to one line leaves its copies unfixed. Each subject is the old text of a line of logic that was slightly rewritten. */
export function rewrittenLines(file: ChangedFile, edited: DiffLine[]): Subject[] {
  const isEdited = new Set(edited);
  return file.hunks.flatMap((hunk) => {
    const [removed = [], added = []] = ["-", "+"].map((kind) =>
      hunk.lines.filter((line) => line.kind === kind && isEdited.has(line)),
    );
    if (removed.length > maxRewritten) return [];
    return removed.flatMap((old): Subject[] => {
      const text = old.text.trim();
      const words = new Set(wordsOf(text));
      if (words.size < minWords || text.length > 200 || !logic.test(text) || isMasked(text)) return [];
      const now = added.find(
        (line) => new Set(wordsOf(line.text).filter((one) => words.has(one))).size >= words.size * 0.75,
      );
      if (!now || added.some((line) => line.text.trim() === text)) return [];
      return [
        {
          name: `${posix.basename(file.path)}:${now.newLine}`,
          change: "rewritten, but the old line still stands elsewhere",
          at: spanOfLine(file, now),
          kind: "copy",
          weight: 6,
          spellings: [text],
        },
      ];
    });
  });
}
