import { lineSpan } from "../../../policies/index.js";
import { capitalised, groupBy, memoize, tally, unique } from "../../../util/index.js";
import type { ChangedFile } from "../../repo/index.js";
import type { SourceFile } from "../../symbols/index.js";
import { wordsOf } from "../../symbols/index.js";
import { changedFiles } from "../changed-code.js";
import { type Remark, ruleCheck } from "../rule-check.js";
import type { CheckContext } from "../types.js";
import { correctionsOf, isEnglish } from "./dictionary.js";
import { freshTokens, isOneSlipFrom, respelled, type Token } from "./written-words.js";

/** Shorter words are too often abbreviations. */
const minLength = { text: 4, name: 5, unlisted: 7 };
/** A word on this many lines of the repository is its jargon. */
const jargonLines = 3;

interface Suspect {
  file: ChangedFile;
  token: Token;
  word: string;
  corrections: string[];
  /** From the maintained list, and not just one slip away from a word of this file. */
  isListed: boolean;
}

export const misspellings = ruleCheck(
  {
    id: "misspelling",
    title: "A new name or message is misspelled",
    category: "maintainability",
    severity: "low",
    rationale: "A search for the right spelling misses it, and a name is costly to correct once others use it.",
    remedy: "Correct the spelling.",
  },
  async (context) => {
    const files = changedFiles(context, ["source", "docs"]);
    const written = await Promise.all(
      files.map(async (file) => ({ file, words: wordsIn(await freshTokens(file, context)) })),
    );
    const listed = correctionsOf(new Set(written.flatMap(({ words }) => words.map(({ word }) => word))));
    const suspects: Suspect[] = [];
    for (const { file, words } of written.filter(({ words }) => words.length)) {
      const text = (await context.change.head.read(file.path)) ?? "";
      const nearest = nearMisses(text);
      for (const { token, word } of words) {
        const corrections = listed.get(word) ?? nearest(word);
        if (!corrections) continue;
        if (token.isName ? isOwnEnglishName(word, text) : readsAsEnglish(token))
          suspects.push({ file, token, word, corrections, isListed: listed.has(word) });
      }
    }
    return remarks(await newToRepository(suspects, context));
  },
);

const splitWords = (text: string) => wordsOf(text.replace(/[^A-Za-z]+/g, " "));

function wordsIn(tokens: Token[]): { token: Token; word: string }[] {
  return tokens
    .filter(({ isName, isInText, text }) => isName || (isInText && /^[A-Za-z][a-z]+$/.test(text)))
    .flatMap((token) => splitWords(token.text).map((word) => ({ token, word })))
    .filter(({ token, word }) => word.length >= (token.isName ? minLength.name : minLength.text));
}

/** For a rare word that is not English, the English word one slip away that this file uses far more. */
function nearMisses(text: string): (word: string) => string[] | undefined {
  const counts = tally(splitWords(text));
  const common = [...counts].filter(([word, count]) => count >= 3 && word.length >= minLength.unlisted);
  return memoize((word) => {
    if (word.length < minLength.unlisted) return undefined;
    const isSlip = ([other, count]: [string, number]) =>
      other[0] === word[0] &&
      other.at(-1) === word.at(-1) &&
      count >= 3 * (counts.get(word) ?? 1) &&
      isOneSlipFrom(word, other);
    const other = common.find(isSlip)?.[0];
    return other && !isEnglish(word) && isEnglish(other) ? [other] : undefined;
  });
}

/** Common words of German, French, Spanish, Portuguese, Italian and Dutch. */
const foreignWord =
  /(?<= )(der|die|das|und|ist|nicht|wird|les|une|est|pour|dans|que|los|las|para|uma|não|che|della|het|een|niet)(?= )/g;

/** Not in a file that is written in another language, nor a name that mirrors a key or an event, such as "seeked". */
const isOwnEnglishName = (word: string, text: string): boolean =>
  new Set(text.match(foreignWord)).size < 2 && !new RegExp(`["'][\\w.-]*${word}[\\w.-]*["',]`, "i").test(text);

function readsAsEnglish({ lineText, text }: Token): boolean {
  const others = (lineText.match(/(?<=^|[\s"'])[A-Za-z][a-z]{2,}(?=[\s"',]|\.\W|\.?$)/g) ?? [])
    .filter((word) => word !== text)
    .slice(0, 10);
  return others.filter((word) => isEnglish(word.toLowerCase())).length >= 0.7 * others.length;
}

/** A name that exists already is not this author's to correct, and neither is one that a library declares. */
async function newToRepository(suspects: Suspect[], { change, symbols }: CheckContext): Promise<Suspect[]> {
  if (!suspects.length) return [];
  const patterns = unique(suspects.map(({ word }) => word));
  const lines = (await change.base.search({ patterns, ignoreCase: true })).map(({ text }) => text);
  const tokens = tally(lines.flatMap((line) => line.match(/\w+/g) ?? []));
  const words = tally(lines.flatMap((line) => unique(splitWords(line))));
  const paths = new Set(suspects.filter(({ token }) => token.isName).map(({ file }) => file.path));
  const sources = await Promise.all([...paths].map((path) => symbols.file(path)));
  const declared = new Set(sources.flatMap((source) => (source ? declaredNames(source) : [])));
  return suspects.filter(({ token, word, isListed }) => {
    if (token.isName && (tokens.has(token.text) || !declared.has(token.text))) return false;
    return (words.get(word) ?? 0) < (isListed ? jargonLines : 1);
  });
}

function declaredNames({ declarations, scopes, code }: SourceFile): string[] {
  const named = declarations.flatMap((each) => [each, ...(each.parameters ?? [])]);
  const bound = scopes.binders.flatMap(({ start, end }) => {
    const [target = ""] = code.slice(start, end).split(/[=({]/, 1);
    return target.match(/(?<!\.)\b\w+(?=\s*(:|,|$))/g) ?? [];
  });
  return [...named.map(({ name }) => name.replace(/^\$/, "")), ...bound];
}

/** One for each misspelled word, at its first place. */
function remarks(suspects: Suspect[]): Remark[] {
  return [...groupBy(suspects, ({ word }) => word).values()].map(([{ file, token, word, corrections }, ...others]) => {
    const choices = corrections.map((each) => `\`${each}\``).join(" or ");
    const [only = "", ...more] = corrections;
    const cased = /^[A-Z]/.test(token.text) ? capitalised(only) : only;
    return {
      ...lineSpan(file.path, token.line),
      title: `\`${word}\`${token.text.length > word.length ? ` in \`${token.text}\`` : ""} should be ${choices}`,
      fix: token.isName ? `Rename \`${token.text}\` wherever it is used.` : undefined,
      // An apostrophe could end the string around it.
      suggestion: token.isInText && !more.length && !only.includes("'") ? respelled(token, cased) : undefined,
      evidence: others.map((other) => lineSpan(other.file.path, other.token.line)),
    };
  });
}
