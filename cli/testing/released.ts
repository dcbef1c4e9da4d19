import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { createRepo, type Files, scratchFolder } from "../../testing/repo.js";

/**
 * What version 0.1.0 (commit 451f6bd) wrote and printed, with a scripted model, for the repository of `releasedRepo`.
 * `scratch` takes the place of the folder in which it did so.
 */
export const released = (name: string, scratch = "") =>
  JSON.parse(
    readFileSync(new URL(`../fixtures/released/${name}.json`, import.meta.url), "utf8").replaceAll("$SCRATCH", scratch),
  );

/** `shop` in a scratch folder, with the same commits every time. Its settings and rules use every key of that version. */
export function releasedRepo({ base, head }: { base: Files; head: Files } = released("repository")) {
  for (const name of ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"]) vi.stubEnv(name, "2026-01-01T00:00:00Z");
  onTestFinished(() => void vi.unstubAllEnvs());
  const scratch = scratchFolder();
  const repo = createRepo(join(scratch, "shop"));
  repo.commit(base, "Start");
  repo.git("checkout", "-q", "-b", "topic");
  repo.commit(head);
  return { ...repo, scratch };
}
