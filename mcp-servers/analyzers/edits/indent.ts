import { tally } from "../../../util/index.js";

export const marginOf = (line = "") => /^[ \t]*/.exec(line)?.[0] ?? "";
const withIndent = (line: string, indent: string) => (line.trim() ? indent + line.trimStart() : line);

/** The patch's lines at the depth of the original ones, in the file's own tabs or spaces. */
export function indentLike(lines: string[], original: string[], file: string[]): string[] {
  // A line that is kept may be inside a string, where its indentation is content.
  const respaced = (some: string[], indentFor: (indent: string) => string) =>
    some.map((line) => (original.includes(line) ? line : withIndent(line, indentFor(marginOf(line)))));

  if (usesTabs(original) ?? usesTabs(file)) {
    const step = " ".repeat(stepOf(lines) ?? 4);
    const tabbed = respaced(lines, (indent) => indent.replaceAll(step, "\t"));
    return reindent(tabbed, original);
  }
  const wanted = stepOf(file);
  if (!wanted) return reindent(lines, original);
  const spaced = respaced(lines, (indent) => indent.replaceAll("\t", " ".repeat(wanted)));
  const placed = reindent(spaced, original);

  const given = stepOf(placed) ?? wanted;
  const margin = marginOf(placed[0]).length;
  const levelOf = (indent: string) => (indent.length - margin) / given;
  const isRegular = (line: string) => {
    const level = levelOf(marginOf(line));
    return !line.trim() || level === 0 || (level > 0 && Number.isInteger(level) && !original.includes(line));
  };
  return placed.every(isRegular) ? respaced(placed, (indent) => " ".repeat(margin + levelOf(indent) * wanted)) : placed;
}

/** Undefined when no line is indented. One space, as in a block comment, is no indentation. */
function usesTabs(lines: string[]): boolean | undefined {
  const indented = lines.filter((line) => /^(\t| {2})\s*\S/.test(line));
  return indented.length ? indented.filter((line) => line.startsWith("\t")).length * 2 > indented.length : undefined;
}

/** The usual number of spaces by which a block is deeper than the line that opens it. */
function stepOf(lines: string[]): number | undefined {
  const steps = lines
    .map((line, index) => ({ line, step: marginOf(lines[index + 1]).length - marginOf(line).length }))
    .filter(({ line, step }) => step > 1 && !/[,(\\]$/.test(line))
    .map(({ step }) => step);
  return [...tally(steps)].sort(([a, aCount], [b, bCount]) => bCount - aCount || a - b)[0]?.[0];
}

function reindent(lines: string[], original: string[]): string[] {
  const first = lines.findIndex((line) => line.trim());
  const wanted = marginOf(original.find((line) => line.trim()));
  const given = marginOf(lines[first]);
  if (given === wanted) return lines;

  // Either the whole block moved, or its first line alone lost its indentation, or it is meant as it stands.
  const moved = (line: string) => (line.trim() && line.startsWith(given) ? wanted + line.slice(given.length) : line);
  const [shifted, firstOnly] = [lines.map(moved), lines.map((line, index) => (index === first ? moved(line) : line))];
  const outline = (text: string) => `${marginOf(text)}${/\w+|\S/.exec(text)?.[0]}`;
  const known = new Set(original.map(outline));
  const likeness = (candidate: string[]) => candidate.filter((line) => line.trim() && known.has(outline(line))).length;
  return [shifted, firstOnly, lines].reduce((best, each) => (likeness(each) > likeness(best) ? each : best));
}
