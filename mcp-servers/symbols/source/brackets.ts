// These read code whose comments and literals are blanked. Reading text rather than the tree gives one reader for
// every language, and it also works inside macros and where a grammar fails.
import { anyLetters } from "./letters.js";
import type { Range } from "./parts.js";

const maxTypeArgumentsLength = 400;
const maxOpenerDistance = 2000;

/** The offset of the bracket that matches the one at `at`, in either direction; -1 when there is none. */
export function partner(code: string, at: number): number {
  const step = "([{".includes(code[at] ?? " ") ? 1 : -1;
  for (let index = at, depth = 0; index >= 0 && index < code.length; index += step) {
    const char = code[index];
    if (char === "(" || char === "[" || char === "{") depth += step;
    else if (char === ")" || char === "]" || char === "}") depth -= step;
    else continue;
    if (depth === 0) return index;
  }
  return -1;
}

/** The offset of the innermost bracket that is open at `at`; -1 when there is none near. */
export function openerBefore(code: string, at: number): number {
  for (let index = at - 1; index >= Math.max(at - maxOpenerDistance, 0); index--) {
    const char = code[index] ?? " ";
    if ("([{".includes(char)) return index;
    if (")]}".includes(char)) index = partner(code, index);
  }
  return -1;
}

/** As `partner`, for the `<` or `>` of type arguments; -1 where the sign is a comparison. */
export function anglePartner(code: string, at: number): number {
  // `0..<n` is a range.
  if (code.endsWith("..<", at + 1)) return -1;
  const step = code[at] === "<" ? 1 : -1;
  for (let index = at, depth = 0; index >= 0 && Math.abs(index - at) < maxTypeArgumentsLength; index += step) {
    const char = code[index] ?? ";";
    if (char === "<") depth += step;
    else if (char === ">") depth -= /[-=]/.test(code[index - 1] ?? "") ? 0 : step;
    else if ((step > 0 ? "([{" : ")]}").includes(char)) index = partner(code, index);
    else if (code.startsWith("![", index)) continue;
    else if (/[()[\]{};!/%]/.test(char) || code.startsWith("&&", index) || code.startsWith("||", index)) return -1;
    if (index < 0) return -1;
    if (depth === 0) {
      const [open, close] = step > 0 ? [at, index] : [index, at];
      // `i<n, i>=0` compares, and `Map<K, V>=` declares.
      if (code[close + 1] === "=" && /(^|[^\w:.])[a-z]\w*$/.test(code.slice(Math.max(open - 40, 0), open))) return -1;
      const hugs = anyLetters(/[\w:.]/).test(code[open - 1] ?? "") && !anyLetters(/[\w(]/).test(code[close + 1] ?? "");
      // In `Map.<K, V>of()` the name follows its type arguments.
      return open !== close && (hugs || code[close + 1] === "(" || code[open - 1] === ".") ? index : -1;
    }
  }
  return -1;
}

/** Commas that belong to one item: the parameters of a closure or lambda, and the targets of a comprehension. */
const bindingList =
  /(?:&(?:mut\s+)?)?(?:async\s+)?(?:move\s+)?\|[^|]*\||lambda(?=:|\s+([\p{L}_:]|\*+[^\s*]))[^:;]*:|(?<![.:>])for\b(?:[^():]|\((?:[^()]|\([^()]*\))*\))*?(?<=[\s)\]])in\b/uy;

/** The comma-separated items in a range, trimmed. */
export function splitList(code: string, { start, end }: Range): Range[] {
  const items: Range[] = [];
  let from = start;
  for (let index = start; index <= end; index++) {
    const char = index < end ? (code[index] ?? "") : ",";
    if (char === ",") {
      const text = code.slice(from, index);
      if (text.trim()) items.push({ start: index - text.trimStart().length, end: from + text.trimEnd().length });
      from = index + 1;
      continue;
    }
    let skipTo = -1;
    if ("([{".includes(char)) skipTo = partner(code, index);
    else if (char === "<") skipTo = anglePartner(code, index);
    else if (
      "|&am".includes(char) ? !code.slice(from, index).trim() : /^\W[lf]/.test(code.slice(index - 1, index + 1))
    ) {
      bindingList.lastIndex = index;
      if (bindingList.test(code)) skipTo = bindingList.lastIndex - 1;
    }
    if (skipTo > index) index = Math.min(skipTo, end - 1);
  }
  return items;
}

export const splitText = (text: string): string[] =>
  splitList(text, { start: 0, end: text.length }).map(({ start, end }) => text.slice(start, end));

/** What is left when each bracket that directly follows its partner is struck out with it, again and again. */
export function unpairedBrackets(code: string): RegExpExecArray[] {
  const left: RegExpExecArray[] = [];
  for (const bracket of code.matchAll(/[()[\]{}]/g)) {
    if (["()", "[]", "{}"].includes(left.at(-1)?.[0] + bracket[0])) left.pop();
    else left.push(bracket);
  }
  return left;
}

export function skipSpace(code: string, at: number): number {
  let index = at;
  while (/\s/.test(code[index] ?? "")) index++;
  return index;
}

export function skipSpaceBack(code: string, end: number): number {
  let index = end;
  while (/\s/.test(code[index - 1] ?? "")) index--;
  return index;
}
