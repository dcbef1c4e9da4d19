import { createContext, Script } from "node:vm";
import { escapeRegex, InputError, messageOf } from "../../util/index.js";
import { limits } from "./limits.js";
import { isMasked, mask } from "./secrets/mask.js";
import { splitLines } from "./text.js";
import type { Query } from "./types.js";

type Found = { line: number; text: string };

/** One pattern for several, in the syntax that JavaScript and git's `-P` share. */
export const anyOf = (patterns: string[], wholeWord = false): string =>
  wholeWord ? `(?<!\\w)(?:${patterns.join("|")})(?!\\w)` : patterns.join("|");

/** Finds the matching lines of masked texts. One matcher serves one search, and has one time budget. */
export function lineMatcher(query: Query): (text: string) => Found[] {
  const pattern = compile(query);
  const matches = (line: string) => {
    if (!isMasked(line)) return line.search(pattern) >= 0;
    // Files are picked by their real text. If a mask could match, a hit would confirm a guess at what it hides.
    return [...line.replaceAll(mask, "\n").matchAll(pattern)].some(([found]) => !found.includes("\n"));
  };
  const scan = (text: string) => {
    const found: Found[] = [];
    if (!query.regex && text.search(pattern) < 0) return found;
    for (const [index, line] of splitLines(text).entries()) {
      if (matches(line)) found.push({ line: index + 1, text: line });
    }
    return found;
  };
  return query.regex ? withDeadline(scan) : scan;
}

const posixClasses: Record<string, string> = {
  space: "\\s",
  blank: " \\t",
  digit: "0-9",
  xdigit: "0-9A-Fa-f",
  alpha: "A-Za-z",
  alnum: "A-Za-z0-9",
  upper: "A-Z",
  lower: "a-z",
  punct: "!-/:-@\\[-`{-~",
};

/** Habits from grep would otherwise match nothing, silently. */
const withoutPosixClasses = (pattern: string) =>
  pattern.replace(/\[:([a-z]+):\]/g, (whole, name) => posixClasses[name] ?? whole);

function compile({ patterns, regex, wholeWord, ignoreCase }: Query): RegExp {
  if (regex && patterns.some((pattern) => /\(\?<?[=!]/.test(pattern.replace(/\\./g, "")))) {
    throw new InputError("look-ahead and look-behind are not supported in a search");
  }
  const sources = patterns.map((pattern) => (regex ? withoutPosixClasses(pattern) : escapeRegex(pattern)));
  try {
    return new RegExp(anyOf(sources, wholeWord), ignoreCase ? "gi" : "g");
  } catch (error) {
    throw new InputError(`not a valid regular expression: ${messageOf(error).split(": ").at(-1)}`);
  }
}

const call = new Script("run()");

/** `vm` is no sandbox here: its timeout is the one way to stop a regular expression that backtracks without end. */
function withDeadline(scan: (text: string) => Found[]): typeof scan {
  const context = createContext();
  let left = limits.regexSeconds * 1000;
  return (text) => {
    context.run = () => {
      const start = performance.now();
      const found = scan(text);
      // Honest patterns are paid for by the text they get through, so a large repository is no reason to stop.
      left -= Math.max(0, performance.now() - start - text.length / 10_000);
      return found;
    };
    try {
      if (left >= 1) return text ? call.runInContext(context, { timeout: Math.ceil(left) }) : [];
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    }
    throw new InputError("the regular expression is too slow; use a simpler one, or plain text");
  };
}
