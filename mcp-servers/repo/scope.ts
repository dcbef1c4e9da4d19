import { realpathSync } from "node:fs";
import { isAbsolute, posix, relative, sep } from "node:path";
import { isPolicyFile } from "../../policies/index.js";
import { globMatcher } from "../../util/glob.js";
import { attempt, InputError, plural, someOf, unique } from "../../util/index.js";
import { type Pair, swapSides } from "./compare.js";
import { followedBy, uncommittedPairs } from "./differences.js";
import type { Repository } from "./repository.js";
import { branchOf, countCommits, type Range, resolveRange, shortName } from "./revisions.js";
import { isMachineMade } from "./roles.js";
import { printable } from "./text.js";
import type { Change, ChangedFile, ChangeSource, Scope } from "./types.js";

interface Covered {
  source: ChangeSource;
  range: Range;
  commits: number;
  /** The staged or uncommitted work that is part of the change. */
  work: Pair[];
  takesWork: boolean;
  isCheckedOut: boolean;
  /** The whole change. */
  pairs: Pair[];
}

const maxNames = 3;
const effectOf = "the effect of";

/** Whether an entry of `leftOut` is code, and not the effect of edited settings. */
export const isCodeLeftOut = (entry: string): boolean => !entry.startsWith(effectOf);

/** Says what a change covers, and what its author might take to be covered though it is not. */
export async function scopeOf(repository: Repository, covered: Covered): Promise<Scope> {
  const { source, range, pairs } = covered;
  const [text, unread] = await Promise.all([describe(repository, covered), workLeftOut(repository, covered)]);
  const unreadPaths = unread.map(({ path }) => path);
  const settings = unique([...pairs.map(({ path }) => path), ...unreadPaths].filter(isPolicyFile));
  const isWorkAlone = source.uncommitted && source.base === undefined;
  const commits =
    isWorkAlone &&
    (await resolveRange(repository, {}).then(
      (all) => countCommits(repository, all),
      () => 0,
    ));
  const leftOut = [
    commits && `${plural(commits, "commit")} of this branch`,
    range.unknown && `the commits of this branch (${range.unknown})`,
    unread.length && `${source.staged ? "unstaged" : "uncommitted"} work in ${someOf(unreadPaths, maxNames)}`,
    settings.length &&
      `${effectOf} ${someOf(settings, maxNames)}, since settings, rules and deviations are read from ${range.baseName}`,
  ];
  return { text, leftOut: leftOut.filter((each) => typeof each === "string") };
}

async function describe(repository: Repository, { source, range, commits, work, takesWork }: Covered) {
  if (source.staged) return "the staged changes";
  if (source.commit !== undefined) return `commit ${shortName(range.head ?? "")}`;
  const named = source.head === "HEAD" ? undefined : source.head;
  const head = shortName(named ?? (await branchOf(repository)) ?? "HEAD");
  if (takesWork && !commits && (work.length || [head, "HEAD"].includes(range.baseName))) return "the uncommitted work";
  const parts = [commits && plural(commits, "commit"), work.length && "uncommitted work"].filter(Boolean);
  return `${head} against ${range.baseName}${parts.length ? ` (${parts.join(" and ")})` : ""}`;
}

/** What the working tree holds beyond the reviewed version, when that version is the one checked out. */
async function workLeftOut(repository: Repository, covered: Covered): Promise<Pair[]> {
  const { source, range, work, takesWork, isCheckedOut } = covered;
  const isTaken = takesWork && !source.staged;
  if (isTaken || !isCheckedOut) return [];
  return followedBy(work.map(swapSides), await uncommittedPairs(repository, range.head, 0));
}

/** Narrows a change to some files, folders or globs, named from the folder in which the repository was opened. */
export async function withinPaths(change: Change, paths: string[] = [], { layout }: Repository): Promise<Change> {
  if (!paths.length) return change;
  const all = [...(await change.head.list()), ...change.files.map(({ oldPath }) => oldPath)];
  const matchers = paths.map((path) => {
    // A deleted file or a glob has no real path.
    const inside = isAbsolute(path)
      ? relative(layout.root ?? "", attempt(() => realpathSync(path)) ?? path)
      : layout.prefix + path;
    const glob = posix.normalize(inside.replaceAll(sep, "/"));
    const matches = globMatcher([/^\.\/?$/.test(glob) ? "**" : glob]);
    if (all.some(matches)) return matches;
    throw new InputError(`"${printable(path)}" is neither a revision nor a path that git sees in this repository`);
  });
  const isWanted = ({ path, oldPath }: ChangedFile) => matchers.some((matches) => matches(path) || matches(oldPath));
  const others = change.files.filter((file) => !isWanted(file)).map(({ path }) => path);
  const { text, leftOut } = change.scope ?? { text: "the change", leftOut: [] };
  return {
    ...change,
    files: change.files.filter(isWanted),
    narrowed: others.length > 0,
    scope: {
      text: `${paths.length > maxNames ? plural(paths.length, "path") : paths.join(", ")} of ${text}`,
      leftOut: others.length ? [`the changes to ${someOf(others, maxNames)}`, ...leftOut] : leftOut,
    },
    removedSecrets: async () => ((await change.removedSecrets?.()) ?? []).filter(({ file }) => isWanted(file)),
  };
}

/** Files that a person would read. */
export const readableFiles = ({ files }: Change): ChangedFile[] =>
  files.filter(({ role, hunks }) => hunks.length && !isMachineMade(role));
