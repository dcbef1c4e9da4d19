import { splitLines } from "../../repo/index.js";
import { quotedBy, rustTestAttribute } from "../../symbols/index.js";

/** Those of Vitest, Zig, D, C++, Java and C#. */
const otherOpeners =
  /if \(import\.meta\.vitest\)|test "|unittest\s*\{|TEST(_F|_P|_CASE)?\(|@(Parameterized)?Test\b|\[(Fact|Theory|Test|TestMethod)\b/;
/** What opens a test. The item after it ends with a brace or a semicolon. */
const bracedTest = new RegExp(`^[ \\t]*(${rustTestAttribute.source}|${otherOpeners.source})`, "gm");
const indentedTest = /^([ \t]*)(?:(?:async )?def test_|class \w+\(.*TestCase\))/gm;
const docExample = /^\s*(>>>|\.\.\.|iex>) /;

/**
 * Whether a line of a source file is test code, or an example that runs as a test. It is read from the text,
 * since a secret can stand in a language for which there is no grammar.
 */
export function isInlineTest(text: string, line: number): boolean {
  const lines = splitLines(text).slice(0, line);
  const own = lines.at(-1) ?? "";
  const end = lines.join("\n").length;
  const start = end - own.length;
  const inDocFence =
    /^\s*\/\/[/!]/.test(own) && lines.filter((each) => /^\s*\/\/[/!] ?```/.test(each)).length % 2 === 1;
  const upTo = text.slice(0, end);
  return (
    docExample.test(own) ||
    inDocFence ||
    [...upTo.matchAll(bracedTest)].some(({ index }) => endOfItem(text, index) >= start) ||
    [...upTo.matchAll(indentedTest)].some(({ index, 1: indent }) => {
      const body = upTo.slice(index).replace(/.*/, "");
      return !new RegExp(`\\n[ \\t]{0,${indent?.length}}(@|[A-Za-z_][\\w.]*[ (:[])`).test(body);
    })
  );
}

/** -1 for one that never ends. */
function endOfItem(text: string, from: number): number {
  let depth = 0;
  for (const { 0: sign, index } of text.slice(from).matchAll(new RegExp(`${quotedBy('"')}|'.'|[{};]`, "g"))) {
    if (sign === "{") depth++;
    if ((sign === "}" && --depth === 0) || (sign === ";" && depth === 0)) return from + index;
  }
  return -1;
}
