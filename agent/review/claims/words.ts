import { familyOf } from "../../../mcp-servers/symbols/index.js";
import { identifier, unique } from "../../../util/index.js";

/** Words that are in most code or most comments, and so tie nothing to anything. */
const commonWords = new Set(
  `about after also always async await because been before being break call called calls case catch change changed class
  code const could data default does each else error export false file final from func function have import instead into
  item line lines method might missing more must name never none null number only other private public raise result
  return returns same self should static still string such than that their them then there these this throw true type
  undefined used uses using value values variable void were when where which while will with without would`.split(
    /\s+/,
  ),
);

export const textOf = ({ title, why }: { title: string; why: string }): string => `${title}\n${why}`;

export const identifiersIn = (text: string): string[] => text.match(identifier) ?? [];

export const isFileName = (word: string) => Boolean(familyOf(word)) || /\.(json|ya?ml|toml|md)$/.test(word);

/** The names of code that a text quotes: in backticks, called, or spelt as no word of prose is. */
export function namesIn(text: string): string[] {
  const words = text.replace(/[\w./-]+\.[a-z]+\b/g, (word) => (isFileName(word) ? " " : word));
  const quoted = [...words.matchAll(/`([^`]+)`|(?<!\w)'([\w.]+)'|([\w$]+)\((?!s\))/g)].flatMap((match) =>
    identifiersIn(match[0]),
  );
  const spelt = identifiersIn(words).filter((word) => /[\p{L}\d]_\p{L}|\p{Ll}\p{Lu}/u.test(word));
  return unique([...quoted, ...spelt]).filter((name) => name.length > 2 && !commonWords.has(name.toLowerCase()));
}

/** The telling words of code or prose, with names taken apart and endings dropped. */
export function topicsOf(text: string): Set<string> {
  const words =
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/\p{L}{4,}/gu) ?? [];
  return new Set(
    words.filter((word) => !commonWords.has(word)).map((word) => word.replace(/(?<=...)(ing|ed|es|s|e)$/, "")),
  );
}

export const shared = <T>(a: Iterable<T>, b: Set<T>): number => unique(a).filter((item) => b.has(item)).length;

/** The share of the shorter text's words that the other has too. */
export function likeness(a: string, b: string): number {
  const [left, right] = [a, b].map((text) => new Set(text.toLowerCase().match(/[\p{L}\d_]{4,}/gu))) as [
    Set<string>,
    Set<string>,
  ];
  return shared(left, right) / Math.max(1, Math.min(left.size, right.size));
}

/** In small letters, with one space for all that is not a letter or a digit. */
export const plainWords = (text: string): string =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, " ")
    .trim()} `;

export const echoes = (text: string, instructions: string): boolean =>
  plainWords(instructions).includes(plainWords(text));

/** What a model writes where it has nothing to ask for. */
export const asksNothing = (text: string): boolean =>
  /^(none|n\/a|no (change|fix|action)s?( is| are)?( needed| required| necessary)?)\W*$/i.test(text);
