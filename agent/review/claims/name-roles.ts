import { escapeRegex } from "../../../util/index.js";

const absence = /\b(missing|lacks?|lacking|without|never|not|no|omits?|forgets?|should|unlike|needs?)\b|n't\b/i;
/** Without one of these, the words after a name say what it fails to do, so it is there. */
const passive =
  /\b(is|are|was|were|be|gets?|runs?|happens?|exists?)(n't)?\b|^(\w+ )?missing\b|(?<!does )not \w+ed\b|^(not|never) (?!\w+s\b)/i;

/** True claims often name what is not there: "missing `await`", "`close` is never called". Not so "`run` never checks". */
export function isSaidToBeAbsent(name: string, text: string): boolean {
  return text.split(/\n|[.;] /).some((sentence) => {
    const words = sentence.split(/\s+/);
    const between = (from: number, to: number) => words.slice(Math.max(0, from), to).join(" ");
    const isDenied = (at: number) => [absence, passive].every((sign) => sign.test(between(at + 1, at + 4)));
    return words.some((word, at) => word.includes(name) && (absence.test(between(at - 4, at)) || isDenied(at)));
  });
}

export const isGivenAsPlace = (name: string, text: string): boolean =>
  new RegExp(`\\b(in|inside|within) (the )?[\`']?${escapeRegex(name)}\\b`).test(text);

export const speaksOfRemoval = (text: string): boolean =>
  /\b(remov|delet|dropp?)(e[sd]?|s|ing|al)?\b|\b(gone|no longer)\b/i.test(text);
