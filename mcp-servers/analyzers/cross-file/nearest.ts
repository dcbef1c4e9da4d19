import { distance } from "fastest-levenshtein";
import { sharedWords, wordsOf } from "../../symbols/index.js";

/**
 * The real name that is most like a wrong one, if any is like it at all.
 * `isSlip`: they differ by a letter or two, or only in case, as a typing error does.
 * `isKin`: one is the other with a word put after it.
 */
export function nearest(wrong: string, names: string[]): { name: string; isSlip: boolean; isKin: boolean } | undefined {
  const plain = (name: string) => name.toLowerCase().replace(/[_-]/g, "");
  const [best] = names
    .filter((name) => name !== wrong)
    .map((name) => ({ name, edits: distance(plain(wrong), plain(name)) }))
    .sort((a, b) => a.edits - b.edits);
  if (!best) return undefined;
  const stemOf = (name: string) => wordsOf(name).slice(0, -1).join("");
  const kin = names.find(
    (name) =>
      Math.min(name.length, wrong.length) > 5 && (stemOf(wrong) === plain(name) || stemOf(name) === plain(wrong)),
  );
  const isSlip = best.edits <= Math.min(2, Math.floor(wrong.length / 4));
  if (kin && !isSlip) return { name: kin, isSlip, isKin: true };
  const sharesWord = sharedWords(best.name, wrong).some((word) => word.length > 2);
  return isSlip || sharesWord || best.edits <= wrong.length / 2 ? { name: best.name, isSlip, isKin: false } : undefined;
}

const hintOpening = "; the nearest";

/** Ends a title with what may have been meant. */
export const hint = (meant: string | undefined, kind: "name" | "file" = "name"): string =>
  !meant ? "" : kind === "name" ? `${hintOpening} name is \`${meant}\`` : `${hintOpening} is ${meant}`;

export const withoutHint = (title: string): string => title.split(hintOpening)[0] ?? title;
