import { LRUCache } from "lru-cache";
import picomatch from "picomatch";
import { InputError } from "./errors.js";
import { getOrCompute } from "./memoize.js";
import { countMatches } from "./text.js";

export const isGlob = (text: string): boolean => /[*?[{]/.test(text);

/** `./a`, `/a` and `a/` all mean `a`. */
export const withoutOuterSlashes = (glob: string): string => glob.replace(/^\.?\/|\/$/g, "");

const wildcardsIn = (text: string) => countMatches(text, /\*+/g);

/** Matching backtracks, so its time grows with the length of a path to the power of the wildcards. */
function refuseIfSlow(glob: string): void {
  if (
    wildcardsIn(glob) > 8 ||
    glob.split("/").some((step) => wildcardsIn(step) > 4) ||
    /[*+]\([^)]*[*+|(]/.test(glob)
  ) {
    throw new InputError(
      `the glob ${glob.slice(0, 80)} is too complex: use at most 4 wildcards in a name and 8 in all, and no repeated group`,
    );
  }
}

/**
 * A glob starts at the repository's root, but `*.ext` holds at any depth. A folder covers all that is under it,
 * and a path such as `app/[id]/page.tsx` stands for itself, whatever it would mean as a glob.
 */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const tidy = (glob: string) => withoutOuterSlashes(glob.replace(/\\(?=\w)/g, "/").replace(/^\*[^/*]*$/, "**/$&"));
  const names = new Set([...globs, ...globs.map(tidy)]);
  const patterns = globs.map(tidy).filter(isGlob);
  for (const pattern of patterns) refuseIfSlow(pattern);
  const matches = picomatch([...patterns, ...patterns.map((pattern) => `${pattern}/**`)], {
    dot: true,
    nonegate: true,
  });
  const isNamed = (path: string): boolean =>
    names.has(path) || (path.includes("/") && isNamed(path.slice(0, path.lastIndexOf("/"))));
  return (path) => isNamed(path) || matches(path);
}

/** A pattern of `.gitattributes`. It has no braces or groups, and one that fits a folder says nothing of the files in it. */
export function attributeMatcher(pattern: string): (path: string) => boolean {
  const glob = (pattern.includes("/") ? pattern : `**/${pattern}`)
    .replace(/^\/(?=.)/, "")
    .replace(/(?<=[^/*])\*{2,}|\*{2,}(?=[^/*])/g, "*")
    .replace(/\/\*\*$/, "/**/*")
    .replace(/(?<!\\)[(){}|+]/g, "\\$&");
  refuseIfSlow(glob.replace(/\\./g, "_"));
  return picomatch(glob, { dot: true, nonegate: true, posix: true });
}

/** Compiling takes far longer than matching, and callers ask about thousands of paths in turn. */
const compiled = new LRUCache<string, (path: string) => boolean>({ max: 1000 });

export const matchesGlob = (path: string, globs: string[]): boolean =>
  getOrCompute(compiled, JSON.stringify(globs), () => globMatcher(globs))(path);

/** No globs means no limit. */
export const inGlobs = (paths: string[], globs?: string[]): string[] =>
  globs?.length ? paths.filter(globMatcher(globs)) : paths;
