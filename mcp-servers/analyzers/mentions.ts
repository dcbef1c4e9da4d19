import { memoize, spliced } from "../../util/index.js";
import type { SourceFile } from "../symbols/index.js";
import { blank } from "../symbols/index.js";

/** The text with plain comments blanked. Strings and doc comments stay, since both can use a name. */
export const usableText = memoize((source: SourceFile): string => {
  const comments = source.comments.map((range) => ({ ...range, text: source.text.slice(range.start, range.end) }));
  const plain = comments.filter(({ text }) => !/^(\/\*\*|\/\/[/!]|# type:)|@jsx/.test(text));
  return spliced(
    source.text,
    plain.map((comment) => ({ ...comment, text: blank(comment.text) })),
  );
}, new WeakMap());

/**
 * Where a name stands, other than as a member of something else. Unlike a search for words, it finds `name` in `$name`,
 * which is how PHP and Kotlin's texts use one.
 */
export function mentions(text: string, name: string, { facts }: SourceFile): number[] {
  const found: number[] = [];
  const joined = facts.separators.includes(".") ? /(\w|[\w)\]]\.)$/ : /\w$/;
  for (let at = text.indexOf(name); name && at >= 0; at = text.indexOf(name, at + 1)) {
    if (!joined.test(text.slice(Math.max(0, at - 2), at)) && !/\w/.test(text[at + name.length] ?? "")) found.push(at);
  }
  return found;
}
