import { readdirSync, symlinkSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../testing/repo.js";
import { pruneFolder } from "./index.js";

/** A clone of one megabyte for each name, last changed so many days ago. */
function clones(ages: Record<string, number>) {
  const folder = scratchFolder();
  for (const [name, days] of Object.entries(ages)) {
    writeFiles(folder, { [`${name}/pack`]: Buffer.alloc(2 ** 20) });
    const at = (daysAgo: number) => new Date(Date.now() - daysAgo * 86_400_000);
    utimesSync(join(folder, name, "pack"), at(days), at(days));
    utimesSync(join(folder, name), at(400), at(400));
  }
  return folder;
}

test("an entry is as old as the newest file in it", async () => {
  const folder = clones({ stale: 31, fetched: 1 });
  expect(await pruneFolder(folder, { maxMegabytes: 10, maxDays: 30 })).toEqual([join(folder, "stale")]);
  expect(readdirSync(folder)).toEqual(["fetched"]);
});

test("the oldest entries go until the rest fit, except those in use", async () => {
  const folder = clones({ a: 4, b: 3, c: 2, d: 1 });
  await pruneFolder(folder, { maxMegabytes: 2, maxDays: 30 }, (path) => basename(path) === "a");
  expect(readdirSync(folder)).toEqual(["a", "d"]);
});

test("links are not followed, and a missing folder is empty", async () => {
  const [folder, elsewhere] = [scratchFolder(), clones({ kept: 90 })];
  symlinkSync(elsewhere, join(folder, "link"));
  await pruneFolder(folder, { maxMegabytes: 0, maxDays: 1 });
  expect([readdirSync(folder), readdirSync(elsewhere)]).toEqual([[], ["kept"]]);
  expect(await pruneFolder(join(folder, "missing"), { maxMegabytes: 1, maxDays: 1 })).toEqual([]);
});
