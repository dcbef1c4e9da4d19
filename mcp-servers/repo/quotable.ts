import { memoize } from "../../util/index.js";
import { clipLine } from "../tool.js";
import { readLines } from "./snapshot.js";
import type { Snapshot } from "./types.js";

/** The lines of a snapshot's files as findings quote them, and as those quotes are looked up again. */
export const quotableIn = memoize(
  (snapshot: Snapshot) => memoize(async (path) => (await readLines(snapshot, path)).map(clipLine)),
  new WeakMap(),
);
