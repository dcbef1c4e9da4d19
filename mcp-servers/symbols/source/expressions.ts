import { nameCharacter } from "../../../util/index.js";
import { anglePartner, partner, skipSpace, skipSpaceBack, splitList } from "./brackets.js";
import { anyLetters } from "./letters.js";
import type { Range } from "./parts.js";
import type { SourceFile } from "./source-file.js";

/** One link of `a.b(x)[0].c`. */
export interface Step {
  /** Empty for a parenthesised expression, whose inside is `group`, and for anything else that is no name. */
  name: string;
  at: number;
  group?: Range;
  called?: boolean;
  indexed?: boolean;
  /** The separator that follows it. */
  before?: string;
}

export interface Argument extends Range {
  name?: string;
  spread: boolean;
}

export interface Call {
  arguments: Argument[];
  /** A block follows, which may be one more argument. */
  block: boolean;
  end: number;
}

const leadingWords = /^(return|await|new|yield|throw|in|of|if|else|while|case|not|and|or|match|typeof|mut|go|defer)$/;

/** The chain of members and calls that ends at an offset, read backwards. */
export function chainEndingAt(file: SourceFile, end: number): Step[] {
  const { code, facts } = file;
  const steps: Step[] = [];
  for (let at = end, before: string | undefined; ; ) {
    const step = stepEndingAt(file, at);
    steps.unshift({ ...step, before });
    const gap = skipSpaceBack(code, step.at);
    before = facts.separators.find((sign) => code.startsWith(sign, gap - sign.length));
    if (!before || !step.name || code.startsWith("..", gap - 2)) return steps;
    at = skipSpaceBack(code, gap - before.length);
    // A leading `\` or `::` starts at the outermost namespace.
    if ((before === "\\" || before === "::") && !anyLetters(/[\w>)\]]/).test(code[gap - before.length - 1] ?? "")) {
      return [{ name: "", at: gap - before.length, before }, ...steps];
    }
  }
}

function stepEndingAt({ code, facts }: SourceFile, end: number): Step {
  const step: Step = { name: "", at: end };
  for (;;) {
    const char = code[step.at - 1] ?? "";
    const open = /[)\]}]/.test(char) ? partner(code, step.at - 1) : char === ">" ? anglePartner(code, step.at - 1) : -1;
    if (open >= 0) {
      step.group = char === ")" ? { start: open + 1, end: step.at - 1 } : undefined;
      step.called ||= char === ")" || char === "}";
      step.indexed ||= char === "]";
      step.at = char === "}" ? skipSpaceBack(code, open) : open - (code.startsWith("::<", open - 2) ? 2 : 0);
    } else if (/[?!]/.test(char) && anyLetters(/[\w)\]!]/).test(code[step.at - 2] ?? "") && !facts.bareCalls) step.at--;
    else break;
  }
  let start = step.at - (facts.bareCalls && /[?!]/.test(code[step.at - 1] ?? "") ? 1 : 0);
  while (nameCharacter.test(code[start - 1] ?? "")) start--;
  if (start < step.at && /[#@]/.test(code[start - 1] ?? "")) start--;
  const name = code.slice(start, step.at);
  if (!name || (step.group && leadingWords.test(name) && !/[.:>]/.test(code[start - 1] ?? "")))
    return { ...step, called: false };
  return { ...step, name, at: start, group: undefined };
}

/** The arguments that follow a name, when it is called. */
export function callAfter(file: SourceFile, nameEnd: number): Call | undefined {
  const { code, facts } = file;
  let open = nameEnd + (/^(::(?=<)|\?\.(?=\()|!(?=\())/.exec(code.slice(nameEnd, nameEnd + 3))?.[0].length ?? 0);
  if (code[open] === "<") open = Math.max(anglePartner(code, open) + 1, open);
  else if (
    code[open] === "[" &&
    facts.squareTypeArguments &&
    anyLetters(/^\[[\w.*, ]+\]\(/).test(code.slice(open, open + 80))
  ) {
    open = partner(code, open) + 1;
  }
  if (facts.bareCalls && code[open] !== "(") {
    const end = facts.bareCalls.argumentsEnd(file, open);
    return end === undefined ? undefined : { arguments: argumentsIn(file, { start: open, end }), block: false, end };
  }
  while (code[open] === " ") open++;
  if (facts.trailingBlock && code[open] === "{") {
    return isInHeader(file, nameEnd) ? undefined : { arguments: [], block: true, end: open };
  }
  const close = code[open] === "(" ? partner(code, open) : -1;
  if (close < 0) return undefined;
  const block = !!facts.trailingBlock && code[skipSpace(code, close + 1)] === "{";
  return { arguments: argumentsIn(file, { start: open + 1, end: close }), block, end: close + 1 };
}

/** Whether the next brace after this offset opens the body of a statement or a declaration, and no trailing block. */
export const isInHeader = (file: SourceFile, at: number): boolean =>
  !!file.facts.trailingBlock?.unlessAfter.test(file.codeBefore(at, 600));

function argumentsIn({ code, facts }: SourceFile, range: Range): Argument[] {
  const starSpreads = facts.dynamic || facts.trailingBlock;
  return splitList(code, range).flatMap((item) => {
    const text = code.slice(item.start, item.end);
    if (facts.bareCalls && text.startsWith("&")) return [];
    const spread = /^\.\.\.|\.\.\.$|__VA_ARGS__|^\$\(/.test(text) || (!!starSpreads && text.startsWith("*"));
    return [{ ...item, name: facts.namedArgument?.exec(text)?.[1], spread }];
  });
}

const startsWord = new RegExp(`(?<!${nameCharacter.source})`, "uy");
const endsWord = new RegExp(`(?!${nameCharacter.source})`, "uy");

/** Where a whole word stands. Compiling a pattern for each name takes far longer than the search. */
export function wordOffsets(text: string, word: string): number[] {
  const offsets: number[] = [];
  for (let at = word ? text.indexOf(word) : -1; at >= 0; at = text.indexOf(word, at + 1)) {
    startsWord.lastIndex = at;
    endsWord.lastIndex = at + word.length;
    if (startsWord.test(text) && endsWord.test(text)) offsets.push(at);
  }
  return offsets;
}

export const hasWord = (text: string, word: string): boolean => wordOffsets(text, word).length > 0;

/** The offsets of a word in code, outside comments and literals. */
export const offsetsOf = ({ code }: SourceFile, word: string): number[] => wordOffsets(code, word);
