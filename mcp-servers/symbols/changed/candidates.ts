import { posix } from "node:path";
import { type Match, roleOf, splitLines } from "../../repo/index.js";
import { familyOf } from "../languages/index.js";

import { moduleName, reachOf } from "../resolve/occurrences.js";
import { closeness, groupBy, pathsOf, type Workspace } from "../resolve/workspace.js";
import { escapeRegex, wordPattern } from "../source/expressions.js";
import { isDistinctive, looksLikeComment, looksLikeImport } from "../source/words.js";
import { isConfig } from "./config-keys.js";
import type { Subject } from "./subject.js";

const maxFilesRead = 60;
const siblingReach = 40;

const reach = ({ declaration }: Subject) => (declaration ? reachOf(declaration) : "repository");

/** A search for `get` would read the whole repository, so a common name is looked for where its type or module is named. */
function anchorOf(subject: Subject): string | undefined {
  const { declaration, siblings, spellings } = subject;
  if (
    !declaration ||
    (siblings ?? spellings).every(isDistinctive) ||
    declaration.kind === "type" ||
    declaration.isConstructor
  )
    return undefined;
  const { owner, file, name } = declaration;
  if (owner) return owner;
  if (file.language === "go") return `${posix.basename(posix.dirname(file.path))}.${name}`;
  return file.facts.modules === "file" && name.length < 6 ? moduleName(file.path) : undefined;
}

export function searchWords(subject: Subject): string[] {
  if (reach(subject) !== "repository") return [];
  const anchor = anchorOf(subject);
  return anchor ? [anchor] : (subject.siblings ?? subject.spellings);
}

/** The lines, in head, that hold one of the words and are within the subject's reach. */
async function linesWith(workspace: Workspace, subject: Subject, words: string[]): Promise<Match[]> {
  const home = subject.declaration?.file.path ?? subject.at.path;
  const found = (await Promise.all(searchWords(subject).map((word) => workspace.mentions(word)))).flat();
  if (reach(subject) === "repository" && !anchorOf(subject)) return found;
  const inFolder =
    reach(subject) === "folder" || (reach(subject) !== "file" && familyOf(home) === "go")
      ? (await workspace.index()).byFolder.get(posix.dirname(home))
      : [];
  const paths = [...new Set([home, ...(inFolder ?? []), ...pathsOf(found)])].filter(
    (path) => familyOf(path) === familyOf(home),
  );
  const patterns = words.map(wordPattern);
  const read = paths
    .sort((a, b) => placeCost(a, home) - placeCost(b, home))
    .slice(0, maxFilesRead)
    .map(async (path) => {
      const whole = (await workspace.read(path)) ?? "";
      if (!words.some((word) => whole.includes(word))) return [];
      return splitLines(whole).flatMap((text, index) =>
        patterns.some((pattern) => text.search(pattern) >= 0) ? [{ path, line: index + 1, text }] : [],
      );
    });
  return (await Promise.all(read)).flat();
}

/** Lower is more telling: other source files, then its own, then tests. */
export function placeCost(path: string, home: string): number {
  const role = roleOf(path) === "source" ? (/(^|\/)(examples?|samples?|benchmarks?|docs?)\//i.test(path) ? 6 : 0) : 10;
  return (
    role +
    (path === home ? 1.5 : 0) +
    (familyOf(path) || isConfig(path) ? 0 : 2) -
    Math.min(closeness(path, home), 8) / 10
  );
}

const views = /\.(vue|svelte|astro|cshtml|razor|xaml|erb|jsp|m|mm|scala|groovy)$/;

function plausible(subject: Subject, words: string[], { path, text }: Match): boolean {
  if (
    !["source", "test"].includes(roleOf(path)) ||
    text.length > 1000 ||
    looksLikeComment(text) ||
    looksLikeImport(text)
  )
    return false;
  const family = familyOf(path);
  const word = `(?:${words.map(escapeRegex).join("|")})`;
  if (subject.kind === "key") return path !== subject.at.path && (!!family || subject.change !== "key added");
  if (subject.kind === "symbol")
    return family === familyOf(subject.at.path) || (views.test(path) && words.every(isDistinctive));
  // Prose that happens to hold a word is no use of it.
  const isPlain = words.some((one) => /^[\w-]+$/.test(one));
  if (!family)
    return !isPlain || words.every((one) => isDistinctive(one) && (isConfig(path) || one === one.toUpperCase()));
  return !isPlain || new RegExp(`["'\`]${word}["'\`,]`).test(text);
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

/** Lines that may use the subject, going by their text, most telling first. `isNew` says which lines the change added. */
export async function candidatesFor(
  workspace: Workspace,
  subject: Subject,
  isNew: (match: Match) => boolean,
): Promise<Match[]> {
  const words = subject.siblings ?? subject.spellings;
  const { at } = subject;
  const inside = ({ path, line }: Match) => !at.side && path === at.path && at.fromLine <= line && line <= at.toLine;
  const lines = ours(subject, await linesWith(workspace, subject, words)).filter(
    (match) => !isNew(match) && !inside(match) && plausible(subject, words, match),
  );
  const byFile = groupBy(
    new Map(lines.map((match) => [`${match.path} ${match.line}`, match])).values(),
    ({ path }) => path,
  );
  const scored = [...byFile].map(async ([path, matches]) => {
    const ordered = matches.sort((a, b) => a.line - b.line);
    const kept = subject.siblings ? withoutMember(ordered, subject, (await workspace.read(path)) ?? "") : ordered;
    const cost = placeCost(path, at.path);
    return kept.map((match, index) => ({
      match,
      cost: cost + Math.min(index, 4) - (decides.test(match.text) ? 0.7 : 0),
    }));
  });
  return (await Promise.all(scored))
    .flat()
    .sort((a, b) => a.cost - b.cost)
    .map(({ match }) => match);
}

/** A line that branches on a value is where a changed meaning shows. */
const decides = /\b(if|case|switch|match|when|while)\b|[=!]=|=>/;

/** One line for each cluster that names several of the siblings, with no mention of the new member nearby. */
function withoutMember(matches: Match[], { siblings = [], spellings, declaration }: Subject, text: string): Match[] {
  const lines = splitLines(text);
  const clusters: Match[][] = [];
  for (const match of matches) {
    const last = clusters.at(-1);
    if (last && match.line - (last.at(-1)?.line ?? 0) <= (declaration?.kind === "field" ? 4 : siblingReach / 2))
      last.push(match);
    else clusters.push([match]);
  }
  return clusters.flatMap((cluster) => {
    const [first, last] = [cluster[0], cluster.at(-1)] as [Match, Match];
    const handled = siblings.filter((name) => cluster.some((match) => wordPattern(name).test(match.text)));
    const nearby = lines.slice(Math.max(first.line - siblingReach, 0), last.line + siblingReach).join("\n");
    return handled.length >= Math.min(siblings.length, 3) && !spellings.some((name) => wordPattern(name).test(nearby))
      ? [first]
      : [];
  });
}
