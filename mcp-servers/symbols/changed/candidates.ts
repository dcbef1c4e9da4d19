import { posix } from "node:path";
import { holdsLine } from "../../../policies/index.js";
import { escapeRegex, flatMapAsync, groupBy, runsOf, unique, uniqueBy } from "../../../util/index.js";
import { type Match, roleOf, splitLines } from "../../repo/index.js";
import { codeFactsOf, familyOf, moduleName } from "../languages/index.js";
import { lineKey } from "../paths.js";
import { folderName, isKnownByType, reachOf } from "../resolve/occurrences.js";
import { pathsOf, type Workspace } from "../resolve/workspace.js";
import { hasWord } from "../source/expressions.js";
import { declares, isDistinctive, linesHolding } from "../source/words.js";
import { placeCost, repeatCost, useCost } from "./rank.js";
import { type Subject, wordsFor } from "./subject.js";

const maxFilesRead = 60;
const siblingReach = 40;

const reach = ({ declaration }: Subject) => (declaration ? reachOf(declaration) : "repository");

/** A search for `get` would read the whole repository, so a common name is looked for where its type or module is named. */
function anchorOf(subject: Subject): string | undefined {
  const { declaration } = subject;
  if (!declaration || wordsFor(subject).every(isDistinctive) || isKnownByType(declaration)) return undefined;
  const { owner, file, name } = declaration;
  if (owner) return owner;
  const folder = folderName(file.path);
  if (file.facts.modules === "folder" && folder) return `${folder}.${name}`;
  return file.facts.modules === "file" && name.length < 6 ? moduleName(file.path) : undefined;
}

export function searchWords(subject: Subject): string[] {
  if (reach(subject) !== "repository") return [];
  const anchor = anchorOf(subject);
  return anchor ? [anchor] : wordsFor(subject);
}

/** The lines, in head, that hold one of the words and are within the subject's reach. */
async function linesWith(workspace: Workspace, subject: Subject): Promise<Match[]> {
  const words = wordsFor(subject);
  const home = subject.declaration?.file.path ?? subject.at.path;
  const found = await flatMapAsync(searchWords(subject), (word) => workspace.mentions(word));
  if (reach(subject) === "repository" && !anchorOf(subject)) return found;
  const inFolder =
    reach(subject) === "folder" || (reach(subject) !== "file" && codeFactsOf(home)?.modules === "folder")
      ? await workspace.filesIn(posix.dirname(home))
      : [];
  const paths = unique([home, ...inFolder, ...pathsOf(found)]).filter((path) => familyOf(path) === familyOf(home));

  const read = paths.sort((a, b) => placeCost(a, home) - placeCost(b, home)).slice(0, maxFilesRead);
  return flatMapAsync(read, async (path) => linesHolding(path, await workspace.text(path), words, hasWord));
}

/**
 * A member that the change only sets or uses is known by its name alone. If nothing here declares it, it is a
 * library's, and if the changed file does, then another file that does so too has a namesake of its own.
 */
function ours({ kind, declaration, siblings, name, at }: Subject, matches: Match[]): Match[] {
  if (kind !== "symbol" || declaration || siblings) return matches;
  const word = escapeRegex(name);
  const bare = new RegExp(`(?<![.>\\w])${word}\\b|\\b(self|this)(\\.|->)${word}\\s*[:=]`);
  const declaring = new Set(pathsOf(matches.filter(({ path, text }) => roleOf(path) === "source" && bare.test(text))));
  if (!declaring.size) return [];
  const isPrivate = declaring.has(at.path) && name !== name.toUpperCase();
  return isPrivate ? matches.filter(({ path }) => path === at.path || !declaring.has(path)) : matches;
}

export interface Candidate extends Match {
  /** Lower is more telling. */
  cost: number;
}

/**
 * Lines that may use the subject, going by their text, most telling first. `isNew` says which lines the change added.
 * `isUnique`: the name is distinctive, and nothing else in the repository declares it.
 */
export async function candidatesFor(
  workspace: Workspace,
  subject: Subject,
  isNew: (path: string, line: number) => boolean,
): Promise<{ candidates: Candidate[]; isUnique: boolean }> {
  const { at } = subject;
  const inside = ({ path, line }: Match) => !at.side && path === at.path && holdsLine(at, line);
  const found = ours(subject, await linesWith(workspace, subject)).filter((match) => !inside(match));
  const isUnique = wordsFor(subject).every(
    (word) => isDistinctive(word) && !found.some(({ path, text }) => path !== at.path && declares(text, word)),
  );
  const costOf = useCost(subject);
  // Searches for several words can each find the same line.
  const byFile = groupBy(uniqueBy(found, lineKey), ({ path }) => path);
  const all = await flatMapAsync([...byFile], async ([path, matches]) => {
    const lines = matches
      .flatMap((match) => {
        const cost = isNew(match.path, match.line) ? undefined : costOf(match);
        return cost === undefined ? [] : [{ ...match, cost }];
      })
      .sort((a, b) => a.line - b.line);
    const kept = subject.siblings && lines.length ? withoutMember(lines, subject, await workspace.text(path)) : lines;
    return kept.sort((a, b) => a.cost - b.cost).map((one, index) => ({ ...one, cost: one.cost + repeatCost(index) }));
  });
  return { candidates: all.sort((a, b) => a.cost - b.cost), isUnique };
}

/** One line for each cluster that names several of the siblings, with no mention of the new member nearby. */
function withoutMember(
  matches: Candidate[],
  { siblings = [], spellings, declaration }: Subject,
  text: string,
): Candidate[] {
  const lines = splitLines(text);
  const gap = declaration?.kind === "field" ? 4 : siblingReach / 2;
  const clusters = runsOf(matches, (run, next) => next.line - (run.at(-1)?.line ?? 0) <= gap);
  return clusters.flatMap((cluster) => {
    const [first, last] = [cluster[0], cluster.at(-1)] as [Candidate, Candidate];
    const handled = siblings.filter((name) => cluster.some((match) => hasWord(match.text, name)));
    const nearby = lines.slice(Math.max(first.line - siblingReach, 0), last.line + siblingReach).join("\n");
    return handled.length >= Math.min(siblings.length, 3) && !spellings.some((name) => hasWord(nearby, name))
      ? [first]
      : [];
  });
}
