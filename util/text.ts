import { attempt } from "./errors.js";

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

/** `lineAt` for offsets that never fall, in one pass over the text. */
export function lineCounter(text: string): (offset: number) => number {
  let [line, nextBreak] = [1, text.indexOf("\n")];
  return (offset) => {
    for (; nextBreak >= 0 && nextBreak < offset; line++) nextBreak = text.indexOf("\n", nextBreak + 1);
    return line;
  };
}

/** A text that is cut says so. */
export const clip = (text: string, maxLength: number, mark = "…"): string =>
  text.length > maxLength ? text.slice(0, maxLength) + mark : text;

export const capitalised = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());

export const withoutSpace = (code: string): string => code.replace(/\s+/g, "");

/** One line with single spaces, cut without a mark if a length is given. */
export const singleLine = (text: string, maxLength?: number): string =>
  text.replace(/\s+/g, " ").trim().slice(0, maxLength);

/** `a, b and 3 more` */
export const someOf = (names: string[], most: number, separator = ", "): string =>
  names.slice(0, most).join(separator) + (names.length > most ? ` and ${names.length - most} more` : "");

export const countMatches = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** Undefined if the text is not JSON. */
export const parseJson = <T = unknown>(text: string): T | undefined => attempt(() => JSON.parse(text));

export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export const nameCharacter = /[\p{L}\p{N}_$]/u;

const nameOrNumber = new RegExp(`${nameCharacter.source}+`, "gu");

/** Every word that could be a name, in order. */
export const wordsInCode = (code = ""): string[] => code.match(nameOrNumber) ?? [];

export const identifier = new RegExp(`[\\p{L}_$]${nameCharacter.source}*`, "gu");

/** Control characters and direction overrides, which make a text look other than it is. */
export const unsafeCharacter = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/u;

/** Whether a path's last parts are these. */
export const endsInPath = (path: string, tail: string): boolean => `/${path}`.endsWith(`/${tail}`);

/** The path that ends in these names, if just one does. */
export function onlyEndingIn(paths: string[], tail: string): string | undefined {
  const [only, other] = paths.filter((path) => path.endsWith(`/${tail}`));
  return other ? undefined : only;
}

/** For a pattern: a whole id, by SHA-256 or SHA-1. */
export const commitIdPattern = "(?:[0-9a-f]{64}|[0-9a-f]{40})";

const beforeCommitId = "^(?:commit|From) ";

/** The first line of a commit in the output of `git log` or `git format-patch`. */
export const commitStart = new RegExp(`${beforeCommitId}${commitIdPattern}\\b`);

/** The id that a text starts with. It may be abbreviated, which is too little to find a commit's start by. */
export const commitIdOf = (text: string): string | undefined => new RegExp(`${beforeCommitId}(\\w+)`).exec(text)?.[1];

export const shortCommit = (commit: string): string => commit.slice(0, 10);

/** As short as git shows it in a terminal. */
export const abbreviatedCommit = (commit: string): string => commit.slice(0, 7);

/** `text` in place of the offsets from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Makes edits that are in order of their start. One that starts inside another only widens that one. */
export function spliced(text: string, edits: Splice[]): string {
  let [result, done] = ["", 0];
  for (const edit of edits) {
    if (edit.start >= done) result += text.slice(done, edit.start) + edit.text;
    done = Math.max(done, edit.end);
  }
  return result + text.slice(done);
}

/** Makes edits given in any order. Undefined if two overlap, or one does not fit the text. */
export function splicedApart(text: string, edits: Splice[]): string | undefined {
  const ordered = edits.toSorted((a, b) => a.start - b.start || a.end - b.end);
  const fits = ({ start, end }: Splice, at: number) =>
    (ordered[at - 1]?.end ?? 0) <= start && start <= end && end <= text.length;
  return ordered.every(fits) ? spliced(text, ordered) : undefined;
}

/** A path as it stands in a URL. */
export const encodePath = (path: string): string => path.split("/").map(encodeURIComponent).join("/");

export const isLfsPointer = (text: string): boolean => text.startsWith("version https://git-lfs");
