import { stripVTControlCharacters } from "node:util";
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { commitIdOf, commitStart, InputError, messageOf, sharedEnds, sizeText } from "../../../util/index.js";
import { type HunkShape, readHunkHeader } from "../hunks.js";
import { limits } from "../limits.js";
import { maskSecrets } from "../secrets/find.js";
import { printable } from "../text.js";
import { isSafePath, modes } from "../tree.js";

export interface PatchHunk extends HunkShape {
  texts: string[];
  /** That side has no final newline. */
  oldEndsBare: boolean;
  newEndsBare: boolean;
}

export interface FilePatch {
  path: string;
  oldPath: string;
  creates: boolean;
  deletes: boolean;
  copies: boolean;
  binary: boolean;
  /** Set on a patch that was turned around. */
  undoes?: boolean;
  oldMode?: string;
  newMode?: string;
  hunks: PatchHunk[];
}

/** The patches in order, with the commit messages and the last commit id that the text carries. */
export function parseDiff(input: string): { patches: FilePatch[]; messages: string[]; commit?: string } {
  const size = Buffer.byteLength(input);
  if (size > limits.diffBytes) {
    throw new InputError(`the diff is ${sizeText(size)}, over the limit of ${sizeText(limits.diffBytes)}`);
  }
  const text = tidy(input);
  const commits = text.split(new RegExp(`(?=${commitStart.source})`, "m"));
  // `git log` puts the newest commit first, `git format-patch` last.
  if (isFromLog(text)) commits.reverse();
  const patches = commits.flatMap(patchesIn);
  if (!patches.length && text.trim()) throw new InputError(whyNoDiff(text));
  const commit = commitIdOf(commits.at(-1) ?? "");
  return { patches, messages: commits.map(messageIn), commit };
}

const isFromLog = (text: string) => text.startsWith("commit ");

/** Undoes what terminals, editors and chat windows do to a diff. */
function tidy(input: string): string {
  let text = input.replace(/^\uFEFF/, "").replace(input.includes("\n") ? /\r{1,2}\n/g : /\r/g, "\n");
  // Content lines start with a sign, so an escape at the start of a line is colour.
  if (text.startsWith("\x1b[") || text.includes("\n\x1b["))
    text = stripVTControlCharacters(text).replaceAll("\r\n", "\n");
  const margin = /^([ \t>]*)(?:diff --git |--- .*\n\1\+\+\+ )/m.exec(text)?.[1];
  if (margin && !/^@@ -\d/m.test(text))
    text = text.replace(new RegExp(`^(?:${margin}|${margin.trimEnd()}$)`, "gm"), "");
  return withoutStraySpaces(text.replace(/^\s*\n/, ""));
}

/** A line of spaces after a whole hunk, as an indented script or a selection leaves it, would read as context. */
function withoutStraySpaces(text: string): string {
  /** Of the hunk's two sides together. */
  let linesLeft = -1;
  const isKept = (line: string) => {
    const header = readHunkHeader(line);
    if (header) linesLeft = header.oldLines + header.newLines;
    else if (linesLeft === 0 && /^ \s*$/.test(line)) return false;
    else if (!line.startsWith("\\")) linesLeft -= /^[+-]/.test(line) ? 1 : 2;
    return true;
  };
  return text.split("\n").filter(isKept).join("\n");
}

const indexOfNonFile = new RegExp(String.raw`^index \w+\.\.\w+ (${modes.symlink}|${modes.submodule})$`, "gm");

function patchesIn(text: string): FilePatch[] {
  if (/^diff --(?:cc|combined) /m.test(text)) {
    throw new InputError("this is the combined diff of a merge; make one against a parent: git diff COMMIT^ COMMIT");
  }
  const isGit = /^diff --git /m.test(text);
  if (/^Only in .*: /m.test(text) && /^diff -/m.test(text) && !isGit) {
    throw new InputError('the diff leaves out added or deleted files ("Only in …"); make it with diff -ruN');
  }
  const prefixed = /^diff --git "?(\w)\/.* "?(?!\1)\w\//m.test(text);
  // The parser knows git's headers only in their usual spelling.
  const usual = text
    .replace(/^diff --git (?:("?)(.{1,999}) \1\2|("?)\w\/(.{1,999}) \3\w\/\4)$/gm, (_, q1, bare, q2, name) => {
      const quote = q1 ?? q2;
      return `diff --git ${quote}a/${bare ?? name} ${quote}b/${bare ?? name}`;
    })
    .replace(indexOfNonFile, "old mode $1\nnew mode $1")
    .replace(/^GIT binary patch$/gm, "Binary files differ")
    .replace(/^Binary files [^/\n]+\/(.{1,999}) and [^/\n]+\/\1 differ$/gm, (line, name) =>
      isGit ? line : `diff --git a/${name} b/${name}\n${line}`,
    );
  let parsed: StructuredPatch[];
  try {
    parsed = parsePatch(usual);
  } catch (error) {
    const cause = printable(maskSecrets(messageOf(error)).slice(0, 160));
    throw new InputError(`the diff is cut short or damaged: ${cause}`);
  }
  return parsed.flatMap((patch) => {
    const { oldFileName, newFileName, hunks } = patch;
    if (!hunks.length && !patch.isGit) return [];
    if (!oldFileName || !newFileName) throw new InputError("the diff names no file: it needs its --- and +++ lines");
    const headerOnly = !hunks.length;
    const saysEnough = patch.isBinary || patch.isRename || patch.isCopy || patch.oldMode || patch.newMode;
    // Git writes the --- and +++ lines only when hunks follow.
    if (headerOnly && (!saysEnough || (patch.newHeader !== undefined && !patch.isBinary))) {
      throw new InputError(`the diff is cut short: it has no lines for ${printable(newFileName)}`);
    }
    const names = isGit
      ? [oldFileName, newFileName].map((name) => (prefixed || headerOnly ? name.replace(/^\w\//, "") : name))
      : plainNames(oldFileName, newFileName);
    return filePatch(patch, names);
  });
}

const nothing = "/dev/null";

/** `diff -u` compares two names for one file, such as `old/src/a.c` and `new/src/a.c`, or `a.c.orig` and `a.c`. */
function plainNames(oldName: string, newName: string): string[] {
  const partsOf = (name: string) => name.split(/[/\\]/).filter((part) => part && part !== ".");
  if (oldName === nothing) return [nothing, partsOf(newName.replace(/^b\//, "")).join("/")];
  if (newName === nothing) return [partsOf(oldName.replace(/^a\//, "")).join("/"), nothing];
  const [oldParts, newParts] = [partsOf(oldName), partsOf(newName)];
  const shared = sharedEnds(oldParts.toReversed(), newParts.toReversed()).start;
  const isPrefixed = oldParts[0] === "a" && newParts[0] === "b";
  const path = newParts.slice(shared ? -shared : Number(isPrefixed)).join("/");
  return [path, path];
}

function filePatch(patch: StructuredPatch, [oldName = "", newName = ""]: string[]): FilePatch {
  // `diff -N` dates an absent file at the start of the epoch.
  const isAbsent = (name: string, date = "") => name === nothing || /^(?:1970-01-01|1969-12-31) /.test(date);
  const path = newName === nothing ? oldName : newName;
  const oldPath = oldName === nothing ? path : oldName;
  const outside = [path, oldPath].find((name) => !isSafePath(name));
  if (outside !== undefined) throw new InputError(`the diff names a path outside the tree: ${printable(outside)}`);
  const hunks = patch.hunks.map(patchHunk);
  const isMisplaced = ({ oldStart, newStart }: PatchHunk, index: number) =>
    !(Math.max(oldStart, newStart) <= limits.diffLine) || oldStart < (hunks[index - 1]?.oldStart ?? 1);
  if (hunks.some(isMisplaced)) {
    throw new InputError(`the @@ lines of ${printable(path)} need line numbers, in order and under ${limits.diffLine}`);
  }
  // Hunks picked from a larger diff keep numbers that count the hunks left out.
  let growth = 0;
  for (const hunk of hunks) {
    hunk.newStart = hunk.oldStart + growth;
    for (const kind of hunk.kinds) growth += kind === "+" ? 1 : kind === "-" ? -1 : 0;
  }
  return {
    path,
    oldPath,
    creates: Boolean(patch.isCreate) || (isAbsent(oldName, patch.oldHeader) && !patch.hunks[0]?.oldLines),
    deletes: Boolean(patch.isDelete) || (isAbsent(newName, patch.newHeader) && !patch.hunks[0]?.newLines),
    copies: Boolean(patch.isCopy),
    binary: Boolean(patch.isBinary),
    oldMode: patch.oldMode,
    newMode: patch.newMode,
    hunks,
  };
}

function patchHunk({ oldStart, newStart, lines }: StructuredPatchHunk): PatchHunk {
  const hunk: PatchHunk = { oldStart, newStart, kinds: [], texts: [], oldEndsBare: false, newEndsBare: false };
  for (const line of lines) {
    const sign = line[0];
    if (sign === "\\") {
      hunk.oldEndsBare ||= hunk.kinds.at(-1) !== "+";
      hunk.newEndsBare ||= hunk.kinds.at(-1) !== "-";
    } else {
      hunk.kinds.push(sign === "+" || sign === "-" ? sign : " ");
      hunk.texts.push(line.slice(1).replace(/^\uFEFF/, ""));
    }
  }
  return hunk;
}

/** The commit message above a diff from `git show` or `git format-patch`. */
function messageIn(text: string): string {
  const [top = ""] = text.split(/^(?:---$|diff --git )/m, 1);
  if (isFromLog(top)) return (top.match(/(?<=^ {4}).*|^$/gm) ?? []).join("\n");
  const [, subject, body] = /^Subject: (?:\[[^\]]*\] )?(.*(?:\n .*)*)(?:\n.+)*([\s\S]*)/m.exec(top) ?? [];
  return subject ? `${decodeSubject(subject)}\n${body}` : "";
}

/** Git folds a long subject, and writes one that is not ASCII as quoted-printable words. */
const decodeSubject = (subject: string): string =>
  subject
    .replace(/\?=\n =\?UTF-8\?q\?/gi, "")
    .replaceAll("\n", "")
    .replace(/=\?UTF-8\?q\?(.*?)\?=/gi, (_, word: string) =>
      word.replace(/(?:=[0-9A-F]{2})+/g, (bytes) => Buffer.from(bytes.replaceAll("=", ""), "hex").toString()),
    );

function whyNoDiff(text: string): string {
  if (text.includes("\0")) return "the diff holds NUL bytes; if it is UTF-16, save it as UTF-8";
  if (/^(?:\*{15}|\d+(?:,\d+)?[acd]\d+(?:,\d+)?)$/m.test(text)) return "the diff is not in unified form; use diff -u";
  return "the text is not a diff: it has no ---, +++ and @@ lines, as git diff and diff -u write them";
}
