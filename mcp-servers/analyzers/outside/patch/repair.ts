import { splitLines } from "../../../repo/index.js";

const indentOf = (line = "") => /^[ \t]*/.exec(line)?.[0] ?? "";
const isFence = (line = "") => /^\s*(```|~~~)/.test(line);

/** Undoes the slips of form that models make, where there is only one thing that they can have meant. */
export function repair(replacement: string, original: string[], fromLine: number): string[] {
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
  return [...reindent(lines, original), ...blankTail];
}

function reindent(lines: string[], original: string[]): string[] {
  const first = lines.findIndex((line) => line.trim());
  const wanted = indentOf(original.find((line) => line.trim()));
  const given = indentOf(lines[first]);
  if (given === wanted) return lines;

  // Either the whole block moved, or its first line alone lost its indentation, or it is meant as it stands.
  const moved = (line: string) => (line.trim() && line.startsWith(given) ? wanted + line.slice(given.length) : line);
  const [shifted, firstOnly] = [lines.map(moved), lines.map((line, index) => (index === first ? moved(line) : line))];
  const outline = (text: string) => `${indentOf(text)}${/\w+|\S/.exec(text)?.[0]}`;
  const known = new Set(original.map(outline));
  const likeness = (candidate: string[]) => candidate.filter((line) => line.trim() && known.has(outline(line))).length;
  return [shifted, firstOnly, lines].reduce((best, each) => (likeness(each) > likeness(best) ? each : best));
}
