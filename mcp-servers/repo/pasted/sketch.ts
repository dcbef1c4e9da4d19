import type { Pair } from "../compare.js";
import { joinLines } from "../text.js";
import { modes, textEntry } from "../tree.js";
import { opaqueEntry } from "./apply.js";
import type { FilePatch } from "./parse.js";

/** One line of a file. Both versions share the lines that stay, so a later patch can fill in the earlier version. */
type Line = { text: string };

interface Sketch {
  patches: [FilePatch, ...FilePatch[]];
  before: Line[];
  after: Line[];
}

/** Files as far as the diff shows them: each line at its number, and empty lines between. */
export function sketchPairs(patches: FilePatch[]): Pair[] {
  const sketches = new Map<string, Sketch>();
  for (const patch of patches) {
    const earlier = patch.copies ? undefined : sketches.get(patch.oldPath);
    earlier?.patches.push(patch);
    if (earlier) sketches.delete(patch.oldPath);
    const sketch = earlier ?? { patches: [patch], before: [], after: [] };
    sketches.set(patch.path, sketch);
    draw(sketch, patch);
  }
  return [...sketches].flatMap(([path, { patches, before, after }]) => {
    const [first] = patches;
    const last = patches.at(-1) ?? first;
    const entry = (lines: Line[], mode = modes.file) =>
      opaqueEntry(last, mode) ?? textEntry(joinLines(lines.map(({ text }) => text)), mode);
    const isNew = first.creates || first.copies;
    if (isNew && last.deletes) return [];
    return {
      path,
      oldPath: isNew ? path : first.oldPath,
      before: isNew ? undefined : entry(before, first.oldMode),
      after: last.deletes ? undefined : entry(after, last.newMode),
      shapes: patches.length === 1 ? first.hunks : undefined,
    };
  });
}

function draw(sketch: Sketch, { hunks }: FilePatch): void {
  const old = sketch.after;
  const lineAt = (index: number): Line => {
    while (old.length <= index) {
      const unknown = { text: "" };
      old.push(unknown);
      sketch.before.push(unknown);
    }
    return old[index] as Line;
  };
  const after: Line[] = [];
  let at = 0;
  for (const { oldStart, kinds, texts } of hunks) {
    while (at < oldStart - 1) after.push(lineAt(at++));
    for (const [index, kind] of kinds.entries()) {
      const line = kind === "+" ? { text: "" } : lineAt(at++);
      line.text = texts[index] ?? "";
      if (kind !== "-") after.push(line);
    }
  }
  sketch.after = after.concat(old.slice(at));
}
