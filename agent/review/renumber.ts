import type { Seen } from "./seen.js";

/** A line as the nth seen line of its file plus a distance, which stays true when the file's lines shift. */
type Relative = [index: number, distance: number];

/** A model's answer in a form that can be stored and used again after a rebase. */
export const toRelative = (answer: unknown, seen: Seen): unknown =>
  mapLines(answer, seen, (value, lines): Relative => {
    const line = value as number;
    const index = Math.max(
      0,
      lines.findLastIndex((known) => known <= line),
    );
    return [index, line - (lines[index] ?? 0)];
  });

export const fromRelative = (stored: unknown, seen: Seen): unknown =>
  mapLines(stored, seen, (value, lines) => {
    const [index, distance] = value as Relative;
    return (lines[index] ?? 0) + distance;
  });

/** In every reply, line numbers are the `from`, `to` and `line` of an object that has a `file`. */
function mapLines(value: unknown, seen: Seen, convert: (line: unknown, lines: number[]) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLines(item, seen, convert));
  if (typeof value !== "object" || value === null) return value;
  const lines = "file" in value ? seen.lines(seen.path(String(value.file))) : undefined;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      lines && ["from", "to", "line"].includes(key) ? convert(item, lines) : mapLines(item, seen, convert),
    ]),
  );
}
