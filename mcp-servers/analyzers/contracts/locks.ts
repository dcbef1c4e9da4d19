import { posix } from "node:path";
import { lineSpan } from "../../../policies/index.js";
import { escapeRegex, flatMapAsync, foldersAbove, getOrCompute, memoize, someOf, unique } from "../../../util/index.js";
import { type Change, changedFile, linesOf, readLines, roleOf, type Snapshot, spanOfLine } from "../../repo/index.js";
import type { Hit } from "../types.js";
import type { Files, LockFormat, Mismatch } from "./mismatches.js";
import { rules } from "./rules.js";

/** Each lock file, with the manifest beside it and its format and syntax. The formats are loaded on demand. */
const lockFiles = [
  { lock: "package-lock.json", manifest: "package.json", format: "npm", syntax: "json" },
  { lock: "npm-shrinkwrap.json", manifest: "package.json", format: "npm", syntax: "json" },
  { lock: "pnpm-lock.yaml", manifest: "package.json", format: "pnpm", syntax: "yaml" },
  { lock: "yarn.lock", manifest: "package.json", format: "yarn", syntax: "yarn" },
  { lock: "Cargo.lock", manifest: "Cargo.toml", format: "cargo", syntax: "toml" },
  { lock: "go.sum", manifest: "go.mod", format: "goSum", syntax: "lines" },
  { lock: "uv.lock", manifest: "pyproject.toml", format: "uv", syntax: "toml" },
  { lock: "poetry.lock", manifest: "pyproject.toml", format: "poetry", syntax: "toml" },
  { lock: "composer.lock", manifest: "composer.json", format: "composer", syntax: "json" },
] as const;
type LockFile = Pick<(typeof lockFiles)[number], "format" | "syntax"> & { lock: string };

const maxNamed = 5;

/** The lock files of the nearest folder that has any, from the manifest's own upward. */
function locksFor(manifest: string, paths: Set<string>): LockFile[] {
  const kinds = lockFiles.filter((kind) => kind.manifest === posix.basename(manifest));
  const locksIn = (folder: string) =>
    kinds.map((kind) => ({ ...kind, lock: posix.join(folder, kind.lock) })).filter(({ lock }) => paths.has(lock));
  return (
    foldersAbove(manifest)
      .map(locksIn)
      .find((found) => found.length) ?? []
  );
}

/** A lock file is large, and a workspace compares it with many manifests. So each parser reads it once, or fails once. */
const parserIn = memoize(
  (_: Snapshot) => memoize((parse: (lock: string) => unknown) => memoize(async (lock: string) => parse(lock))),
  new WeakMap(),
);

/** Undefined when either file is missing or cannot be parsed. */
async function mismatchesIn(snapshot: Snapshot, format: LockFormat, manifestPath: string, lockPath: string) {
  const [manifest, lock] = await Promise.all([snapshot.read(manifestPath), snapshot.read(lockPath)]);
  if (!manifest || !lock) return undefined;
  const root = posix.dirname(lockPath);
  const member = posix.relative(root, posix.dirname(manifestPath));
  const parsed: Files["parsed"] = (parse) => parserIn(snapshot)(parse)(lock);
  try {
    return await format.compare({ manifest, lock, parsed, member, root, snapshot });
  } catch {
    return undefined;
  }
}

/** `faults` keeps what is wrong with each lock file that cannot be read. */
async function hitsFor(
  change: Change,
  manifest: string,
  locks: LockFile[],
  faults: Map<string, Promise<Hit[]>>,
): Promise<Hit[]> {
  const { unparsable } = await import("./unparsable.js");
  if (!locks.length) {
    // Only a lock file shows that JSON is not read by Bun, which is lax, or that a new file is no template.
    return manifest.endsWith(".toml") && (await change.base.read(manifest)) ? unparsable(change, manifest) : [];
  }
  const { lockFormats } = await import("./lock-formats.js");
  return flatMapAsync(locks, async ({ lock, format: name, syntax }): Promise<Hit[]> => {
    const format = lockFormats[name];
    const now = await mismatchesIn(change.head, format, manifest, lock);
    if (!now) {
      const inLock = await getOrCompute(faults, lock, () => unparsable(change, lock, syntax));
      return [...(await unparsable(change, manifest)), ...inLock];
    }
    if (!now.length) return [];
    const before = (await mismatchesIn(change.base, format, manifest, lock)) ?? [];
    const fresh = now.filter(({ problem }) => !before.some((old) => old.problem === problem));
    const [first] = fresh;
    if (!first) return [];
    // A lock file that was stale already, or that has a rival, may be one that nobody installs from.
    const isKeptUp = !before.length && locks.length === 1;
    const names = fresh.map(({ name }) => `\`${name}\``);
    const problems = fresh.map(({ problem }) => problem);
    return [
      {
        ...(await placeOf(first, manifest, change)),
        rule: rules["lock-file"],
        title: `${lock} does not match ${posix.basename(manifest)} on ${someOf(names, 1)}`,
        why: `${someOf(problems, maxNamed, "; ")}. \`${format.install}\` stops with an error.`,
        fix: `Run \`${format.update}\` and commit ${lock}.`,
        severity: format.severity,
        certainty: isKeptUp && fresh.some(({ doubtful }) => !doubtful) ? "certain" : "lead",
      },
    ];
  });
}

/** The edited line that names the dependency, or else any line that does. */
async function placeOf({ name }: Mismatch, path: string, change: Change) {
  const pattern = new RegExp(`(?<![\\w./@-])${escapeRegex(name).replace(/[-_]/g, "[-_.]")}(?![\\w/-])`, "i");
  const file = changedFile(change, path);
  const edit = file && [...linesOf(file, "+"), ...linesOf(file, "-")].find(({ text }) => pattern.test(text));
  if (edit) return spanOfLine(file, edit);
  const lines = await readLines(change.head, path);
  return lineSpan(path, Math.max(lines.findIndex((text) => pattern.test(text)) + 1, 1));
}

/** Manifests that the change puts out of step with their lock files, and those of either that it breaks. */
export async function staleLocks(change: Change): Promise<Hit[]> {
  const touched = new Set(change.files.flatMap(({ path, status }) => (status === "deleted" ? [] : path)));
  const names = new Set([...touched].map((path) => posix.basename(path)));
  const kinds = lockFiles.filter(({ lock, manifest }) => names.has(lock) || names.has(manifest));
  if (change.partial || !kinds.length) return [];
  const paths = await change.head.list();
  const isManifest = (path: string) => kinds.some(({ manifest }) => posix.basename(path) === manifest);
  // The manifests among test data are often out of step on purpose.
  const manifests = paths.filter((path) => isManifest(path) && roleOf(path) === "source");
  const [all, faults] = [new Set(paths), new Map()];
  const hits = await flatMapAsync(manifests, (manifest) => {
    const locks = locksFor(manifest, all);
    const isTouched = touched.has(manifest) || locks.some(({ lock }) => touched.has(lock));
    return isTouched ? hitsFor(change, manifest, locks, faults) : [];
  });
  return unique(hits);
}
