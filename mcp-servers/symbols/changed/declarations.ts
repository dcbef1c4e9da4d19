import { groupBy, wordsInCode } from "../../../util/index.js";
import { type ChangedFile, type DiffLine, numberOf, spanOfLine } from "../../repo/index.js";
import type { Declaration } from "../source/declarations.js";
import { encloses, holds, touchesLine } from "../source/parts.js";
import type { SourceFile } from "../source/source-file.js";
import { failingWords, isDistinctive, wordsOf } from "../source/words.js";
import { isCosmetic } from "./cosmetic.js";
import type { Subject } from "./subject.js";
import { maxSiblings } from "./subject.js";

/** A macro in a C declaration can make the grammar take a type for the name. */
const keywords = /^(void|bool|char|short|int|long|float|double|signed|unsigned|const|struct|if|else|return)$/;
const squeezed = (text: string) => text.replace(/\s+|,(?=\s*[)}])/g, "");
const headerOf = (one: Declaration) => squeezed(one.file.code.slice(one.start, one.headerEnd));
/** Without annotations and modifiers, which a type's users do not see. */
const headerFromName = (one: Declaration) => squeezed(one.header);

/** The innermost declarations that other code can name, for each edited line that holds more than a comment. */
function touchedIn(file: SourceFile | undefined, lines: DiffLine[]): Map<Declaration, DiffLine> {
  const touched = new Map<Declaration, DiffLine>();
  if (!file) return touched;
  const visible = file.declarations.filter(({ local }) => !local);
  for (const line of lines) {
    const range = file.rangeOfLine(numberOf(line));
    const inLiteral = file.literals.some((literal) => encloses(literal, range)) && !file.facts.docstrings;
    if (!file.codeOfLines(numberOf(line)).trim() && !inLiteral) continue;
    const here = visible.filter((one) => touchesLine(one, range));
    for (const one of here) {
      const holdsMore =
        here.some((inner) => inner.parent === one) || (one.kind === "type" && range.start > one.headerEnd);
      if ((!holdsMore || one.line === numberOf(line)) && !touched.has(one)) touched.set(one, line);
    }
  }
  return touched;
}

export function changedDeclarations(
  changed: ChangedFile,
  lines: DiffLine[],
  base?: SourceFile,
  head?: SourceFile,
): Subject[] {
  const added = touchedIn(
    head,
    lines.filter(({ kind }) => kind === "+"),
  );
  const removed = touchedIn(
    base,
    lines.filter(({ kind }) => kind === "-"),
  );
  const [before, after] = [base, head].map((file) => groupBy(file?.declarations ?? [], (one) => one.qualifiedName));
  const subjects = new Map<string, Subject>();
  for (const [one, line] of [...added, ...removed]) {
    const { qualifiedName: name, kind, file } = one;
    const [old = [], now = []] = [before?.get(name), after?.get(name)];
    const ownerGone = !now.length && one.parent && !after?.has(one.parent.qualifiedName);
    const ownerNew = !old.length && one.parent && !before?.has(one.parent.qualifiedName);
    if (subjects.has(name) || ownerGone || ownerNew || keywords.test(one.name)) continue;
    const what = describe(old, now, lines);
    if (!what) continue;
    const declaration = file.side === "base" ? (now[0] ?? one) : one;

    const at = declaration.file.side === "head" ? declaration.file.spanOf(declaration) : spanOfLine(changed, line);

    const subject: Subject = { ...what, name, at, kind: "symbol", spellings: [one.calledAs], declaration };
    const siblings =
      old.length || kind === "function" || kind === "type"
        ? []
        : siblingsOf(one).filter((other) => before?.has(other.qualifiedName));
    const nearest = siblings
      .sort((a, b) => Math.abs(a.start - one.start) - Math.abs(b.start - one.start))
      .slice(0, maxSiblings);
    const listed = { ...subject, siblings: nearest.map((other) => other.name), weight: kind === "constant" ? 7 : 4 };
    // A new method of an interface changes nothing for those who call it.
    const isPromise = !old.length && kind === "function" && !one.body && file.facts.implicitInterfaces;
    if (!isPromise) subjects.set(name, nearest.length > (kind === "field" ? 2 : 1) ? listed : subject);
  }
  return [...subjects.values()];
}

const exits = new RegExp(`\\b(return|yield|${failingWords})\\b`);

/** What happened to the declarations of one name. Undefined when it is nothing that a user could notice. */
function describe(
  old: Declaration[],
  now: Declaration[],
  lines: DiffLine[],
): Pick<Subject, "change" | "weight" | "breaks" | "body"> | undefined {
  const [[was], [is]] = [old, now];
  if (!is) return { change: "removed", weight: 10, breaks: true };
  if (!was) return { change: "added", weight: 2 };
  const same = (read: (one: Declaration) => string) => old.map(read).join() === now.map(read).join();
  if (old.length === now.length && old.every((one, index) => isCosmetic(one, now[index] ?? one))) return undefined;
  if (is.kind === "type") return same(headerFromName) ? undefined : { change: "declaration changed", weight: 5 };
  if (is.kind !== "function") return { change: "changed", weight: 7 };
  if (!same(headerOf))
    return old.length === 1 && now.length === 1 && gainsOptional(was, is)
      ? { change: "optional parameter added", weight: 5, body: "facing" }
      : { change: "signature changed", weight: 8, breaks: true };
  const parameters = new Set(
    now.flatMap((one) => one.parameters ?? []).flatMap(({ name, role }) => (role === "self" ? [] : name)),
  );
  const isWithin = (line: DiffLine) =>
    (line.kind === "+" ? now : old).some((one) => holds(one, one.file.rangeOfLine(numberOf(line)).end - 1));
  const isFacing = lines.some(
    (line) => isWithin(line) && (exits.test(line.text) || wordsInCode(line.text).some((word) => parameters.has(word))),
  );
  return { change: "body changed", ...(isFacing ? { weight: 7, body: "facing" } : { weight: 5.5, body: "inner" }) };
}

/** The header is the old one, defaults and result included, with optional parameters put in at the end. */
function gainsOptional(was: Declaration, is: Declaration): boolean {
  const [before, after] = [headerOf(was), headerOf(is)];
  const [old = [], now = []] = [was.parameters, is.parameters];
  const closing = before.lastIndexOf(")");
  return (
    now.length > old.length &&
    now.slice(old.length).every(({ optional }) => optional) &&
    after.startsWith(before.slice(0, closing)) &&
    after.endsWith(before.slice(closing))
  );
}

/** The other members of its enum or type, or the constants near it whose names start as its own does. */
function siblingsOf(one: Declaration): Declaration[] {
  const { parent, file, kind, name } = one;

  const pool = (parent?.members ?? file.declarations).filter(
    (other) => other !== one && other.kind === kind && other.parent === parent,
  );
  if (parent?.isEnum) return pool;
  // Code that copies, compares or prints a record goes through its fields one by one.
  const isData = (field: Declaration) => !/\b(static|override|new)\b/.test(field.prefix);
  if (kind === "field") return isData(one) ? pool.filter((other) => isData(other) && isDistinctive(other.name)) : [];
  return kind === "constant"
    ? pool.filter((other) => wordsOf(other.name)[0] === wordsOf(name)[0] && Math.abs(other.line - one.line) < 40)
    : [];
}
