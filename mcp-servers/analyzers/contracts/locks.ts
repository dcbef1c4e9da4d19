import { posix } from "node:path";
import { lineSpan } from "../../../policies/index.js";
import { escapeRegex, flatMapAsync, foldersAbove } from "../../../util/index.js";
import { type Change, linesOf, roleOf, type Snapshot, splitLines } from "../../repo/index.js";
import type { Hit } from "../types.js";
import type { LockFormat, Mismatch } from "./mismatches.js";
import { rules } from "./rules.js";

/** The manifest beside each lock file. */
const manifests = {
  "package-lock.json": "package.json",
  "npm-shrinkwrap.json": "package.json",
  "pnpm-lock.yaml": "package.json",
  "yarn.lock": "package.json",
  "Cargo.lock": "Cargo.toml",
  "go.sum": "go.mod",
  "uv.lock": "pyproject.toml",
  "poetry.lock": "pyproject.toml",
  "composer.lock": "composer.json",
};
export type LockName = keyof typeof manifests;

const maxNamed = 5;

/** The lock files of the nearest folder that has any, from the manifest's own upward. */
function locksFor(manifest: string, paths: Set<string>): string[] {
  const names = Object.entries(manifests).flatMap(([lock, own]) => (own === posix.basename(manifest) ? lock : []));
  const locksIn = (folder: string) => names.map((name) => posix.join(folder, name)).filter((path) => paths.has(path));
  return (
    foldersAbove(manifest)
      .map(locksIn)
      .find((found) => found.length) ?? []
  );
}

/** Undefined when either file is missing or cannot be parsed. */
async function mismatchesIn(snapshot: Snapshot, format: LockFormat, manifestPath: string, lockPath: string) {
  const [manifest, lock] = await Promise.all([snapshot.read(manifestPath), snapshot.read(lockPath)]);
  if (!manifest || !lock) return undefined;
  const root = posix.dirname(lockPath);
  const member = posix.relative(root, posix.dirname(manifestPath));
  try {
    return await format.compare({ manifest, lock, member, root, snapshot });
  } catch {
    return undefined;
  }
}

async function hitsFor(change: Change, manifest: string, locks: string[]): Promise<Hit[]> {
  const { unparsable } = await import("./unparsable.js");
  if (!locks.length) {
    // Only a lock file shows that JSON is not read by Bun, which is lax, or that a new file is no template.
    return manifest.endsWith(".toml") && (await change.base.read(manifest)) ? unparsable(change, manifest) : [];
  }
  const { lockFormats } = await import("./lock-formats.js");
  return flatMapAsync(locks, async (lock): Promise<Hit[]> => {
    const format = lockFormats[posix.basename(lock) as LockName];
    const now = await mismatchesIn(change.head, format, manifest, lock);
    if (!now) return flatMapAsync([manifest, lock], (path) => unparsable(change, path));
    if (!now.length) return [];
    const before = (await mismatchesIn(change.base, format, manifest, lock)) ?? [];
    const fresh = now.filter(({ problem }) => !before.some((old) => old.problem === problem));
    const [first] = fresh;
    if (!first) return [];
    // A lock file that was stale already, or that has a rival, may be one that nobody installs from.
    const isKeptUp = !before.length && locks.length === 1;
    const problems = fresh.slice(0, maxNamed).map(({ problem }) => problem);
    const more = fresh.length > maxNamed ? `; and ${fresh.length - maxNamed} more` : "";
    return [
      {
        ...(await placeOf(first, manifest, change)),
        rule: rules["lock-file"],
        title: `${lock} does not match ${posix.basename(manifest)} on \`${first.name}\`${fresh.length > 1 ? ` and ${fresh.length - 1} more` : ""}`,
        why: `${problems.join("; ")}${more}. \`${format.install}\` stops with an error.`,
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
  const edits = change.files.flatMap((file) => (file.path === path ? linesOf(file) : []));
  const [added, removed] = ["+", "-"].map((sign) =>
    edits.find(({ kind, text }) => kind === sign && pattern.test(text)),
  );
  if (removed && !added) return { ...lineSpan(path, removed.oldLine), side: "base" as const };
  const lines = splitLines((await change.head.read(path)) ?? "");
  const line = added?.newLine ?? Math.max(lines.findIndex((text) => pattern.test(text)) + 1, 1);
  return lineSpan(path, line);
}

/** Manifests that the change puts out of step with their lock files, and those of either that it breaks. */
export async function staleLocks(change: Change): Promise<Hit[]> {
  const touched = change.files.flatMap(({ path, status }) => {
    const name = posix.basename(path);
    if (status === "deleted" || change.partial) return [];
    if (Object.hasOwn(manifests, name)) return posix.join(posix.dirname(path), manifests[name as LockName]);
    return Object.values(manifests).includes(name) ? path : [];
  });
  // The manifests among test data are often out of step on purpose.
  const own = [...new Set(touched)].filter((path) => roleOf(path) === "source");
  if (!own.length) return [];
  const paths = new Set(await change.head.list());
  return flatMapAsync(own, (manifest) => hitsFor(change, manifest, locksFor(manifest, paths)));
}
