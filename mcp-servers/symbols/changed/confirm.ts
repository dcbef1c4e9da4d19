import { someAsync } from "../../../util/index.js";
import { type Match, roleOf, splitLines } from "../../repo/index.js";
import { clipAround } from "../../tool.js";
import { declarationsOf, type Meaning } from "../resolve/meaning.js";
import { isNear, meaningOf, type Occurrence, occurrencesIn } from "../resolve/occurrences.js";
import { refersTo } from "../resolve/references.js";
import type { Resolver } from "../resolve/resolver.js";
import type { Declaration } from "../source/declarations.js";
import { chainEndingAt } from "../source/expressions.js";
import { holds } from "../source/parts.js";
import type { SourceFile } from "../source/source-file.js";
import { declares, endAlike, indentOf, isDistinctive, looksLikeComment, wordsOf } from "../source/words.js";
import type { Use } from "../types.js";
import { type Subject, wordsFor } from "./subject.js";

const limits = { parsedLength: 500_000, fileLength: 160_000, argumentLines: 6 };
export const maxUseLength = 140;

/** Confirms matching lines by parsing their files, while the allowance for parsing lasts, and by their text after that. */
export function confirmer(resolver: Resolver, parsed: Set<string>) {
  const { workspace } = resolver;
  let allowance = limits.parsedLength;
  const affordable = async (path: string) => {
    if (!parsed.has(path)) {
      const { length } = await workspace.text(path);
      if (length > Math.min(allowance, limits.fileLength)) return undefined;
      allowance -= length;
      parsed.add(path);
    }
    return workspace.file(path);
  };
  return async (subject: Subject, match: Match, isUnique: boolean): Promise<Use | undefined> => {
    const { path, line } = match;
    const word = wordsFor(subject).find((one) => match.text.includes(one)) ?? "";
    const whole = await workspace.text(path);
    if (roleOf(path, whole) === "generated") return undefined;
    const file = await affordable(path);
    if (file && !subject.breaks && file.inTests(file.rangeOfLine(line).start)) return undefined;
    const isUse = async () => {
      if (subject.kind !== "symbol") return !file || isTextUse(file, match, word, subject.kind === "literal");
      if (!file) return isLikelyUse(subject, match.text, word, isUnique);
      const here = occurrencesIn(file, word).filter((found) => found.line === line);
      return someAsync(here, (found) => isSymbolUse(resolver, subject, found, isUnique));
    };
    if (!(await isUse())) return undefined;
    const within = file?.functionAt(line)?.qualifiedName;
    return { path, line, text: clipAround(withArguments(match, whole), word, maxUseLength), ...(within && { within }) };
  };
}

function isTextUse(file: SourceFile, { line, text }: Match, word: string, mustBeQuoted: boolean): boolean {
  const at = file.rangeOfLine(line).start + text.indexOf(word);
  const literal = file.literals.find((range) => holds(range, at));
  if (file.inImport(at) || file.inComment(at)) return false;
  const before = literal && file.text.slice(Math.max(literal.start - 80, 0), literal.start);
  if (before && file.facts.docstrings?.opening.test(before)) return false;
  return !mustBeQuoted || !!literal || text.includes(`"${word}"`);
}

/** For a file that is not parsed. A line of bare names is most often the middle of an import. */
const isLikelyUse = ({ declaration, change }: Subject, text: string, word: string, isUnique: boolean) =>
  change !== "added" &&
  !declares(text, word) &&
  !/^[\w\s,]*$/.test(text) &&
  (isUnique || [".", "::"].some((sign) => text.includes(`${declaration?.owner}${sign}${word}`)));

async function isSymbolUse(
  resolver: Resolver,
  { declaration, siblings, change }: Subject,
  occurrence: Occurrence,
  isUnique: boolean,
): Promise<boolean> {
  const { file, at, call, name } = occurrence;
  if (file.inImport(at) || file.followsFunctionKeyword(at) || (declaration?.isConstructor && !call)) return false;
  if (!declaration) return true;
  const pool = declaration.parent?.members ?? declaration.file.declarations;
  const target = (siblings && pool.find((one) => one.name === name)) || declaration;
  const meaning = await meaningOf(resolver, occurrence);
  if (await refersTo(resolver, meaning, target)) return !isSiblingsOwn(occurrence, meaning, target);
  // Old code meets a new declaration only where that overrides or hides something, which a name cannot show.
  if (change === "added" && !siblings) return false;
  // With no further searches to spend, a name that resolves to nothing may still be ours.
  return meaning.is !== "declared" && meaning.is !== "variable" && looksLike(occurrence, target, isUnique);
}

/** `this.check()` in one subclass never runs the override in another, although both inherit the name. */
function isSiblingsOwn({ file, end, line }: Occurrence, meaning: Meaning, target: Declaration): boolean {
  const chain = chainEndingAt(file, end);
  const isOnSelf = chain.length === 1 || (chain.length === 2 && file.facts.self.includes(chain[0]?.name ?? ""));
  const owners = [target.owner, file.functionAt(line)?.owner];
  const found = declarationsOf(meaning).filter(({ kind }) => kind === "function");
  return isOnSelf && found.length > 0 && found.every(({ owner }) => !owners.includes(owner));
}

/** `cart.total()` is taken for `Cart.total` when nothing says otherwise, but never for a free function `total`. */
function looksLike({ file, end, name, call }: Occurrence, target: Declaration, isUnique: boolean): boolean {
  const { owner, kind, file: home } = target;
  const receiver = chainEndingAt(file, end).at(-2);
  if (owner === undefined) {
    const isFree = !receiver || receiver.before === "::" || file.importsAs(receiver.name).length > 0;
    return isFree && isDistinctive(name) && (home.facts.modules === "namespace" || home.side === "base" || !!call);
  }
  if (call && kind !== "function" && !file.facts.bareCalls) return false;
  const namesOwner = file.text.includes(owner) && (isDistinctive(owner) || isNear(file, home));
  // A key or a named argument fills a field only where its type is at hand.
  if (!receiver || file.facts.self.includes(receiver.name)) return namesOwner && isDistinctive(name);
  if (isUnique) return namesOwner || kind === "function" || wordsOf(name).length > 2 || isNear(file, home);
  // Many packages have a `Client`, so a receiver's name counts only in a file that can reach this one.
  const isNamedAfterOwner = !!receiver.name && endAlike(receiver.name, owner);
  return (namesOwner && isDistinctive(name)) || (isNamedAfterOwner && isNear(file, home));
}

/** A line that ends with the bracket of a call says nothing without the arguments below it. */
function withArguments({ line, text }: Match, whole: string): string {
  if (!/\(\{?\s*$/.test(text)) return text.trim();
  const indent = indentOf(text);
  const below = splitLines(whole).slice(line, line + limits.argumentLines);
  const closing = below.findIndex((next) => indentOf(next) <= indent);
  const inner = (closing < 0 ? below : below.slice(0, closing + 1)).filter((next) => !looksLikeComment(next));
  return (text.trim() + inner.map((next) => next.trim()).join(" ")).replace(/,? (?=\))/g, "").trim();
}
