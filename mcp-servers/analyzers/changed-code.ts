import { posix } from "node:path";
import type { Span } from "../../policies/index.js";
import { holdsLine } from "../../policies/index.js";
import { memoize } from "../../util/index.js";
import {
  type Change,
  type ChangedFile,
  changedFile,
  extentOn,
  type FileRole,
  type Hunk,
  lineOn,
  linesOf,
  roleOf,
  signOf,
} from "../repo/index.js";
import { type Side, Workspace } from "../symbols/index.js";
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

/** Those of them that head still has. */
export const editedFiles = (context: CheckContext, roles: FileRole[]): ChangedFile[] =>
  changedFiles(context, roles).filter(({ status }) => status !== "deleted");

const touchedIn = memoize((file: ChangedFile) => linesOf(file, "+", "-").map(({ newLine }) => newLine), new WeakMap());

/** The lines of a file in head that were added, or that now follow a removal. */
export function touchedLines(change: Change, path: string): number[] {
  const file = changedFile(change, path);
  return file ? touchedIn(file) : [];
}

export const touchesFile = (change: Change, path: string): boolean => touchedLines(change, path).length > 0;

/** Wider than `hunkTouching`: a removal just above the lines counts too. */
export const isTouched = (span: Span, change: Change): boolean =>
  touchedLines(change, span.path).some((line) => holdsLine(span, line));

/** False when only the hunks of a file are known. A bare diff still shows all of a new file. */
export const isWhole = ({ change }: CheckContext, file: ChangedFile): boolean =>
  !change.partial || file.status === "added";

/** The hunk that adds (in base: removes) one of these lines, or takes away (adds) a line between them. */
export function hunkTouching(
  file: ChangedFile,
  { fromLine, toLine }: Omit<Span, "path">,
  side: Side,
): Hunk | undefined {
  return file.hunks.find((hunk) => {
    const [start, length] = extentOn(hunk, side);
    if (toLine < start || fromLine > start + length) return false;
    return hunk.lines.some((line) => {
      const at = lineOn(line, side);
      return line.kind !== " " && at <= toLine && at >= fromLine + (line.kind === signOf(side) ? 0 : 1);
    });
  });
}

/** For a pattern: a comment that tells a type checker to let a line pass. */
export const typeCheckerMark = "@ts-(ignore|expect-error)|# *(type|pyright): *ignore\\b";

/** A comment or an annotation that tells some linter or compiler to keep quiet. */
export const suppression = new RegExp(
  [
    "\\b(noqa|nolint(nextline|begin)?|nosonar|nosec|nosemgrep|nopmd|noinspection|PRQA)\\b",
    "cppcheck-suppress|coverity\\[|\\blint ?(:ignore|-e)",
    "((es|ts|py|swift)lint|biome|rubocop|shellcheck|phpcs|phpstan|psalm|checkstyle|pyright|ReSharper)\\W+(disable|ignore|suppress|off\\b)",
    typeCheckerMark,
    "@ts-nocheck|@Suppress|SuppressMessage|#!?\\[(allow|expect)\\(",
    "pragma +(warning|\\w+ diagnostic)(?!\\W*(restore|pop))",
  ].join("|"),
  "i",
);

/** A line's leading comment or annotation, which speaks of the next line. A mark after code speaks of that code. */
const leadingMark = /^\s*(?:(?:\{?\/[/*]|\*\s|<!--|#(?!include|import|define|if)).*|[@[][^#/]*)/;
/** Marks after code that reach further: by their own word, into an open bracket, or over pylint's block. */
const reachesOn = /next-?line|[([]\s*(#|\/\/)|:\s*# *pylint/i;

/** Whether the author has already answered a linter about this line, on it or above it. */
export function isAcknowledged(lines: string[], line: number): boolean {
  const [above = "", own = ""] = [lines[line - 2], lines[line - 1]];
  return (
    suppression.test(own) || suppression.test(reachesOn.test(above) ? above : (leadingMark.exec(above)?.[0] ?? ""))
  );
}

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

/** Head, for the checks on single files. They share it, and so its index and its searches. */
export const workspaceOf = memoize(
  ({ change, symbols }: CheckContext) => new Workspace(change.head, symbols),
  new WeakMap(),
);
