import { commitIdPattern } from "../../util/index.js";
import type { Repository } from "./repository.js";
import type { Entry } from "./tree.js";

/** Lists the paths that differ, with their modes and blobs. */
export const rawListing = ["-z", "--raw", "--no-abbrev", "--no-renames"];

const idOrRow = new RegExp(String.raw`(${commitIdPattern})\0|:+([^\0]*)\0([^\0]*)\0`, "g");

/** Reads that listing. A side without the path is undefined. In a log, `commit` is the id above the row. */
export function* rawRows(repository: Repository, output: string) {
  let commit = "";
  for (const [, id, row, path = ""] of output.matchAll(idOrRow)) {
    commit = id ?? commit;
    if (!row) continue;
    // Each parent's mode and the commit's own, then their blobs, then the kind of change.
    const fields = row.split(" ");
    const sides = (fields.length - 1) / 2;
    const entries = fields
      .slice(0, sides)
      .map((mode, side): Entry | undefined =>
        Number(mode) ? repository.entry(mode, fields[sides + side] ?? "") : undefined,
      );
    yield { commit, path, before: entries.slice(0, -1), after: entries.at(-1) };
  }
}
