import type { Rewrite } from "../../mcp-servers/analyzers/edits/types.js";
import { type Edit, type Finding, quoteOf } from "../../policies/index.js";

/** Every edit of a finding's fix, its own lines first. Empty when it has no checked fix. */
export function patchOf(finding: Finding): Edit[] {
  const { path, fromLine, toLine, side, suggestion, edits = [] } = finding;
  if (suggestion === undefined || side) return [];
  return [{ path, fromLine, toLine, quote: quoteOf(finding), replacement: suggestion }, ...edits];
}

/** Empty text stands for no lines, not for one blank line. */
export const replacementLines = ({ replacement }: Pick<Edit, "replacement">): string[] =>
  replacement ? replacement.split(/\r?\n/) : [];

/** An edit with its lines before and after. */
export const rewriteOf = (edit: Edit): Edit & Rewrite => ({
  ...edit,
  original: edit.quote.split("\n"),
  patched: replacementLines(edit),
});

/** A finding's fix, in the form that `applyEdits` takes. */
export const rewritesOf = (finding: Finding) => patchOf(finding).map(rewriteOf);
