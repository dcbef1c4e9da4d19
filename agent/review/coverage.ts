import type { ChangedFile } from "../../mcp-servers/repo/index.js";
import { type Config, matchesGlob } from "../../policies/index.js";
import type { FileCoverage } from "./types.js";

const unreadRoles: Partial<Record<ChangedFile["role"], string>> = {
  lock: "lock file",
  generated: "generated code",
  vendored: "vendored code",
};

/** How a file ends if there is nothing in it for the model to read; undefined if there is. */
export function coverageWithoutReading(file: ChangedFile, config: Config): FileCoverage | undefined {
  const { path } = file;
  const skipped = (reason: string): FileCoverage => ({ path, status: "skipped", reason });
  // Both names must be ignored, or a move into an ignored folder would take a file out of review.
  if ([path, file.oldPath].every((name) => matchesGlob(name, config.ignore))) return skipped("ignored by the config");

  const role = unreadRoles[file.role];
  if (role) return skipped(role);
  if (file.unreadable) return { path, status: "unreviewed", reason: file.unreadable };
  if (file.kind !== "text") return skipped(file.kind);
  if (file.status === "deleted") return skipped("deleted");
  if (file.hunks.length > 0) return undefined;
  return skipped(
    file.status === "renamed" ? "only renamed" : file.modeChanged ? "only its mode changed" : "no text changed",
  );
}
