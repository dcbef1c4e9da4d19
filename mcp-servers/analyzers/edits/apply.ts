import { groupBy, unsafeCharacter } from "../../../util/index.js";
import { type Change, inDiff, isMasked, maskSecrets, type Snapshot, splitLines } from "../../repo/index.js";
import { clipLine } from "../../tool.js";
import { repair } from "./repair.js";
import { type LineEdit, type PatchedFile, Refusal, type Rewrite } from "./types.js";

/** More is a rewrite, which nobody should accept with one click. */
const maxLines = 80;

/** Mends an edit's form, and refuses one that could not be written back safely. */
export async function repairEdit(edit: LineEdit, change: Change): Promise<Rewrite> {
  const { path, fromLine, toLine } = edit;
  const text = await change.head.read(path);
  if (text === undefined) throw new Refusal("its file is not a text file of this version");
  const lines = splitLines(text);
  if (fromLine > toLine || toLine > lines.length) throw new Refusal(`the file has no lines ${fromLine}-${toLine}`);

  const original = lines.slice(fromLine - 1, toLine);
  const patched = repair(edit.replacement, original, fromLine, lines);
  const rewrite = { path, fromLine, toLine, original, patched };
  refuseUnsafe(rewrite, change);
  return rewrite;
}

export function refuseUnsafe(rewrite: Rewrite, change: Change): void {
  const { original, patched } = rewrite;
  const replacement = patched.join("\n");
  if (Math.max(original.length, patched.length) > maxLines) throw new Refusal(`it is longer than ${maxLines} lines`);
  if (isMasked(original.join("\n")) || isMasked(maskSecrets(replacement))) throw new Refusal("its lines hold a secret");
  if (original.some((line) => clipLine(line) !== line))
    throw new Refusal("a line is too long to have been shown whole");
  if (unsafeCharacter.test(replacement)) throw new Refusal("it holds control characters");
  // Between the hunks of a bare diff, the snapshot holds empty lines that the real file does not.
  if (change.partial && !inDiff(rewrite, change)) throw new Refusal("the diff lacks some of its lines");
}

/** The files that the edits change. */
export function applyEdits(rewrites: Rewrite[], head: Snapshot): Promise<PatchedFile[]> {
  const changing = rewrites.filter(({ original, patched }) => original.join("\n") !== patched.join("\n"));
  const byPath = groupBy(changing, ({ path }) => path);
  return Promise.all([...byPath].map(async ([path, own]) => patchFile(path, (await head.read(path)) ?? "", own)));
}

function patchFile(path: string, before: string, own: Rewrite[]): PatchedFile {
  const old = splitLines(before);
  const rewrites: PatchedFile["rewrites"] = [];
  let lines: string[] = [];
  let copied = 0;
  for (const rewrite of own.toSorted((a, b) => a.fromLine - b.fromLine)) {
    if (rewrite.fromLine <= copied) throw new Refusal(`two of its edits overlap in ${path}`);
    lines = lines.concat(old.slice(copied, rewrite.fromLine - 1), rewrite.patched);
    const now = { path, fromLine: lines.length - rewrite.patched.length + 1, toLine: lines.length };
    rewrites.push({ ...rewrite, now });
    copied = rewrite.toLine;
  }
  const after = lines.concat(old.slice(copied)).join("\n") + (before.endsWith("\n") ? "\n" : "");
  return { path, before, after, rewrites };
}
