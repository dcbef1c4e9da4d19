import picomatch from "picomatch";

/**
 * A folder covers all that is under it, and a path such as `app/[id]/page.tsx` stands for itself, whatever it would
 * mean as a glob. The globs are compiled once, since every path of the repository is tried.
 */
export function inGlobs(paths: string[], globs: string[] | undefined): string[] {
  if (!globs?.length) return paths;
  const names = new Set(globs.map((glob) => glob.replace(/^\.?\/|\/$/g, "")));
  const patterns = [...names].filter((name) => /[*?[{!]/.test(name));
  const matches = picomatch([...patterns, ...patterns.map((pattern) => `${pattern}/**`)], { dot: true });
  const isNamed = (path: string): boolean =>
    names.has(path) || (path.includes("/") && isNamed(path.slice(0, path.lastIndexOf("/"))));
  return paths.filter((path) => isNamed(path) || matches(path));
}
