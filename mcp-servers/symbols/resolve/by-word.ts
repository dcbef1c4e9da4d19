import { escapeRegex } from "../../../util/index.js";
import { anyOf, type Match } from "../../repo/index.js";
import { anyLetters } from "../source/letters.js";

const partsOf = (text: string): string[] => text.match(/\w+/g) ?? [];

/** Shares out the lines of one search among the names that it was for, reading each line once. */
export function byWord(matches: Match[], names: string[]): (name: string) => Match[] {
  const byPart = new Map(names.flatMap(partsOf).map((part): [string, Match[]] => [part, []]));
  for (const match of matches) for (const part of new Set(partsOf(match.text))) byPart.get(part)?.push(match);
  return (name) => {
    const pattern = anyLetters(anyOf([escapeRegex(name)], true));
    const [rarest = matches] = partsOf(name)
      .map((part) => byPart.get(part) ?? [])
      .sort((a, b) => a.length - b.length);
    return rarest.filter(({ text }) => text.includes(name) && pattern.test(text));
  };
}
