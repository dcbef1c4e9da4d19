import type { Config } from "../../policies/index.js";
import { globMatcher } from "../../util/glob.js";
import type { Change } from "../repo/index.js";

/**
 * A test of whether the config takes a path out of review. Both names of a moved file must be ignored, or a move into
 * an ignored folder would hide an edit.
 */
export function ignoredIn({ files }: Pick<Change, "files">, config: Config): (path: string) => boolean {
  const matches = globMatcher(config.ignore);
  const kept = new Set(
    files.flatMap(({ path, oldPath }) => (matches(path) && matches(oldPath) ? [] : [path, oldPath])),
  );
  return (path) => !kept.has(path) && matches(path);
}
