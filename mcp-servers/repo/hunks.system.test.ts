import fc from "fast-check";
import { expect, test } from "vitest";
import { createRepo, scratchFolder } from "../../testing/repo.js";
import { splitLines } from "./index.js";
import { open } from "./testing/open.js";

// Few distinct lines, so that many alignments are possible; some look like the syntax of a diff.
const line = fc.constantFrom("", "}", "  a();", "b", "é", "-- x", "++ y", "@@ -1 +1 @@", "\\ z", "diff --git a/1 b/1");
const edits = fc.array(fc.tuple(fc.constantFrom(..."        +-"), line), { maxLength: 60, size: "max" });
const file = fc.record({ edits, end: fc.constantFrom("\n", "\r\n"), bare: fc.tuple(fc.boolean(), fc.boolean()) });

test("hunks and line numbers agree with git, for ranges and for pasted diffs", async () => {
  const property = fc.asyncProperty(fc.array(file, { minLength: 25, maxLength: 25 }), async (files) => {
    const version = (side: 0 | 1) =>
      Object.fromEntries(
        files.map(({ edits, end, bare }, index) => {
          const kept = edits.filter(([sign]) => sign !== "+-"[side]).map(([, text]) => text);
          return [`f${index + 10}`, kept.join(end) + (bare[side] ? "" : end)];
        }),
      );
    const repo = createRepo();
    const [before, after] = [version(0), version(1)];
    const base = repo.commit(before);
    repo.commit(after);
    const diff = repo.git("diff", base, "HEAD");
    const headers = [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)];
    const expected = headers.map(([, a, b = 1, c, d = 1]) => [a, b, c, d].map(Number));

    const changes = [await open({ repo: repo.dir, base }), await open({ repo: repo.dir, diff })];
    repo.git("checkout", "-q", base);
    changes.push(await open({ repo: repo.dir, diff }), await open({ repo: scratchFolder(), diff }));
    expect(changes.map(({ partial }) => partial)).toEqual([false, false, false, true]);
    for (const change of changes) {
      const hunks = change.files.flatMap((changed) => changed.hunks);
      expect(hunks.map((h) => [h.oldStart, h.oldLines, h.newStart, h.newLines])).toEqual(expected);
      for (const { path, hunks } of change.files) {
        const [oldText, newText] = [splitLines(before[path]!), splitLines(after[path]!)];
        const all = hunks.flatMap(({ lines }) => lines);
        const [olds, news] = [all.filter(({ kind }) => kind !== "+"), all.filter(({ kind }) => kind !== "-")];
        expect(olds.map(({ text }) => text)).toEqual(olds.map(({ oldLine }) => oldText[oldLine - 1]));
        expect(news.map(({ text }) => text)).toEqual(news.map(({ newLine }) => newText[newLine - 1]));
      }
    }
  });
  await fc.assert(property, { seed: 2027, numRuns: 8, endOnFailure: true });
});
