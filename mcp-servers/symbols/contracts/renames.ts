import type { Span } from "../../../policies/index.js";
import { escapeRegex, groupBy } from "../../../util/index.js";
import { type Change, type ChangedFile, changedFile, linesOf, roleOf } from "../../repo/index.js";
import { familyOf } from "../languages/index.js";
import { pathsOf } from "../resolve/workspace.js";
import { declares, isAside, isDistinctive, sharedWords } from "../source/words.js";
import type { Mentions } from "./consumers.js";
import { migrations, replacedLines } from "./forms.js";
import type { Break } from "./types.js";

/** One word put for another, in several files. */
interface Rename {
  name: string;
  to: string;
  places: (Span & { text: string })[];
}

/** With so many files renamed for each that is left, it does not matter how often that one holds the name. */
const filesPerLeftFile = 3;
const tokens = /([A-Za-z_]\w*(?:-\w+)*)/;

const filesOf = (lines: { path: string }[]) => pathsOf(lines).length;

/** The lines that differ from the ones they replace in one word alone. */
function replacementsIn(file: ChangedFile) {
  const added = new Map(linesOf(file, "+").map(({ newLine, text }) => [newLine, text]));
  const replaced = replacedLines(file);
  return linesOf(file, "-").flatMap(({ text, oldLine }) => {
    if (isAside(text)) return [];
    const line = replaced.get(oldLine) ?? 0;
    const [before = [], after = []] = [text, added.get(line) ?? ""].map((one) =>
      one.replace(/\s+/g, " ").split(tokens),
    );
    if (before.length !== after.length) return [];
    const [pair, another] = new Set(before.flatMap((word, at) => (word === after[at] ? [] : `${word}\n${after[at]}`)));
    return pair && !another ? { pair, path: file.path, fromLine: line, toLine: line, text } : [];
  });
}

export function renamesIn({ files }: Change): Rename[] {
  const replacements = files.filter(({ role }) => role === "source").flatMap(replacementsIn);
  return [...groupBy(replacements, ({ pair }) => pair)].flatMap(([pair, places]) => {
    const [name = "", to = ""] = pair.split("\n");
    // A new version or size is another thing, not another name.
    const [stem = "", newStem] = [name, to].map((word) => word.replace(/\d/g, ""));
    const isRenamed = isDistinctive(stem) && /^[\w-]+$/.test(name) && stem !== newStem;
    return isRenamed && filesOf(places) > 1 ? { name, to, places } : [];
  });
}

/** The places that a rename left out, if they are few and the new name really is new. */
export function stoppedShort({ name, to, places }: Rename, { of, isNew }: Mentions, change: Change): Break[] {
  const whole = (word: string) => {
    const pattern = new RegExp(`(?<![\\w-])${escapeRegex(word)}(?![\\w-])`);
    return of(word).filter(({ text }) => pattern.test(text));
  };
  const left = whole(name).filter(({ path }) => !migrations.test(path) && roleOf(path) === "source");
  const [first] = places;
  const isFew = left.length <= places.length || filesOf(left) * filesPerLeftFile <= filesOf(places);
  if (!first || !left.length || !isFew || left.some(isNew) || !whole(to).every(isNew)) return [];

  // While the old name is declared, callers have only switched from one thing to another.
  if (left.some(({ path, text }) => familyOf(path) && declares(text, name))) return [];

  // A compiler speaks for identifiers, and `cross-file` does where there is none. A string has only its spelling.
  const quoted = new RegExp(`["'\`]${escapeRegex(name)}["'\`]`);
  const isShared = filesOf(places.filter(({ text }) => quoted.test(text))) > 1;
  const isAlone = left.every(
    ({ path, text }) => path === left[0]?.path && !changedFile(change, path) && quoted.test(text),
  );
  const isAlike = sharedWords(to, name).length > 0;
  const { path, fromLine, toLine } = first;
  const consumers = left.map((use) => ({ ...use, proven: isShared && isAlone && isAlike }));
  return [{ kind: "rename", noun: "name", name, to, at: { path, fromLine, toLine }, consumers }];
}
