import { addedLines, type ChangedFile, splitLines } from "../../repo/index.js";
import type { SourceFile } from "../../symbols/index.js";
import { changedFiles, isAcknowledged } from "../changed-code.js";
import type { CheckContext } from "../types.js";
import { eachSource, freshLines, type Remark } from "./habit.js";

/** A fault that belongs to a name, wherever the lines are. */
export interface Named extends Remark {
  name: string;
  /** A costlier test, made only once the fault is known to be new. */
  confirm?(context: CheckContext): Promise<boolean>;
}
type Finder = (source: SourceFile, file: ChangedFile) => Named[];

/**
 * What `find` sees in head and not in base, so the line may be an old one whose last use was removed.
 * A fault that came along with moved code is not new either.
 */
export const newInHead = (find: Finder) =>
  eachSource(async (source, file, context) => {
    const found = find(source, file);
    if (!found.length) return [];
    const [added, fresh] = [addedLines(file), freshLines(context.change, file)];
    const isMoved = ({ fromLine }: Named) => added.has(fromLine) && !fresh.has(fromLine);
    const here = await namesInBase(find, [file], context);
    const anywhere = found.some(isMoved) ? await namesInBase(find, changedFiles(context, ["source"]), context) : here;
    const lines = splitLines(source.text);
    const remarks: Remark[] = [];
    for (const each of found) {
      const { name, confirm, ...remark } = each;
      if ((isMoved(each) ? anywhere : here).has(name) || isAcknowledged(lines, remark.fromLine)) continue;
      if (!confirm || (await confirm(context))) remarks.push({ ...remark, scope: "file" });
    }
    return remarks;
  });

const baseNames = new WeakMap<SourceFile, Map<Finder, string[]>>();

async function namesInBase(find: Finder, files: ChangedFile[], { symbols }: CheckContext): Promise<Set<string>> {
  const names = files.map(async (file) => {
    const base = await symbols.file(file.oldPath, "base");
    if (!base) return [];
    const known = baseNames.get(base) ?? new Map<Finder, string[]>();
    baseNames.set(base, known.set(find, known.get(find) ?? find(base, file).map(({ name }) => name)));
    return known.get(find) ?? [];
  });
  return new Set((await Promise.all(names)).flat());
}

const uncommented = new WeakMap<SourceFile, string>();

/** The text with plain comments blanked. Strings and doc comments stay, since both can use a name. */
export function usableText(source: SourceFile): string {
  let text = uncommented.get(source);
  if (text !== undefined) return text;
  text = "";
  for (const { start, end } of source.comments) {
    const comment = source.text.slice(start, end);
    const counts = /^(\/\*\*|\/\/[/!]|# type:)|@jsx/.test(comment);
    text += source.text.slice(text.length, start) + (counts ? comment : " ".repeat(comment.length));
  }
  text += source.text.slice(text.length);
  uncommented.set(source, text);
  return text;
}

/** Where a name stands as a whole word, other than as a member of something else. */
export function mentions(text: string, name: string, { language }: SourceFile): number[] {
  const found: number[] = [];
  // In PHP a dot joins strings.
  const joined = language === "php" ? /\w$/ : /(\w|[\w)\]]\.)$/;
  for (let at = text.indexOf(name); name && at >= 0; at = text.indexOf(name, at + 1)) {
    if (!joined.test(text.slice(Math.max(0, at - 2), at)) && !/\w/.test(text[at + name.length] ?? "")) found.push(at);
  }
  return found;
}
