import { posix } from "node:path";
import type { Match } from "../../repo/index.js";
import { meaningOf, type Occurrence, occurrencesIn } from "../resolve/occurrences.js";
import { refersTo } from "../resolve/references.js";
import type { Resolver } from "../resolve/resolver.js";
import { mayDeclare } from "../resolve/workspace.js";
import { type Declaration, holds } from "../source/declarations.js";
import { chainEndingAt } from "../source/expressions.js";
import type { SourceFile } from "../source/source-file.js";
import { isDistinctive, wordsOf } from "../source/words.js";
import type { Use } from "../types.js";
import type { Subject } from "./subject.js";

const limits = { parsedLength: 500_000, fileLength: 160_000, text: 140 };

const declaringWord = /\b(class|def|fn|func|function|public|private|protected)\s/;

/** Confirms matching lines by parsing their files, while the allowance for parsing lasts, and by their text after that. */
export function confirmer(resolver: Resolver, parsed: Set<string>) {
  const { workspace } = resolver;
  let allowance = limits.parsedLength;
  const affordable = async (path: string) => {
    if (!parsed.has(path)) {
      const { length } = (await workspace.read(path)) ?? "";
      if (length > Math.min(allowance, limits.fileLength)) return undefined;
      allowance -= length;
      parsed.add(path);
    }
    return workspace.file(path);
  };
  return async (subject: Subject, match: Match, all: Match[]): Promise<Use | undefined> => {
    const word = (subject.siblings ?? subject.spellings).find((one) => match.text.includes(one)) ?? "";
    const file = await affordable(match.path);
    const declares = ({ text }: Match) => declaringWord.test(text) && mayDeclare(text, word);
    const isUnique = isDistinctive(word) && !all.some(declares);
    const confirmed =
      subject.kind !== "symbol"
        ? !file || isTextUse(file, match, word, subject.kind === "literal")
        : file
          ? await isSymbolUse(
              resolver,
              subject,
              occurrencesIn(file, word).filter(({ line }) => line === match.line),
              isUnique,
            )
          : !declares(match) && (isUnique || match.text.includes(`${subject.declaration?.owner}.${word}`));
    const within = file?.functionAt(match.line)?.qualifiedName;
    return confirmed
      ? { path: match.path, line: match.line, text: clipAround(match.text.trim(), word), ...(within && { within }) }
      : undefined;
  };
}

function isTextUse(file: SourceFile, { line, text }: Match, word: string, mustBeQuoted: boolean): boolean {
  const at = file.rangeOfLine(line).start + text.indexOf(word);
  if (mustBeQuoted)
    return !file.inImport(at) && (file.literals.some((range) => holds(range, at)) || text.includes(`"${word}"`));
  return !file.inImport(at) && !file.comments.some((range) => holds(range, at));
}

async function isSymbolUse(
  resolver: Resolver,
  { declaration, siblings }: Subject,
  here: Occurrence[],
  isUnique: boolean,
): Promise<boolean> {
  for (const occurrence of here) {
    const { file, at, call, name } = occurrence;
    if (file.inImport(at) || file.code.endsWith("fn ", at) || (declaration?.isConstructor && !call)) continue;
    if (!declaration || (isUnique && declaration.owner && declaration.kind === "function" && call)) return true;
    const pool = declaration.parent?.members ?? declaration.file.declarations;
    const target = (siblings && pool.find((one) => one.name === name)) || declaration;
    const meaning = await meaningOf(resolver, occurrence);
    if (await refersTo(resolver, meaning, target)) return true;
    // With no further searches to spend, a name that resolves to nothing may still be ours.
    if (meaning.is !== "declared" && meaning.is !== "variable" && looksLike(occurrence, target)) return true;
  }
  return false;
}

/** `cart.total()` is taken for `Cart.total` when nothing says otherwise, but never for a free function `total`. */
function looksLike({ file, end, name, call }: Occurrence, { owner, kind, file: home }: Declaration): boolean {
  const receiver = chainEndingAt(file, end).at(-2);
  if (owner === undefined) {
    const isFree = !receiver || receiver.before === "::" || file.imports.some(({ local }) => local === receiver.name);
    return isFree && isDistinctive(name) && (home.facts.modules === "namespace" || home.side === "base" || !!call);
  }
  if (call && kind !== "function" && !file.facts.bareCalls) return false;
  // Many packages have a `Client`, so a receiver's name counts only in a file that can reach this one.
  const { dir, name: stem } = posix.parse(home.path);
  const reaches =
    posix.dirname(file.path) === (dir || ".") ||
    [posix.basename(dir), stem].some((word) => word && file.text.includes(word));
  return (
    isDistinctive(name) || (reaches && !!receiver?.name && wordsOf(receiver.name).at(-1) === wordsOf(owner).at(-1))
  );
}

function clipAround(text: string, word: string): string {
  if (text.length <= limits.text) return text;
  const from = Math.max(Math.min(text.indexOf(word) - Math.floor(limits.text / 3), text.length - limits.text), 0);
  return `${from ? "…" : ""}${text.slice(from, from + limits.text)}${from + limits.text < text.length ? "…" : ""}`;
}
