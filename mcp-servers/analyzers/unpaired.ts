import { groupBy } from "../../util/index.js";

/**
 * What is left of head's matches once each of base's has accounted for one that is alike. The likenesses are tried in
 * turn, so that code which only moved is paired before code that was edited in place.
 */
export function unpaired<Match>(head: Match[], base: Match[], ...likenesses: ((match: Match) => string)[]): Match[] {
  const left = new Set(base);
  return likenesses.reduce((matches, keyOf) => {
    const byKey = groupBy(left, keyOf);
    return matches.filter((match) => {
      const old = byKey.get(keyOf(match))?.pop();
      return !(old && left.delete(old));
    });
  }, head);
}
