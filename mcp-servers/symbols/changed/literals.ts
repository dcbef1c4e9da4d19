import { posix } from "node:path";
import { unique } from "../../../util/index.js";
import { type ChangedFile, type DiffLine, isMasked, spanOfLine } from "../../repo/index.js";
import { factsOf, familyOf } from "../languages/index.js";
import {
  capturesOf,
  indentOf,
  isDistinctive,
  looksLikeComment,
  looksLikeImport,
  stringLiteral,
  wordsOf,
} from "../source/words.js";
import type { Subject } from "./subject.js";
import { maxSiblings } from "./subject.js";

const maxCodeLength = 400;
/** After a letter, a single quote is an apostrophe. */
const quoted = new RegExp(String.raw`(?!(?<=\w)')(?:${stringLiteral.source})`, "g");

const placeholder = /\$?\{[^}]*\}|%[-+#\d.]*[a-zA-Z]|\\[nrt"']/;

/** The fixed parts of a line's string literals.  A field's tag is a contract, and is traced as one. */
const literalsIn = (text: string): string[] =>
  [...text.matchAll(quoted)].flatMap(([literal]) => {
    const whole = literal.slice(1, -1);
    if (/^\w+:"/.test(whole)) return [];
    const parts = whole.split(placeholder).map((part) => part.trim());
    return parts.length > 1 ? parts.filter((part) => wordsOf(part).length > 1 || /^<.*>$/.test(part)) : parts;
  });

/** Marks, keys and ids: what another piece of code would have to spell in the same way. */
const isToken = (text: string) =>
  /^\S{4,80}$/.test(text) &&
  /\p{L}{2}/u.test(text) &&
  !/^\.{0,2}\/|\($|^\.\w+$|^https?:|^utf-?8$|^(application|image|text|audio|video)\/|^Content-/i.test(text);
const isMarked = (text: string) => isToken(text) && (wordsOf(text).length > 1 || /^\W.*\W$|^--|^[A-Z]{9,}$/.test(text));
const isSentence = (text: string) => text.length >= 16 && text.length <= 120 && wordsOf(text).length >= 3;

const isCode = ({ text }: DiffLine) =>
  text.length < maxCodeLength &&
  !looksLikeComment(text) &&
  !looksLikeImport(text) &&
  !isMasked(text) &&
  !/^\s*r?"""/.test(text);

/** Literals that came, went or stand on an edited line, and the fields and constants that such lines set or start to use. */
export function changedLiterals(file: ChangedFile, edited: DiffLine[], before = ""): Subject[] {
  const lines = edited.filter(isCode);
  const subjects: Subject[] = [];
  const collect = (
    read: (text: string) => string[],
    add: (text: string, side: "added" | "removed" | "both", line: DiffLine) => void,
  ) => {
    const [added, removed] = ["+", "-"].map(
      (kind) =>
        new Map(
          lines
            .filter((line) => line.kind === kind)
            .flatMap((line) => read(line.text).map((text) => [text, line] as const)),
        ),
    );
    for (const [text, line] of added ?? []) add(text, removed?.has(text) ? "both" : "added", line);
    for (const [text, line] of removed ?? []) if (!added?.has(text)) add(text, "removed", line);
  };
  collect(literalsIn, (text, side, line) => {
    const weight = isMarked(text)
      ? { removed: 7, added: 4, both: 3 }[side]
      : side === "removed" && (isSentence(text) || (isToken(text) && text.length > 5))
        ? 4
        : 0;
    // A manifest or a script that names something, or gives it a new version, has not changed its meaning.
    if ((file.status === "added" && !isDistinctive(text)) || (side !== "removed" && !familyOf(file.path))) return;
    // One more use of a string that the file had already makes no new promise.
    if (side === "added" && before.includes(text)) return;
    const change = side === "both" ? "on a changed line" : `${side} here`;
    if (weight)
      subjects.push({
        name: `"${text}"`,
        change,
        at: spanOfLine(file, line),
        kind: "literal",
        weight,
        spellings: [text],
        // Another place that merely writes the same word does not depend on this one.
        wants: isMarked(text) && side === "removed" ? undefined : "tests of it",
        givenTo: /([\w$]+)\(\s*["'`]$/.exec(line.text.slice(0, line.text.indexOf(text)))?.[1],
      });
  });
  const symbol = (name: string, change: string, line: DiffLine, weight: number, wants: Subject["wants"]) =>
    isDistinctive(name) &&
    subjects.push({ name, change, at: spanOfLine(file, line), kind: "symbol", weight, spellings: [name], wants });
  if (file.status !== "modified" && file.status !== "renamed") return subjects;
  const code = (text: string) => text.replace(quoted, '""');
  collect(
    (text) => capturesOf(code(text), /(?:\.|->)(\w+)\s*(?:[-+|]?=(?![=>])|\+\+|--)/g),
    (name, side, line) =>
      symbol(name, side === "removed" ? "no longer set here" : "set here", line, side === "added" ? 4 : 5, "readers"),
  );
  collect(
    (text) => code(text).match(/\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b(?!\s*\()/g) ?? [],
    (name, side, line) =>
      side !== "both" &&
      symbol(name, side === "added" ? "now used here" : "no longer used here", line, 2.5, "tests of it"),
  );
  return [...subjects, ...addedEntries(file, new Set(lines))];
}

const entryPattern =
  /^\s*(case\s+|when\s+|[{[(|]\s*)?(?:["']([\w./:-]{3,})["']|(?:\w+(?:\.|::))*([A-Z]\w{2,}))\s*(:|,|=>|->|$)/;

/** A new entry among like ones: a `case`, a row of a table, an item of a list. */
function addedEntries(file: ChangedFile, code: Set<DiffLine>): Subject[] {
  // The list of a package's exports handles nothing.
  if (posix.basename(file.path) === factsOf(file.path)?.packageFile) return [];
  return file.hunks.flatMap(({ lines }) => {
    const entries = lines.flatMap((line) => {
      const [, lead = "", literal, symbol, end] = entryPattern.exec(line.text) ?? [];
      const key = literal ?? symbol;
      // `Role: x` or `"type": x` is a field of some object, unless its name says more.
      const isField = end === ":" && !isDistinctive(key ?? "");
      const isEntry = /case|when/.test(lead) || (literal ? !isField : isDistinctive(symbol ?? ""));
      return key && isEntry
        ? [{ line, key, isLiteral: !!literal, form: `${indentOf(line.text)} ${lead.trim()} ${!literal}` }]
        : [];
    });
    return entries.flatMap(({ line, key, isLiteral, form }): Subject[] => {
      if (line.kind !== "+" || !code.has(line) || entries.some((other) => other.key === key && other.line.kind !== "+"))
        return [];
      const siblings = unique(
        entries.filter((other) => other.line.kind === " " && other.form === form).map((other) => other.key),
      ).slice(0, maxSiblings);
      const [name, kind] = isLiteral ? [`"${key}"`, "literal" as const] : [key, "symbol" as const];
      return siblings.length > 1
        ? [{ name, change: "added", at: spanOfLine(file, line), kind, weight: 5, spellings: [key], siblings }]
        : [];
    });
  });
}
