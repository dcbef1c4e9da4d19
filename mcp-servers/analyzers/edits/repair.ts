import { splitLines } from "../../repo/index.js";
import { indentLike } from "./indent.js";

export const isFence = (line = "") => /^\s*(```|~~~)/.test(line);

/** Undoes the slips of form that models make, where there is only one thing that they can have meant. */
export function repair(replacement: string, original: string[], fromLine: number, file: string[]): string[] {
  let lines = splitLines(replacement.trimEnd());
  while (lines.length && !lines[0]?.trim() && original[0]?.trim()) lines.shift();
  if (lines.length > 1 && isFence(lines[0]) && isFence(lines.at(-1)) && !isFence(original[0]))
    lines = lines.slice(1, -1);

  const isNumbered = (line: string, index: number) => new RegExp(`^${fromLine + index}([ +]|$)`).test(line);
  if (lines.every(isNumbered) && !original.every(isNumbered))
    lines = lines.map((line) => line.replace(/^\d+[ +]?/, ""));
  if (!lines.length) return lines;

  // Blank lines at the end of the range part it from what follows.
  const blankTail = original.slice(original.findLastIndex((line) => line.trim()) + 1);
  return [...indentLike(lines, original, file), ...blankTail];
}
