import type { Span } from "../../../policies/index.js";
import { groupBy } from "../../../util/index.js";

/** A slip that is made all over a file is said once. The other places are its evidence. */
export const onePerFile = <Place extends Span>(places: Place[]): Place[] =>
  [...groupBy(places, ({ path }) => path).values()].flatMap(([first, ...others]) =>
    first ? { ...first, evidence: others.map(({ path, fromLine, toLine }) => ({ path, fromLine, toLine })) } : [],
  );
