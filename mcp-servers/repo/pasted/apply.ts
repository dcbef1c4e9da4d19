import type { Pair } from "../compare.js";
import { textOf } from "../read-entry.js";
import { joinLines, splitLines } from "../text.js";
import { type Entry, isFile, modes, type Tree, textEntry } from "../tree.js";
import type { FilePatch, PatchHunk } from "./parse.js";

const opposite = { "+": "-", "-": "+", " ": " " } as const;

/** The patches that undo these. */
export function reversed(patches: FilePatch[]): FilePatch[] {
  return patches.toReversed().map((patch) => ({
    ...patch,
    path: patch.oldPath,
    oldPath: patch.path,
    creates: patch.deletes,
    deletes: patch.creates,
    oldMode: patch.newMode,
    newMode: patch.oldMode,
    hunks: patch.hunks.map(({ oldStart, newStart, kinds, texts, oldEndsBare, newEndsBare }) => ({
      oldStart: newStart,
      newStart: oldStart,
      kinds: kinds.map((kind) => opposite[kind]),
      texts,
      oldEndsBare: newEndsBare,
      newEndsBare: oldEndsBare,
    })),
    undoes: !patch.undoes,
  }));
}

/** Undefined unless every patch applies. `fit` grows with the lines that matched, and falls when they had moved. */
export async function applyPatches(tree: Tree, patches: FilePatch[]) {
  const entries = await tree.entries();
  const pairs = new Map<string, Pair>();
  const pairAt = (path: string): Pair =>
    pairs.get(path) ?? { path, oldPath: path, before: entries.get(path), after: entries.get(path) };
  let fit = 0;
  for (const patch of patches) {
    const source = pairAt(patch.oldPath);
    const moves = patch.path !== patch.oldPath;
    if (patch.creates === Boolean(source.after)) return undefined;
    if (moves && Boolean(pairAt(patch.path).after) !== Boolean(patch.copies && patch.undoes)) return undefined;

    const mode = patch.newMode ?? source.after?.mode ?? modes.file;
    let after: Entry | undefined = source.after && { ...source.after, mode };
    const text = patch.creates ? "" : await textOf(source.after);
    const opaque = opaqueEntry(patch, mode);
    if (opaque) after = opaque;
    // A file that cannot be read here is reported as such, and does not cost the others their context.
    else if (text !== undefined) {
      const applied = applyHunks(text, patch.hunks);
      if (!applied || (patch.deletes && applied.text && patch.hunks.length)) return undefined;
      fit += applied.fit;
      after = textEntry(applied.text, mode);
    }
    if (patch.oldMode && patch.oldMode === source.after?.mode) fit++;

    if (patch.copies && patch.undoes) pairs.set(patch.oldPath, { ...source, after: undefined });
    else if (patch.copies) pairs.set(patch.path, { ...pairAt(patch.path), after });
    else {
      if (moves) pairs.set(patch.oldPath, { path: patch.oldPath, oldPath: patch.oldPath });
      pairs.set(patch.path, { ...source, path: patch.path, after: patch.deletes ? undefined : after });
    }
  }
  return { fit, pairs: [...pairs.values()].filter(({ before, after }) => before ?? after) };
}

/** Stands for content that a diff does not show. Undefined for text. */
export const opaqueEntry = ({ binary }: FilePatch, mode: string): Entry | undefined =>
  binary || !isFile({ mode }) ? { mode, load: async () => ({ bytes: Buffer.alloc(1), size: 1 }) } : undefined;

function applyHunks(text: string, hunks: PatchHunk[]): { text: string; fit: number } | undefined {
  const lines = splitLines(text);
  // Chat windows and mail programs drop the spaces at the end of a line.
  const trimmed = lines.map((line) => line.trimEnd());
  const parts: string[][] = [];
  let endsBare = text !== "" && !text.endsWith("\n");
  let [done, drift, fit] = [0, 0, 0];
  for (const hunk of hunks) {
    const written = hunk.texts.filter((_, index) => hunk.kinds[index] !== "+");
    const old = written.map((line) => line.trimEnd());
    const fitsAt = (at: number) =>
      at >= done && at + old.length <= lines.length && old.every((line, index) => line === trimmed[at + index]);
    const stated = hunk.oldStart - 1;
    const start = nearest(stated + drift, lines.length, fitsAt);
    if (start === undefined) return undefined;
    drift = start - stated;
    const exact = written.filter((line, index) => line === lines[start + index]);
    fit += (old.length + exact.length) / (drift ? 100 : 1);

    let at = start;
    const replacement = hunk.kinds.flatMap((kind, index) => {
      if (kind === "+") return hunk.texts[index] ?? "";
      at++;
      return kind === " " ? (lines[at - 1] ?? "") : [];
    });
    parts.push(lines.slice(done, start), replacement);
    done = at;
    if (done === lines.length) {
      if (endsBare === hunk.oldEndsBare) fit += 0.5;
      endsBare = hunk.newEndsBare;
    }
  }
  const result = joinLines([...parts, lines.slice(done)].flat());
  return { text: endsBare ? result.slice(0, -1) : result, fit };
}

function nearest(start: number, length: number, fitsAt: (at: number) => boolean): number | undefined {
  for (let distance = 0; distance <= Math.max(start, length - start); distance++) {
    if (fitsAt(start + distance)) return start + distance;
    if (fitsAt(start - distance)) return start - distance;
  }
  return undefined;
}
