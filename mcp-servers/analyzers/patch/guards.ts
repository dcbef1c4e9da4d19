import type { Advice, Finding } from "../../../policies/index.js";
import { countMatches, identifier } from "../../../util/index.js";
import { callLikeKeywords } from "../../symbols/index.js";
import { suppression } from "../changed-code.js";
import { withoutComments } from "../edits/syntax.js";
import { Refusal, type Rewrite } from "../edits/types.js";

const switchedOff = /# *if +0\b|\bif *\(? *(false|0) *[:){]/gi;
const calledName = new RegExp(String.raw`${identifier.source}(?=!?\s*\()`, "gu");
const keyword = new RegExp(`^(${callLikeKeywords}|pass|null|nil|none|true|false|void)$`, "i");
/** `foreach` counts in lower case only, since `forEach` and `ForEach` are calls. */
const isKeyword = (name: string) => keyword.test(name) || name === "foreach";

/** What a finding's own words ask for. Most outside tools and all models say no more than that. */
export const adviceIn = (words: string): Advice => ({
  deletes: /\b(remove|delete|drop|unused|unreachable|redundant|dead|debug|duplicated?|conflict)\b/i.test(words),
  comments:
    /comment|\b(\w*doc(s|string)?|(white)?spac(es?|ing)|\w*indent\w*|tabs?|(blank|empty) lines?|newline|too long|prettier|typo|\w*spel[lt]\w*|todo)\b/i.test(
      words,
    ),
});

function namesIn(lines: string[]) {
  const code = withoutComments(lines.join("\n"));
  const names = (pattern: RegExp) => (code.match(pattern) ?? []).filter((name) => !isKeyword(name));
  return { calls: names(calledName), words: new Set(names(identifier)) };
}

/** Refuses an edit that would silence the analyzer and is still no fix. */
export function refuseEvasion({ original, patched }: Rewrite, advice: Advice, finding?: Finding): void {
  const adds = (pattern: RegExp) =>
    countMatches(patched.join("\n"), pattern) > countMatches(original.join("\n"), pattern);
  if (adds(new RegExp(suppression, "gi")) || adds(switchedOff)) throw new Refusal("it only suppresses the warning");
  if (adds(/```/g)) throw new Refusal("it holds a code fence");

  const [before, after] = [namesIn(original), namesIn(patched)];
  const lost = before.calls.find((name) => !after.calls.includes(name) && !advice.drops?.includes(name));
  const replaced = after.calls.some((name) => !before.calls.includes(name));
  const gutted = after.words.size * 2 < before.words.size;
  if (!gutted && (!lost || replaced)) return;

  const ownLines = finding ? finding.toLine - finding.fromLine + 1 : original.length;
  if (advice.deletes && original.length - patched.length <= ownLines + 1) return;
  throw new Refusal(lost ? `it drops the call of ${lost}` : "it deletes the behaviour instead of fixing it");
}
