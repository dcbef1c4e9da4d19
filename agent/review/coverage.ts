import { ignoredIn } from "../../mcp-servers/analyzers/ignored.js";
import type { Change, ChangedFile } from "../../mcp-servers/repo/index.js";
import { attributesFile, declarable, declaredRoles, inertFile, isMachineMade } from "../../mcp-servers/repo/roles.js";
import { familyOf } from "../../mcp-servers/symbols/index.js";
import type { Config } from "../../policies/index.js";
import { plural } from "../../util/index.js";
import { isCut, longestLine } from "./excerpt.js";
import type { Facts } from "./facts.js";
import { pathsOf, type Unit } from "./plan.js";
import type { Outcome } from "./read-units.js";
import type { FileCoverage } from "./types.js";

/** Source that was saved as UTF-16, or padded with NULs, must not pass for a picture. */
const isNamedAsCode = (path: string) => familyOf(path) || /\.(sh|bash|ps1|bat|sql|ya?ml|json|xml|html)$/i.test(path);

/** Parts the files that there is something to read in from those that end unread. */
export async function sortFiles(change: Change, config: Config): Promise<Facts & { toRead: ChangedFile[] }> {
  const isIgnored = ignoredIn(change, config);
  const endings = change.files.map((file) => coverageWithoutReading(file, isIgnored));
  // Anyone can give a new file a generator's header or name. Only the base branch can vouch for one.
  const claimed = change.files.filter(
    ({ path, status, role, hunks }) =>
      status === "added" &&
      hunks.length &&
      declarable.some((one) => one === role) &&
      !inertFile.test(path) &&
      !isIgnored(path),
  );
  const declared = declaredRoles((claimed.length && (await change.policyFiles.read(attributesFile))) || "");
  const [first, ...more] = claimed.filter(({ path, role }) => !declared(path)[role]);
  const others = more.length ? `, like ${plural(more.length, "other file")}` : "";
  return {
    toRead: change.files.filter((_, index) => !endings[index]),
    files: endings.flatMap((ending) => ending ?? []),
    notes: change.partial
      ? ["Only the diff was at hand, with no repository that it fits: no whole file or caller was read."]
      : [],
    doubts: first
      ? [
          `${first.path} is new and passes for ${first.role} code${others}, so it was not read. If that is right, mark it linguist-${first.role} in ${attributesFile}.`,
        ]
      : [],
  };
}

/** How a file ends if there is nothing in it for the model to read; undefined if there is. */
function coverageWithoutReading(file: ChangedFile, isIgnored: (path: string) => boolean): FileCoverage | undefined {
  const { path } = file;
  const skipped = (reason: string): FileCoverage => ({ path, status: "skipped", reason });
  if (isIgnored(path)) return skipped("ignored by the config");

  if (isMachineMade(file.role)) return skipped(file.role === "lock" ? "lock file" : `${file.role} code`);
  if (file.unreadable) return { path, status: "unreviewed", reason: file.unreadable };
  if (file.status === "deleted") return skipped(file.kind === "text" ? "deleted" : file.kind);
  if (file.kind === "binary" && [path, file.oldPath].some(isNamedAsCode))
    return { path, status: "unreviewed", reason: "it holds NUL bytes; save it as UTF-8" };
  if (file.kind !== "text") return skipped(file.kind);
  if (file.hunks.length > 0) return undefined;
  return skipped(
    file.status === "renamed" ? "only renamed" : file.modeChanged ? "only its mode changed" : "no text changed",
  );
}

interface Read {
  /** Those that were to be read. What they leave out had been read before. */
  units: Unit[];
  outcomes: Outcome[];
  /** For a file that repeats another's edit, the one that was read for it. */
  repeats: Map<string, string>;
}

/** A file can span several units. One that failed is never made good by another, and one not reached leaves it open. */
export function coverageAfterReading(files: ChangedFile[], { units, outcomes, repeats }: Read): Facts {
  const ended = new Set(outcomes.flatMap(({ unit, fatal }) => (fatal ? [] : unit)));
  const open = new Set(units.flatMap((unit) => (ended.has(unit) ? [] : pathsOf(unit))));
  const reasons = new Map(outcomes.flatMap(({ unread }) => unread.map(({ path, reason }) => [path, reason])));
  const coverage = files.flatMap(({ path, hunks }): FileCoverage | [] => {
    const read = repeats.get(path) ?? path;
    const wasCut = hunks.some(({ lines }) => lines.some(isCut));
    const reason =
      reasons.get(read) ?? (wasCut && `a line was cut at ${longestLine} characters; the rest was reviewed`);
    if (reason) return { path, status: "unreviewed", reason };
    if (open.has(read)) return [];
    if (read === path) return { path, status: "reviewed", readBy: "model" };
    return { path, status: "reviewed", readBy: "repeat", reason: `the same edit as in ${read}, which was read` };
  });
  const notes = coverage.flatMap(({ path, readBy }) => {
    const count = readBy === "model" ? [...repeats.values()].filter((read) => read === path).length : 0;
    return count
      ? `${count} more files repeat the edit in ${path}, which was read for all: what was found there may hold in them too.`
      : [];
  });
  return { files: coverage, notes };
}
