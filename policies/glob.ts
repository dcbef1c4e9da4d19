import picomatch from "picomatch";

/** A glob starts at the repository's root, but `*.ext` holds at any depth. A folder covers all that is under it. */
export function matchesGlob(path: string, globs: string[]): boolean {
  const patterns = globs
    .map((glob) =>
      glob
        .replace(/\\(?=\w)/g, "/")
        .replace(/^\*[^/*]*$/, "**/$&")
        .replace(/^\.?\/|\/$/g, ""),
    )
    .filter(Boolean)
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  return patterns.length > 0 && picomatch.isMatch(path, patterns, { dot: true });
}
