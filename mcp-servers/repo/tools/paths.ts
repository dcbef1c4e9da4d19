import { basename, normalize } from "node:path/posix";
import { distance } from "fastest-levenshtein";
import { inGlobs } from "../../../util/glob.js";
import { printable } from "../text.js";

/** The listed path that was meant, allowing for `./`, a leading slash, backslashes and a diff's `a/` or `b/`. */
export function findPath(asked: string, paths: string[]): string | undefined {
  const tidy = normalize(asked.trim().replaceAll("\\", "/")).replace(/^\//, "");
  return [asked, tidy, tidy.replace(/^[ab]\//, "")].find((path) => paths.includes(path));
}

/** A sentence that names up to three paths like the one asked for, or nothing. */
export function suggestPaths(asked: string, paths: string[]): string {
  const wanted = asked.slice(-300).toLowerCase();
  const name = basename(wanted);
  const stem = (file: string) => file.replace(/(?<=.)\.\w+$/, "");
  const scored = paths.flatMap((path) => {
    const other = basename(path).toLowerCase();
    const gap = other === name ? 0 : stem(other) === stem(name) ? 1 : distance(name, other);
    return gap <= Math.max(1, name.length / 4) ? [{ path, gap, far: distance(wanted, path.toLowerCase()) }] : [];
  });
  scored.sort((a, b) => a.gap - b.gap || a.far - b.far);
  const best = scored.filter(({ gap }) => gap === scored[0]?.gap).slice(0, 3);
  return best.length ? ` Did you mean ${best.map(({ path }) => printable(path)).join(" or ")}?` : "";
}

/** The paths under a file name, folder or glob. A name or glob that matches nothing from the root may match deeper. */
export function pathsUnder(glob: string | undefined, paths: string[]): string[] {
  const wanted = glob?.trim().replace(/^\.?\/|^\.$/, "");
  if (!wanted) return paths;
  const direct = /^\*[^/]*$/.test(wanted) ? [] : inGlobs(paths, [wanted]);
  return direct.length ? direct : inGlobs(paths, [`**/${wanted}`]);
}
