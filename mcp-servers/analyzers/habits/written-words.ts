import { sharedEnds } from "../../../util/index.js";
import type { ChangedFile } from "../../repo/index.js";
import { localeFolders } from "../../symbols/contracts/keys.js";
import { blank, maxLineLength } from "../../symbols/index.js";
import { freshLines } from "../rule-check.js";
import type { CheckContext } from "../types.js";

/** A run of letters, digits and underscores on a new line. */
export interface Token {
  text: string;
  line: number;
  column: number;
  lineText: string;
  /** In a comment, a message or a document, with a space or the line's edge on each side. */
  isInText: boolean;
  /** A name in code. What is neither this nor in text is a key, a path or other data. */
  isName: boolean;
}

const translated = new RegExp(
  String.raw`(^|/)(${localeFolders})/(?!en\b)|[._/-](?!en)(de|es|fr|it|nl|pl|pt|sv|tr|id)([_-][A-Z]{2})?(/|\.mdx?$)|CHANGELOG`,
);
const addressOrEscape = /\w+:\/\/\S+|\S+@\S+|\\[a-z]+|%[a-z]+|%\w|[\w+/=-]{60,}/g;

/** The tokens on the new lines of a source file or an English document. */
export async function freshTokens(file: ChangedFile, context: CheckContext): Promise<Token[]> {
  const source = await context.symbols.file(file.path);
  if ((!source && file.role !== "docs") || translated.test(file.path)) return [];
  return [...freshLines(context.change, file)].flatMap(([line, lineText]) => {
    // An accented letter is a sign of another language.
    if (lineText.length > maxLineLength || /[À-ÖØ-öø-ž]/.test(lineText)) return [];
    const code = source ? source.codeOfLines(line) : "";
    const text = lineText.replace(addressOrEscape, blank);
    return Array.from(text.matchAll(/[A-Za-z_]\w*/g), ({ 0: word, index: column }) => {
      const isName = code.startsWith(word, column);
      const [before, after] = [text.slice(0, column), text.slice(column + word.length)];
      const inSentence = /[A-Za-z][,:.]? $|^\W* $/.test(before.slice(-40)) || /^,? [A-Za-z]/.test(after);
      const standsFree = /(^|[\s("'*])$/.test(before.slice(-1)) && /^([\s)"'*,;!?`]|[.:](\W|$)|$)/.test(after);
      return { text: word, line, column, lineText, isName, isInText: !isName && inSentence && standsFree };
    });
  });
}

/** The token's line with other text in its place. */
export const respelled = ({ lineText, column, text }: Token, replacement: string): string =>
  lineText.slice(0, column) + replacement + lineText.slice(column + text.length);

/** One letter added, dropped or changed, or two swapped. */
export function isOneSlipFrom(a: string, b: string): boolean {
  const { start, end } = sharedEnds(a, b);
  const [old = "", now = ""] = [a, b].map((word) => word.slice(start, word.length - end));
  return Math.max(old.length, now.length) === 1 || (old.length === 2 && now === old.charAt(1) + old.charAt(0));
}
