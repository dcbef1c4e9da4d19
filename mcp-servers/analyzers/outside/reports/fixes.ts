import type { Span } from "../../../../policies/index.js";
import { lineAt, memoize, type Splice, sharedEnds, splicedApart } from "../../../../util/index.js";
import { type Change, splitLines } from "../../../repo/index.js";
import { applyEdits, refuseUnsafe } from "../../edits/apply.js";
import { checkSyntax } from "../../edits/syntax.js";
import { Refusal, type Rewrite } from "../../edits/types.js";
import type { Hit } from "../../types.js";
import { realBytes } from "./place.js";
import type { Diagnostic, Position, TextEdit } from "./types.js";

/** Each fix means parsing its file again. */
const maxFixes = 200;

/** Gives hits their tool's own fixes, as whole lines. One that does not fit the file or breaks its syntax is left out. */
export function fixReader(change: Change): (hit: Hit, fix: Diagnostic["fix"]) => Promise<Hit> {
  const realText = memoize(async (path) => new TextDecoder().decode(await realBytes(change.head, path)));
  let count = 0;
  return async (hit, { edits, source } = {}) => {
    if (!edits?.length || ++count > maxFixes) return hit;
    const text = await realText(hit.path);
    if (source !== undefined && source.replace(/^\uFEFF/, "") !== text) return hit;
    try {
      const rewrites = rewritesOf(hit, edits, text);
      for (const rewrite of rewrites) refuseUnsafe(rewrite, change);
      const [file] = await applyEdits(rewrites, change.head);
      const shown = splitLines(file?.before ?? "");
      const isAsShown = ({ original, fromLine }: Rewrite) =>
        original.every((line, at) => line === shown[fromLine - 1 + at]);
      if (!file || !rewrites.every(isAsShown)) return hit;

      const checked = [`by ${hit.tool ?? "the analyzer"}`, checkSyntax([file])];
      const [own, ...others] = rewrites.map(({ original, patched, ...span }) => {
        return { ...span, quote: original.join("\n"), replacement: patched.join("\n") };
      });
      const lines = own && { fromLine: own.fromLine, toLine: own.toLine, suggestion: own.replacement };
      return { ...hit, ...lines, checked, edits: others.length ? others : undefined };
    } catch (error) {
      if (error instanceof Refusal) return hit;
      throw error;
    }
  };
}

/** The first covers the hit and the edits beside it. Each other edit, such as a new import, has its own. */
function rewritesOf({ path, fromLine, toLine }: Span, edits: TextEdit[], text: string): Rewrite[] {
  const placed = edits.map((edit) => ({ ...edit, start: offsetOf(edit.start, text), end: offsetOf(edit.end, text) }));
  const isNear = ({ start, end }: Splice) => lineAt(text, start) <= toLine + 1 && lineAt(text, end) >= fromLine - 1;
  const far = placed.filter((edit) => !isNear(edit));
  const lineOf = ({ start }: Splice) => Math.min(lineAt(text, start), splitLines(text).length);
  return [
    rewriteOf({ path, fromLine, toLine }, placed.filter(isNear), text),
    ...far.map((edit) => rewriteOf({ path, fromLine: lineOf(edit), toLine: lineOf(edit) }, [edit], text)),
  ];
}

/** The fewest lines that hold the span and all that the edits change. */
function rewriteOf(span: Span, edits: Splice[], text: string): Rewrite {
  const edited = splicedApart(text, edits);
  if (edited === undefined) throw new Refusal("it is for another version of the file");
  const [old, now] = [splitLines(text), splitLines(edited)];
  let above = sharedEnds(old.slice(0, span.fromLine - 1), now).start;
  const below = sharedEnds(old.slice(span.toLine).reverse(), now.slice(above).reverse()).start;
  // One empty line, as text, would read as no line at all.
  if (now.length - above - below === 1 && !now[above] && above) above--;
  const [original, patched] = [old.slice(above, old.length - below), now.slice(above, now.length - below)];
  return { path: span.path, fromLine: above + 1, toLine: old.length - below, original, patched };
}

function offsetOf(position: Position, text: string): number {
  if (typeof position === "number") return position;
  const lines = text.split("\n", position.line);
  // The line after the last is the end of the file.
  if (lines.length < position.line) return lines.length + 1 === position.line ? text.length : -1;
  const line = (lines.pop() ?? "").replace(/\r$/, "");
  const width = position.column - 1;
  const before = {
    "utf-8": () => Buffer.from(line).subarray(0, width).toString(),
    "utf-16": () => line.slice(0, width),
    character: () => [...line].slice(0, width).join(""),
  }[position.unit]();
  return position.line < 1 ? -1 : lines.reduce((sum, each) => sum + each.length + 1, before.length);
}
