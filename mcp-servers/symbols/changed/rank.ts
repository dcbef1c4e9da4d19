import { escapeRegex } from "../../../util/index.js";
import { isSurelyExample, type Match, roleOf } from "../../repo/index.js";
import { factsOf, familyOf } from "../languages/index.js";
import { namingSymbols } from "../languages/unparsed.js";
import { closeness, endingIn } from "../paths.js";
import { isAside, isDistinctive, looksLikeImport } from "../source/words.js";
import { isConfig } from "./config-keys.js";
import { logs } from "./cosmetic.js";
import { type Subject, wordsFor } from "./subject.js";

/** Outside code, a longer line is a description. */
const maxDataLength = 160;
const views = endingIn(namingSymbols);
const mocks = /(^|\/)mocks?[_/]|_mocks?\.\w+$/;

/** A line that branches on a value, or takes a text apart, is where a changed meaning shows. */
const decides =
  /\b(if|elif|unless|case|switch|when|while|match\w*|(starts|ends)_?with|has(pre|suf)fix|contains\w*|includes|equals\w*|index_?of|split|strn?cmp)\b|[=!]=/i;

/** From this cost on, a place is a test, a mock or an example: its author finds out without a reviewer. */
export const asideCost = 10;

/** Each further line of one file says less than the first of another. */
export const repeatCost = (earlier: number): number => Math.min(earlier, 4);

/** Lower is more telling: other source files, nearest first, then the changed file itself. */
export function placeCost(path: string, home: string): number {
  const isMinor = roleOf(path) !== "source" || mocks.test(path) || (isSurelyExample(path) && !isSurelyExample(home));
  return (
    (isMinor ? asideCost + 2 : 0) +
    (path === home ? 1.5 : 0) +
    (familyOf(path) || isConfig(path) ? 0 : 2) -
    Math.min(closeness(path, home), 8) / 10
  );
}

/** What a line that holds one of the subject's words costs, going by its text. Undefined when it is no use worth showing. */
export function useCost(subject: Subject): (match: Match) => number | undefined {
  const isUse = { symbol: symbolFilter, literal: literalFilter, key: keyFilter, copy: copyFilter }[subject.kind];
  const word = `(?:${wordsFor(subject).map(escapeRegex).join("|")})`;
  const passes = isUse(subject, word);
  const dropsResult = new RegExp(
    `^\\s*(await |defer |go )?(?!\\.|->)[\\w$#.:>?!-]*${word}\\((?!.*\\)\\s*(\\.|->|[-+*/<>&|]))`,
  );
  return (match) => {
    const { path, text } = match;
    const place = placeCost(path, subject.at.path);
    const isInert = isAside(text) || looksLikeImport(text);
    const isShown = place < asideCost || (subject.breaks && ["source", "test"].includes(roleOf(path)));
    if (isInert || !isShown || !passes(match)) return undefined;
    if (subject.body && dropsResult.test(text))
      // A neighbour that gives and takes nothing that the edit touched shows only that the function is called.
      return path === subject.at.path && subject.body === "inner" ? undefined : place + 2;
    return place + (logs.test(text) ? 2 : 0) - (decides.test(text) ? 0.7 : 0);
  };
}

type Filter = (subject: Subject, word: string) => (match: Match) => boolean;

const symbolFilter: Filter = (subject, word) => {
  const { at, body, declaration, siblings, wants } = subject;
  const showsInViews = wordsFor(subject).every(isDistinctive);
  const isData = declaration ? declaration.kind === "field" : wants === "readers";
  const assigns = new RegExp(`${word}\\s*=(?![=>])(?!.*\\b${word}\\b)`);
  const asMember = new RegExp(`(\\.|->)${word}`);
  const needsNoReceiver = factsOf(at.path)?.implicitSelf;
  const compares = new RegExp(`([=!]=|\\s[<>]=?|\\s&|\\bcase)\\s+[\\w.:]*${word}|${word}\\s+([=!]=|[<>]=?\\s|=>)`);
  const copiesParameter = new RegExp(`(\\.|->)${word}\\s*=\\s*\\$?${word}\\W*$`);
  // Only a call can depend on what the body does: not a handler table, a rendered component, or an override that hands on.
  const calls = new RegExp(`(?<!\\b(super(\\(\\))?\\.|base\\.|parent::))${word}(\\?\\.|::)?(<.*>)?\\s*[({\`]`);
  const isReadAsValue = !!declaration?.file.facts.bareCalls || /\bget\s*$|property\b/.test(declaration?.prefix ?? "");
  const isListed = new RegExp(`^\\s*${word},?\\s*$`);
  return ({ path, text }) => {
    if (familyOf(path) !== familyOf(at.path) && !(showsInViews && views.test(path))) return false;
    if (siblings) return true;
    if (wants === "tests of it") return compares.test(text) && !/^\s*#/.test(text);
    if (wants === "readers") return !assigns.test(text) && (needsNoReceiver || asMember.test(text));
    if (body) return isReadAsValue || calls.test(text);
    if (subject.change === "signature changed" && !isReadAsValue && isListed.test(text)) return false;
    return !(isData && !subject.breaks && copiesParameter.test(text));
  };
};

const literalFilter: Filter = (subject, word) => {
  const words = wordsFor(subject);
  const isPlain = words.some((one) => /^[\w-]+$/.test(one));
  // `gemma:7b` is not used by `gemma:7b-cloud`, nor `api.url` by `old.api.url`.
  const whole = isPlain
    ? new RegExp(`["'\`]${word}["'\`,]`)
    : new RegExp(`(?<!\\w[-.](?=\\w))${word}(?!(?<=\\w)[-.]\\w)`);
  const looksUp = new RegExp(`[[(]\\s*["'\`]${word}["'\`]\\s*[\\]),]|["'\`]${word}["'\`]\\s*(:|=>|->)`);
  // The start of a key, such as `settings.`, opens its string. Elsewhere it ends a sentence.
  const isStem = words.some((one) => /^[\w.]+\.$/.test(one));
  return ({ path, text }) => {
    if (isStem && !words.some((one) => text.includes(`"${one}`) || text.includes(`'${one}`))) return false;
    // Another call of the same function asks for the same thing, and does not answer for it.
    if (subject.givenTo && text.includes(`${subject.givenTo}(`)) return false;
    // A description that happens to hold a word is no use of it.
    if (!familyOf(path) && text.length > maxDataLength) return false;
    if (!familyOf(path) && isPlain)
      return words.every((one) => isDistinctive(one) && (isConfig(path) || one === one.toUpperCase()));
    return whole.test(text) && (subject.wants !== "tests of it" || decides.test(text) || looksUp.test(text));
  };
};

const keyFilter: Filter =
  ({ at, change }) =>
  ({ path }) =>
    path !== at.path && (!!familyOf(path) || change !== "key added");

const copyFilter: Filter =
  ({ at, spellings }) =>
  ({ path, text }) =>
    familyOf(path) === familyOf(at.path) && text.trim() === spellings[0];
