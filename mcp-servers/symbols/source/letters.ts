import { memoize } from "../../../util/index.js";

/** Past ASCII, less the blocks of punctuation and signs. Ranges compile far faster than `\p{L}`, and need no flag. */
const letters = String.raw`\xaa\xb5\xba\xc0-\u1fff\u2113\u2c00-\u2fff\u3005-\uffff`;
const letter = `[\\w${letters}]`;
const edge = `(?:(?<=${letter})(?!${letter})|(?<!${letter})(?=${letter}))`;

function widened(pattern: string): string {
  const wide: Record<string, string> = { "\\w": letter, "\\W": `[^\\w${letters}]` };
  if (/[^ -~]/.test(pattern)) wide["\\b"] = edge;
  return pattern.replace(/\\.|\[(?:\\.|[^\\\]])*\]/g, (part) =>
    // `\w` comes last, so that a dash after it still opens no range.
    part.startsWith("[") ? part.replace(/\\./g, (one) => (one === "\\w" ? letters + one : one)) : (wide[part] ?? part),
  );
}

/** Literals are few, and many are asked for once per node. */
const widenedLiteral = memoize(widened);

/**
 * A pattern whose `\w` and `\W` know that `größe` is one word. So does `\b` if such a name stands in the pattern;
 * in any other it stays as it is, which is quicker.
 */
export const anyLetters = (pattern: RegExp | string, flags = ""): RegExp =>
  typeof pattern === "string"
    ? new RegExp(widened(pattern), flags)
    : new RegExp(widenedLiteral(pattern.source), pattern.flags);

/** A name that opens with a small letter, or with one of a script that has no capitals. */
export const smallInitial = /^[\p{Ll}\p{Lo}]/u;

/** Where types and constants open with a capital: whether a name is neither. */
export const isSmallName = (name: string): boolean => name.startsWith("_") || smallInitial.test(name);

/** What parts a qualified name, in any of the languages. */
export const pathSign = /\.|::|\\/g;

/** For a pattern: what stands between an object or a type and its member. */
export const memberSign = String.raw`(?:\.|->|::)`;
