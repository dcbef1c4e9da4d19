import { lineSpan } from "../../../policies/index.js";
import { range } from "../../../util/index.js";
import { addedLines, type ChangedFile, linesOf, roleOf } from "../../repo/index.js";
import { callsIn } from "../resolve/callees.js";
import { declarationsOf } from "../resolve/meaning.js";
import type { Occurrence } from "../resolve/occurrences.js";
import { meaningsOf } from "../resolve/references.js";
import type { Resolver } from "../resolve/resolver.js";
import type { Declaration } from "../source/declarations.js";
import type { SourceFile } from "../source/source-file.js";
import { failingWords, headsAbove } from "../source/words.js";
import type { ChangedUses, Use } from "../types.js";

const limits = { calls: 60, exits: 3, conditionReach: 3 };

const raises = new RegExp(`\\b(${failingWords}|abort|reject|exit)\\b`);
const returns = /\breturn\b/;
/** A failure that a caller can take for a result. */
const returnsNothing =
  /\breturn(\s+(null|nil|None|NULL|nullptr|undefined|[fF]alse|-1|Optional\.empty\(\)|Ok\(None\)|\[\]|\{\}|""|'')(, (nil|false))?\s*(;|\}|$|if\b|unless\b)|\s+.*, false$)/;
/** An error of its own making. One that is only handed on says no more than the signature does. */
const returnsError = /\breturn\b.*\b(Err[A-Z]\w*|errors\.New|Errorf\((?!.*\berr\)))/;
const returnsVariable = /^return [\w$]+(, nil)?;?$/;
/** To these, no is an answer and not a failure. */
const isQuestion = /^\W*_?([iI]s|[hH]as|[cC]an|[sS]hould)[_A-Z]|\?$/;
const condition = /\b(if|elif|else|unless|case|when|catch|except|rescue)\b/;

/** How a function ends, most surprising first, each line with the condition that leads to it. */
function exitsOf(callee: Declaration): { use: Use; rank: number }[] {
  const { file } = callee;
  const { toLine } = file.spanOf(callee);
  const exits = [];
  for (let line = file.lineAt(callee.headerEnd); line <= toLine; line++) {
    const [text, code] = [file.textOfLines(line).trim(), file.codeOfLines(line)];
    const word = code.search(returns) >= 0 ? returns : raises;
    if (!word.test(code)) continue;
    const at = file.rangeOfLine(line).start + code.search(word);
    if (at < callee.headerEnd || file.functionsAround(at)[0] !== callee) continue;
    const rank = returnsNothing.test(text) ? 0 : raises.test(code) || returnsError.test(text) ? 1 : 2;
    const guard = condition.test(code) ? undefined : conditionAbove(file, line);
    const isLast = !guard && line >= toLine - limits.conditionReach;
    if ((rank === 2 && (!isLast || returnsVariable.test(text))) || (rank < 1 && isQuestion.test(callee.name))) continue;
    exits.push({ rank, use: { path: file.path, line, text: guard ? `${guard} … ${text}` : text } });
  }
  return exits.sort((a, b) => a.rank - b.rank);
}

function conditionAbove(file: SourceFile, line: number): string | undefined {
  const from = Math.max(line - limits.conditionReach, 1);
  const lines = range(from, line).map((at) => file.textOfLines(at));
  const [head] = headsAbove(lines, lines.length - 1);
  return head !== undefined && condition.test(file.codeOfLines(from + head)) ? lines[head]?.trim() : undefined;
}

/** The calls on added lines, but for those that the removed lines made too. */
export function newCallsIn(changed: ChangedFile, file: SourceFile): Occurrence[] {
  const added = addedLines(changed);
  const removed = linesOf(changed, "-").map(({ text }) => text);
  const old = new Set(removed.join("\n").match(/[\w$]+(?=\()/g));
  const holders = new Set([...added].flatMap((line) => file.functionAt(line) ?? []));
  return [...holders]
    .filter(({ start }) => !file.inTests(start))
    .flatMap((holder) => callsIn(holder).filter(({ line, name }) => added.has(line) && !old.has(name)));
}

/** For each function that new code calls and the diff does not show: its signature, then how it ends. */
export async function calleesOf(
  calls: Occurrence[],
  resolver: Resolver,
  isShown: (one: Declaration) => boolean,
  signal: AbortSignal,
): Promise<ChangedUses[]> {
  const tried = calls.slice(0, limits.calls);
  const meanings = await meaningsOf(resolver, tried, signal);
  const seen = new Set<Declaration>();
  const found = tried.flatMap(({ file, line }, index) => {
    // Of several overloads or implementations, none speaks for the call.
    const [callee, other] = declarationsOf(meanings[index]).filter(({ body }) => body.length > 1);
    if (callee?.kind !== "function" || other || seen.has(callee) || isShown(callee)) return [];
    seen.add(callee);
    const exits = roleOf(callee.file.path, callee.file.text) === "source" ? exitsOf(callee) : [];
    const [first] = exits;
    if (!first) return [];
    const signature = { path: callee.file.path, line: callee.line, text: callee.definition.signature };
    const shown = exits.slice(0, limits.exits).map(({ use }) => use);
    const entry: ChangedUses = {
      name: callee.qualifiedName,
      change: first.rank < 2 ? "called here; how it fails" : "called here; what it returns",
      at: lineSpan(file.path, line),
      uses: [signature, ...shown],
      total: shown.length + 1,
    };
    return { entry, rank: first.rank };
  });
  return found.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry);
}
