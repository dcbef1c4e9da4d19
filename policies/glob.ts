import picomatch from "picomatch";

/** As in `.gitignore`, a folder covers all that is under it. Dot files are ordinary files. */
export function matchesGlob(path: string, globs: string[]): boolean {
  const patterns = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, "")).filter(Boolean);
  return (
    patterns.length > 0 && picomatch.isMatch(path, [...patterns, ...patterns.map((p) => `${p}/**`)], { dot: true })
  );
}
