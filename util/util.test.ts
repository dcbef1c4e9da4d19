import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { expect, it, vi } from "vitest";
import { inScratchFolder, memoize, once, sha256, uniqueBy, writeAtomically } from "./index.js";

it("keeps every answer, even none, for as long as the store does", () => {
  const compute = vi.fn((key: string) => (key === "a" ? undefined : key));
  const unbounded = memoize(compute);
  expect(["a", "b", "a", "b"].map(unbounded)).toEqual([undefined, "b", undefined, "b"]);
  expect(compute).toHaveBeenCalledTimes(2);

  const bounded = memoize(compute, new LRUCache({ max: 1 }));
  expect(["b", "b", "c", "b"].map(bounded)).toEqual(["b", "b", "c", "b"]);
  expect(compute).toHaveBeenCalledTimes(2 + 3);
});

it("shares one attempt among callers, and keeps a result but no failure", async () => {
  const load = vi.fn().mockRejectedValueOnce(new Error("down")).mockResolvedValue("up");
  const loaded = once(load);
  expect((await Promise.allSettled([loaded(), loaded()])).map(({ status }) => status)).toEqual([
    "rejected",
    "rejected",
  ]);
  expect([await loaded(), await loaded()]).toEqual(["up", "up"]);
  expect(load).toHaveBeenCalledTimes(2);
});

it("keeps the first item for each key", () => {
  expect(uniqueBy(["ab", "c", "de", "f"], ({ length }) => length)).toEqual(["ab", "c"]);
});

it("hashes a value's JSON, as stored keys do", () => {
  expect(sha256([])).toBe("4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945");
});

it("writes a private file, and leaves no draft when it cannot", async () => {
  const used = await inScratchFolder(async (folder) => {
    await writeAtomically(join(folder, "new/a"), "text");
    expect(readFileSync(join(folder, "new/a"), "utf8")).toBe("text");
    expect(statSync(join(folder, "new/a")).mode & 0o077).toBe(0);

    mkdirSync(join(folder, "new/b"));
    await expect(writeAtomically(join(folder, "new/b"), "text")).rejects.toThrow();
    expect(readdirSync(join(folder, "new"))).toEqual(["a", "b"]);
    return folder;
  });
  expect(existsSync(used)).toBe(false);
});
