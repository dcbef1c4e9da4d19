import type { Edit, Finding } from "../../policies/index.js";

/** Every edit of a finding's fix, its own lines first. Empty when it has no checked fix. */
export function patchOf({ path, fromLine, toLine, side, suggestion, evidence, edits = [] }: Finding): Edit[] {
  if (suggestion === undefined || side) return [];
  return [{ path, fromLine, toLine, quote: evidence[0]?.quote ?? "", replacement: suggestion }, ...edits];
}

/** Empty text stands for no lines, not for one blank line. */
export const replacementLines = ({ replacement }: Pick<Edit, "replacement">): string[] =>
  replacement ? replacement.split(/\r?\n/) : [];
