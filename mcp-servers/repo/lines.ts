import { lineSpan, type Span } from "../../policies/finding.js";
import { memoize } from "../../util/index.js";
import type { Change, ChangedFile, DiffLine, Hunk, Side } from "./types.js";

export const sides = ["base", "head"] as const;

const filesByPath = memoize(({ files }: Change) => new Map(files.map((file) => [file.path, file])), new WeakMap());

export const changedFile = (change: Change, path: string): ChangedFile | undefined => filesByPath(change).get(path);

export const pathOn = ({ path, oldPath }: ChangedFile, side: Side): string => (side === "head" ? path : oldPath);

/** A span names its side only if that is base. */
export const spanSide = (side: Side): Span["side"] => (side === "base" ? side : undefined);

/** The sign of the lines that only this side has. */
export const signOf = (side: Side): DiffLine["kind"] => (side === "base" ? "-" : "+");

export const lineOn = ({ oldLine, newLine }: DiffLine, side: Side): number => (side === "base" ? oldLine : newLine);

/** On the side that has the line. */
export const numberOf = ({ kind, oldLine, newLine }: DiffLine): number => (kind === "-" ? oldLine : newLine);

export const spanOfLine = (file: ChangedFile, { kind, oldLine, newLine }: DiffLine): Span =>
  kind === "-" ? { ...lineSpan(file.oldPath, oldLine), side: "base" } : lineSpan(file.path, newLine);

/** The lines of a file's hunks that bear one of these signs; with no sign, all of them. */
export const linesOf = ({ hunks }: Pick<ChangedFile, "hunks">, ...signs: DiffLine["kind"][]): DiffLine[] =>
  hunks.flatMap(({ lines }) => (signs.length ? lines.filter(({ kind }) => signs.includes(kind)) : lines));

export const addedLines = (file: Pick<ChangedFile, "hunks">): Set<number> =>
  new Set(linesOf(file, "+").map(({ newLine }) => newLine));

/** A test of whether the change adds a line of head. */
export function isAddedIn({ files }: Pick<Change, "files">): (path: string, line: number) => boolean {
  const added = new Map(files.map((file) => [file.path, addedLines(file)]));
  return (path, line) => added.get(path)?.has(line) ?? false;
}

export const extentOn = (hunk: Hunk, side: Side): [start: number, length: number] =>
  side === "head" ? [hunk.newStart, hunk.newLines] : [hunk.oldStart, hunk.oldLines];

export function holdsLines(hunk: Hunk, { fromLine, toLine, side }: Omit<Span, "path">): boolean {
  const [start, length] = extentOn(hunk, side ?? "head");
  return start <= fromLine && toLine < start + length;
}

/** On the base side, a span may name a renamed file by its old path. */
export const isFileOf = (span: Span, { path, oldPath }: ChangedFile): boolean =>
  span.path === path || (span.side === "base" && span.path === oldPath);

/** Whether one hunk holds all of these lines. */
export const inDiff = (span: Span, { files }: Pick<Change, "files">): boolean =>
  files.some((file) => isFileOf(span, file) && file.hunks.some((hunk) => holdsLines(hunk, span)));
