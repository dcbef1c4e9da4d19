import { overlaps, type Span, widened } from "../../policies/index.js";

/** The same path and side, and ranges that overlap or lie one line apart. What has no place is nowhere. */
export const samePlace = (a?: Span, b?: Span): boolean => !!a && !!b && overlaps(widened(a, 1), b);

/**
 * The largest one-to-one matching, as a map from comment to reference. `candidates[c]` lists the references that
 * comment `c` fits. Taking the first fit would make the score depend on the comments' order.
 */
export function oneToOne(candidates: number[][]): Map<number, number> {
  const holder = new Map<number, number>();
  const place = (comment: number, tried: Set<number>): boolean =>
    (candidates[comment] ?? []).some((reference) => {
      if (tried.has(reference)) return false;
      tried.add(reference);
      const rival = holder.get(reference);
      if (rival !== undefined && !place(rival, tried)) return false;
      holder.set(reference, comment);
      return true;
    });
  for (const comment of candidates.keys()) place(comment, new Set());
  return new Map([...holder].map(([reference, comment]) => [comment, reference]));
}
