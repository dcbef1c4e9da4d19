import { expect, test } from "vitest";
import { createRepo } from "../../testing/repo.js";
import { originOf } from "../commits.js";
import { openCase, pickCases } from "./cases.js";

test("a bug is a fix reversed, with neither its title nor its tests", async () => {
  const repo = createRepo();
  const half = (body: string) => `def half(n):\n    ${body}\n`;
  repo.commit({ "a.py": half("return n / 2") }, "Start");
  const commit = repo.commit(
    { "a.py": half("return n // 2"), "test_a.py": "def test_odd(): ...\n" },
    "Fix odd numbers",
  );
  repo.commit({ "a.py": half("# Rounds down.\n    return n // 2") }, "Fix the explanation");
  const tidied = repo.commit({ "a.py": half("return n >> 1") }, "Simplify half");

  const bugs = await pickCases(await originOf(repo.dir), "bug", 10, 1);
  expect(bugs).toMatchObject([{ commit }]);
  expect(await pickCases(await originOf(repo.dir), "twin", 10, 1)).toMatchObject([{ commit: tidied }]);
  const { title, base, head, close } = await openCase(bugs[0]);
  expect([title, await base.list(), await base.read("a.py"), await head.read("a.py")]).toEqual([
    "",
    ["a.py"],
    half("return n // 2"),
    half("return n / 2"),
  ]);
  await close();
});
