import { z } from "zod";
import type { Span } from "../../policies/index.js";
import { endsInPath, range } from "../../util/index.js";

/** What is left of a path as each of its folders is taken off. */
export const tailsOf = (path: string): string[] =>
  path
    .split("/")
    .map((_, index, steps) => steps.slice(index).join("/"))
    .slice(1);

/** Lines as a model names them. */
export interface Place {
  file: string;
  from: number;
  to: number;
}

/** A range that misses the shown lines by no more than this means the nearest of them. */
const slack = 3;

/** A file that the model may ask for, though it has seen none of it. */
export const named = (path: string): Span => ({ path, fromLine: 1, toLine: 0 });

/** The head lines that one conversation has shown. They are all that its model can cite. */
export class Seen {
  private readonly files = new Map<string, Set<number>>();
  /** All that was added, in order. */
  readonly spans: Span[] = [];

  add(spans: Span[]): void {
    for (const span of spans) {
      const lines = this.files.get(span.path) ?? new Set();
      this.files.set(span.path, lines);
      if (!span.side) for (const line of range(span.fromLine, span.toLine)) lines.add(line);
      this.spans.push(span);
    }
  }

  paths(): string[] {
    return [...this.files.keys()];
  }

  lines(path: string): number[] {
    return [...(this.files.get(path) ?? [])].sort((a, b) => a - b);
  }

  has({ path, line, side }: { path: string; line: number; side?: "base" }): boolean {
    return !side && this.files.get(path)?.has(line) === true;
  }

  /** The full path, then each tail of it that means no other file. Paths are dear to write. */
  labels(path: string): string[] {
    const others = this.paths().filter((other) => other !== path);
    const unique = tailsOf(path).filter((tail) => !others.some((other) => endsInPath(other, tail)));
    return [path, ...unique];
  }

  label(path: string): string {
    return this.labels(path).at(-1) ?? path;
  }

  /** A label that a later file has made ambiguous still means the first. */
  path(label: string): string {
    return this.files.has(label) ? label : (this.paths().find((path) => path.endsWith(`/${label}`)) ?? label);
  }

  /** Without a grammar a range can be reversed, or slightly off. It is trimmed to the lines that were shown. */
  span({ file, from, to }: Place): Span | undefined {
    const path = this.path(file);
    const [low, high] = [Math.min(from, to), Math.max(from, to)];
    const distance = (line: number) => Math.max(0, low - line, line - high);
    const near = this.lines(path).filter((line) => distance(line) <= slack);
    const least = Math.min(...near.map(distance));
    const [fromLine, ...rest] = near.filter((line) => distance(line) === least);
    if (fromLine === undefined) return undefined;
    return { path, fromLine, toLine: least ? fromLine : (rest.at(-1) ?? fromLine) };
  }

  place({ path, fromLine, toLine }: Span): Place {
    return { file: this.label(path), from: fromLine, to: toLine };
  }

  /** A grammar allows only shown lines. The check allows any, and leaves them to `span`. */
  placeSchema(): z.ZodType<Place> {
    const anyOf = this.paths().flatMap((path) => {
      const line = { enum: this.lines(path) };
      return line.enum.length
        ? { type: "object", properties: { file: { enum: this.labels(path) }, from: line, to: line } }
        : [];
    });
    return z.object({ file: z.string(), from: z.int(), to: z.int() }).meta({ anyOf });
  }
}
