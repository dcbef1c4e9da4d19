import { countMatches, spliced } from "../../../util/index.js";
import { openerBefore, partner } from "../source/brackets.js";
import type { Declaration } from "../source/declarations.js";
import { offsetsOf } from "../source/expressions.js";
import { memberSign } from "../source/letters.js";
import { holds } from "../source/parts.js";
import { indentOf, loggerNames, tokensIn } from "../source/words.js";

export const logs = new RegExp(
  String.raw`^\s*(\w+(\.|->))*_?(${loggerNames})${memberSign}|^\s*(print(f|ln|_r)?|debug|trace|info|warn)!?\(`,
  "i",
);

/** The stretches of a declaration that no user can notice: its comments, and the statements that only log. */
function idleRanges({ file, start, headerEnd, end }: Declaration) {
  const ranges = file.commentsIn({ start, end });
  for (const { 0: line, index } of file.code.slice(headerEnd, end).matchAll(/.+/g)) {
    if (!logs.test(line) || !line.includes("(")) continue;
    const close = partner(file.code, headerEnd + index + line.indexOf("("));
    ranges.push({ start: headerEnd + index, end: close < 0 ? end : Math.min(close + 1, end) });
  }
  return ranges.sort((a, b) => a.start - b.start);
}

/** Its part of the file's text or code, less those stretches. */
function activePart(one: Declaration, whole: string): string {
  const cuts = idleRanges(one).map(({ start, end }) => ({ start: start - one.start, end: end - one.start, text: "" }));
  return spliced(whole.slice(one.start, one.end), cuts);
}

/** Its words and signs, without layout, closing commas, semicolons or the choice of quotes. */
const tokensOf = (one: Declaration): string[] =>
  tokensIn(activePart(one, one.file.text).replace(/;(?=\s*$)/gm, ""))
    .filter((token, index, all) => token !== "," || !/^[)\]}]/.test(all[index + 1] ?? ""))
    .map((token) => token.replaceAll("'", '"'));

/** How deep each line outside brackets is nested, whatever the width of an indent. */
function nestingOf(one: Declaration): string {
  let open = 0;
  let indents: number[] = [];
  const depths: number[] = [];
  for (const line of activePart(one, one.file.code).split("\n")) {
    const indent = indentOf(line);
    if (!open && indent >= 0) {
      indents = [...indents.filter((outer) => outer < indent), indent];
      depths.push(indents.length);
    }
    open += countMatches(line, /[([{]/g) - countMatches(line, /[)\]}]/g);
  }
  return depths.join();
}

/** Whether a name lives in this declaration alone, as a variable: never a member, a callee, a key or a string. */
function isLocal(name: string, one: Declaration): boolean {
  const { file, parameters = [] } = one;
  const offsets = offsetsOf(file, name);
  const isAssigned = (at: number) =>
    /^\s*(:?=(?!=)|in\b|of\b)/.test(file.code.slice(at + name.length, at + name.length + 8));
  const isParameter = !file.facts.namedArgument && parameters.some((parameter) => parameter.name === name);
  const inside = offsets.filter((at) => holds(one, at));
  // In `{ total }` a variable is a key too.
  const isKey = (at: number) =>
    /[{,]\s*$/.test(file.codeBefore(at, 80)) && file.code[openerBefore(file.code, at)] === "{" && !isAssigned(at);
  const isBare = inside.every((at) => !/[.>@]/.test(file.code[at - 1] ?? "") && !isKey(at));
  const isBound = isParameter || (inside[0] !== undefined && inside[0] >= one.headerEnd && isAssigned(inside[0]));
  const isShared = file.declarations.some((other) => other.name === name && !other.local);
  return isBare && isBound && !isShared;
}

/** Whether two versions differ only in layout, comments, logging and the names of their own variables. */
export function isCosmetic(was: Declaration, is: Declaration): boolean {
  const [before, after] = [tokensOf(was), tokensOf(is)];
  if (before.length !== after.length) return false;
  if (is.file.facts.checks.spacingMatters && nestingOf(was) !== nestingOf(is)) return false;
  const renames = new Map(
    before.flatMap((token, index) => (token === after[index] ? [] : [[token, after[index] ?? ""]])),
  );
  return (
    before.every((token, index) => (renames.get(token) ?? token) === after[index]) &&
    new Set(renames.values()).size === renames.size &&
    [...renames].every(([old, now]) => !before.includes(now) && isLocal(old, was) && isLocal(now, is))
  );
}
