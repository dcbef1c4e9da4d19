import { posix } from "node:path";
import type { SgNode } from "@ast-grep/napi";
import type { Span } from "../../policies/index.js";
import { type ChangedFile, type FileRole, type Hunk, roleOf } from "../repo/index.js";
import { factsOf, type Side } from "../symbols/index.js";
import { ignoredIn } from "./ignored.js";
import type { CheckContext } from "./types.js";

/** The changed text files with one of these roles, less those that the config ignores. Deleted ones are included. */
export function changedFiles(
  { change, policy }: Pick<CheckContext, "change" | "policy">,
  roles: FileRole[],
): ChangedFile[] {
  const isIgnored = ignoredIn(change, policy.config);
  return change.files.filter(
    (file) => file.kind === "text" && file.hunks.length > 0 && roles.includes(file.role) && !isIgnored(file.path),
  );
}

/** False when only the hunks of a file are known. A bare diff still shows all of a new file. */
export const isWhole = ({ change }: CheckContext, file: ChangedFile): boolean =>
  !change.partial || file.status === "added";

/** The hunk that adds (in base: removes) one of these lines, or takes away (adds) a line between them. */
export function hunkTouching(
  file: ChangedFile,
  { fromLine, toLine }: Omit<Span, "path">,
  side: Side,
): Hunk | undefined {
  const [own, number] = side === "head" ? (["+", "newLine"] as const) : (["-", "oldLine"] as const);
  return file.hunks.find((hunk) => {
    const [start, length] = side === "head" ? [hunk.newStart, hunk.newLines] : [hunk.oldStart, hunk.oldLines];
    if (toLine < start || fromLine > start + length) return false;
    return hunk.lines.some(
      (line) => line.kind !== " " && line[number] <= toLine && line[number] >= fromLine + (line.kind === own ? 0 : 1),
    );
  });
}

export const withoutSpace = (code: string): string => code.replace(/\s+/g, "");

/** Whether a node is in a test that stands in the file that it tests. */
export function inInlineTest(path: string, node: SgNode): boolean {
  const isMarked = factsOf(path)?.inlineTests?.isMarked;
  return !!isMarked && [node, ...node.ancestors()].some(isMarked);
}

const suppression =
  /noqa|nosec|nolint|nosonar|(eslint|rubocop|pylint|resharper|phpcs)[-: ]+disable|(biome|phpstan|ts)-ignore|@Suppress|#\[(allow|expect)\(|pragma warning disable/i;

/** Whether the author has already answered a linter on this line or the one above. */
export const isAcknowledged = (lines: string[], line: number): boolean =>
  lines.slice(Math.max(0, line - 2), line).some((text) => suppression.test(text));

/** The source files of the same type that stand nearest to a path in base. They show the habits of its home. */
export async function neighboursOf({ change }: CheckContext, path: string, count: number): Promise<string[]> {
  const others = (await change.base.list()).filter((other) => other !== path && other.endsWith(posix.extname(path)));
  const place = others.filter((other) => other < path).length;
  const isBeside = (other: string) => posix.dirname(other) === posix.dirname(path);
  return others
    .map((other, index) => ({ other, distance: Math.abs(index + 0.5 - place) + (isBeside(other) ? 0 : others.length) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, 3 * count)
    .map(({ other }) => other)
    .filter((other) => roleOf(other) === "source")
    .slice(0, count);
}
