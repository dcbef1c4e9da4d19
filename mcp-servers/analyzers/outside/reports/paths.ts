import { posix } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { groupBy, tally, unique } from "../../../../util/index.js";

export interface Origin {
  /** The top of the repository on the tool's machine, where that is known. */
  root?: string;
  /** Folders of the repository in which the tool may well have run. They decide between namesakes. */
  ranIn?: string[];
  /** A namesake that matters is not set aside for one that does not. */
  matters?(file: string): boolean;
}

/**
 * Maps the paths in one report to the repository's. The tool may have run on another machine or in a subfolder,
 * so paths are matched by their endings. The result holds several files only where the report cannot tell them apart.
 */
export function pathResolver(files: string[], reported: string[], origin: Origin = {}): (path: string) => string[] {
  const { root, ranIn = [], matters = () => false } = origin;
  const byName = groupBy(files, (file) => posix.basename(file).toLowerCase());

  /** Each file that the path may mean, with the folder that the tool would then have run in. */
  const readings = (path: string): Reading[] => {
    for (const spelling of spellings(path, root)) {
      const namesakes = byName.get(posix.basename(spelling).toLowerCase()) ?? [];
      for (const fold of [(text: string) => text, (text: string) => text.toLowerCase()]) {
        const found = namesakes.flatMap((file) => reading(fold(spelling), fold(file), file));
        if (found.length) return found;
      }
    }
    return [];
  };
  const all = new Map(unique(reported).map((path) => [path, readings(path)]));
  const votes = tally([...all.values()].flat().map(({ folder }) => folder));

  // The folder that explains most of the report wins; after that a likely folder, and then the longest match.
  return (path) => {
    const possible = all.get(path) ?? readings(path);
    const found = highest(possible, ({ folder }) => votes.get(folder) ?? 0);
    const likely = found.filter(({ folder }) => ranIn.some((each) => `${each}/` === folder));
    const longest = highest(found, ({ matched }) => matched);
    // Votes can mislead: a file that the repository ignores votes for the folder of its namesake.
    const exact = possible.filter(({ folder }) => folder === "");
    const mattering = (some: Reading[]) => some.filter(({ file }) => matters(file));
    const rivals = mattering(likely).length ? [] : mattering([...longest, ...exact]);
    return unique([...(likely.length ? likely : longest), ...rivals]).map(({ file }) => file);
  };
}

function highest(readings: Reading[], score: (reading: Reading) => number): Reading[] {
  const best = readings.reduce((top, each) => Math.max(top, score(each)), 0);
  return readings.filter((each) => score(each) === best);
}

interface Reading {
  file: string;
  folder: string;
  matched: number;
}

function reading(path: string, folded: string, file: string): Reading[] {
  if (path === folded) return [{ file, folder: "", matched: path.length + 1 }];
  if (path.endsWith(`/${folded}`)) return [{ file, folder: `-${path.slice(0, -folded.length)}`, matched: file.length }];
  const inner = path.replace(/^(\.\.\/|\/)+/, "");
  return folded.endsWith(`/${inner}`) ? [{ file, folder: folded.slice(0, -inner.length), matched: inner.length }] : [];
}

/** As written first, since a file's name may really hold a percent sign or a backslash. */
function spellings(path: string, root: string | undefined): string[] {
  const plain = path.replace(/^file:(\/\/[^/]*)?/i, "");
  return [plain, percentDecoded(plain)]
    .flatMap((text) => [text, text.replaceAll("\\", "/")])
    .map((text) => posix.normalize(root && text.startsWith(`${root}/`) ? text.slice(root.length + 1) : text));
}
