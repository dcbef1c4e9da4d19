import type { Span } from "../../../policies/index.js";
import type { ChangedFile, DiffLine } from "../../repo/index.js";
import type { Declaration } from "../source/declarations.js";

export const maxSiblings = 4;

/** Something that the change touched and other code may depend on. */
export interface Subject {
  name: string;
  change: string;
  at: Span;
  kind: "symbol" | "literal" | "key" | "copy";
  /** How likely a use elsewhere is to be broken by it. */
  weight: number;
  /** The ways in which it can be written. */
  spellings: string[];
  declaration?: Declaration;
  /** For a new member of a list: the places that handle these, and not it, are what counts. */
  siblings?: string[];
  /** Every old use may now be wrong, so even those in tests and examples are worth showing. */
  breaks?: boolean;
  /** For a function with the same signature: whether the edit touched what callers give or get, or only inner work. */
  body?: "facing" | "inner";
  /** For a literal: the function whose first argument it is. */
  givenTo?: string;
  /** The only uses that count: those that read its value, or those that compare with it or look it up. */
  wants?: "readers" | "tests of it";
}

/** What a line has to hold to be a use. */
export const wordsFor = ({ siblings, spellings }: Subject): string[] => siblings ?? spellings;

/** The added and removed lines. Those that were only indented anew count only if asked for. */
export function editedLines({ hunks }: ChangedFile, withIndented: boolean): DiffLine[] {
  return hunks.flatMap(({ lines }) => {
    const texts = (kind: string) => new Set(lines.filter((line) => line.kind === kind).map(({ text }) => text));
    const [added, removed] = [texts("+"), texts("-")];
    const trimmed = {
      "+": new Set([...removed].map((text) => text.trim())),
      "-": new Set([...added].map((text) => text.trim())),
    };
    // A line that only moved keeps its indentation, and a move can change behaviour.
    return lines.filter(
      ({ kind, text }) =>
        kind !== " " &&
        text.trim() &&
        (withIndented || !trimmed[kind].has(text.trim()) || (added.has(text) && removed.has(text))),
    );
  });
}
