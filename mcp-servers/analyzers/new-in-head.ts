import { flatMapAsync, getOrCompute, memoize } from "../../util/index.js";
import { addedLines, type ChangedFile, splitLines } from "../repo/index.js";
import type { SourceFile } from "../symbols/index.js";
import { changedFiles, isAcknowledged } from "./changed-code.js";
import { eachSource, freshLines, type Remark } from "./rule-check.js";
import type { CheckContext } from "./types.js";

/** A fault that belongs to a name, wherever the lines are. */
export interface Named extends Remark {
  name: string;
  /** A costlier look, taken only once the fault is known to be new. It gives what is left to say, if anything. */
  refine?(context: CheckContext): Promise<Named | undefined>;
}
type Finder = (source: SourceFile, file: ChangedFile) => Named[];
/** Turns the new faults of one file into fewer remarks. */
type Combiner = (found: Named[], source: SourceFile, file: ChangedFile) => Remark[];

/**
 * What `find` sees in head and not in base, so the line may be an old one whose last use was removed.
 * A fault that came along with moved code is not new either.
 */
export const newInHead = (find: Finder, combine: Combiner = (found) => found) =>
  eachSource(async (source, file, context) => {
    const found = find(source, file);
    if (!found.length) return [];
    const [added, fresh] = [addedLines(file), freshLines(context.change, file)];
    const isMoved = ({ fromLine }: Named) => added.has(fromLine) && !fresh.has(fromLine);
    const here = await namesInBase(find, [file], context);
    const anywhere = found.some(isMoved) ? await namesInBase(find, changedFiles(context, ["source"]), context) : here;
    const lines = splitLines(source.text);
    const introduced: Named[] = [];
    for (const each of found) {
      if ((isMoved(each) ? anywhere : here).has(each.name) || isAcknowledged(lines, each.fromLine)) continue;
      const refined = each.refine ? await each.refine(context) : each;
      if (refined) introduced.push({ scope: "file", ...refined });
    }
    return combine(introduced, source, file);
  });

const baseNames = memoize((_: SourceFile) => new Map<Finder, string[]>(), new WeakMap());

async function namesInBase(find: Finder, files: ChangedFile[], { symbols }: CheckContext): Promise<Set<string>> {
  const names = await flatMapAsync(files, async (file) => {
    const base = await symbols.file(file.oldPath, "base");
    return base ? getOrCompute(baseNames(base), find, () => find(base, file).map(({ name }) => name)) : [];
  });
  return new Set(names);
}
