import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repoWithBranch, scratchFolder, writeFiles } from "../../../testing/repo.js";
import { InputError } from "../../../util/index.js";
import { openChange } from "../index.js";
import { diffsOf, lines, open } from "../testing/open.js";

const base = { "src/a.js": lines(30), "a/gone.js": "bye\n" };
const head = { "src/a.js": lines(30).replace("line 20\n", "twenty\n"), "a/gone.js": null, "b/new.js": "hello\n" };

test("every usual form gives the result of the range, applied, not yet applied, or alone", async () => {
  const repo = repoWithBranch({ ...base, other: "x\n" }, head, "Spell twenty, für alle\n\n- In words.");
  const expected = diffsOf(await open({ repo: repo.dir, base: "main" }));
  const clean = repo.git("diff", "main");
  const folders = scratchFolder();
  writeFiles(join(folders, "old"), base);
  writeFiles(join(folders, "new"), { "src/a.js": head["src/a.js"], "b/new.js": "hello\n" });
  const forms = {
    clean,
    show: repo.git("show"),
    mail: repo.git("format-patch", "-1", "--stdout"),
    noPrefix: repo.git("diff", "--no-prefix", "main"),
    mnemonic: repo.git("-c", "diff.mnemonicPrefix=true", "diff", "main"),
    colour: repo.git("show", "--color=always"),
    windows: `\uFEFF${clean.replaceAll("\n", "\r\n")}`,
    fenced: `Please look:\n\n\`\`\`diff\n${clean}\`\`\`\n\n- thanks\n`,
    indented: clean.replace(/^(?=.)/gm, "    "),
    oldMac: clean.replaceAll("\n", "\r"),
    trimmed: clean.trim(),
    spacesAtEnd: `${clean}    \n  `,
    spacesBetween: clean.replaceAll("\ndiff --git", "\n  \ndiff --git"),
    plain: spawnSync("diff", ["-ruN", "old", "new"], { cwd: folders, encoding: "utf8" }).stdout,
  };
  for (const place of ["topic", "main", "nowhere"]) {
    if (place !== "nowhere") repo.git("checkout", "-q", place);
    for (const [form, diff] of Object.entries(forms)) {
      const change = await open({ repo: place === "nowhere" ? scratchFolder() : repo.dir, diff });
      expect(diffsOf(change), `${form} at ${place}`).toEqual(expected);
      expect(change.files.map(({ status }) => status)).toEqual(["deleted", "added", "modified"]);
      expect(change.partial).toBe(place === "nowhere");
      if (!change.partial) expect(await change.base.read("src/a.js")).toBe(base["src/a.js"]);
      if (["show", "mail", "colour"].includes(form)) {
        expect(change).toMatchObject({ title: "Spell twenty, für alle", description: "- In words." });
      }
    }
  }
});

test("a series that edits one file twice is one change", async () => {
  const repo = repoWithBranch({ a: lines(30) }, { a: `first\n${lines(30)}` });
  repo.commit({ a: `top\n${lines(30)}end\n` });
  const expected = diffsOf(await open({ repo: repo.dir, base: "main" }));
  for (const diff of [repo.git("format-patch", "main", "--stdout"), repo.git("log", "-p", "main..")]) {
    for (const dir of [repo.dir, scratchFolder()]) expect(diffsOf(await open({ repo: dir, diff }))).toEqual(expected);
  }
});

test("lines follow the repository when the file has shifted, and `diff -u` may be run in a subfolder", async () => {
  const repo = repoWithBranch({}, { "src/a.js": `new\n${lines(3)}` });
  const diff = "--- a.js.orig\n+++ a.js\n@@ -1,2 +1,2 @@\n line 1\n-line 2\n+two\n";
  expect(diffsOf(await open({ repo: join(repo.dir, "src"), diff }))).toEqual({
    "src/a.js": "1 new\n2 line 1\n-line 2\n3+two\n4 line 3",
  });
});

test("a diff never sets its own policy, even when it fits nowhere", async () => {
  const repo = repoWithBranch({ "AGENTS.md": "strict\n", rules: "r\n" }, { "AGENTS.md": "lax\n" });
  const diff = repo.git("diff", "main");
  expect(await (await open({ repo: repo.dir, diff })).policyFiles.read("AGENTS.md")).toBe("strict\n");
  const stale = await open({ repo: repo.dir, diff: `${diff}--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n` });
  expect([stale.partial, await stale.policyFiles.list()]).toEqual([true, ["rules"]]);
});

test("binary patches and copies do not hide the other files", async () => {
  const repo = repoWithBranch(
    { a: lines(20), "x.png": Buffer.from([0, 1]) },
    { a: `${lines(20)}a\n`, copy: `${lines(20)}b\n`, "x.png": Buffer.from([0, 2]) },
  );
  for (const dir of [repo.dir, scratchFolder()]) {
    const change = await open({ repo: dir, diff: repo.git("diff", "--binary", "-C", "main") });
    expect(change.partial).toBe(dir !== repo.dir);
    expect(change.files).toMatchObject([{ path: "a" }, { path: "copy", status: "added" }, { kind: "binary" }]);
    expect(diffsOf(change).copy).toContain("21+b");
  }
});

test.each([
  ["a line added at the end", "a\nb\n", "a\nb\nc\n"],
  ["a line removed at the end", "a\nb\nc\n", "a\nb\n"],
  ["a trailing space", "a\nb\n", "a\nb \n"],
  ["a final newline", "a\nb", "a\nb\n"],
])("%s is not applied twice", async (_, before, after) => {
  const repo = repoWithBranch({ a: before }, { a: after });
  const diff = repo.git("diff", "main");
  for (const branch of ["topic", "main"]) {
    repo.git("checkout", "-q", branch);
    const change = await open({ repo: repo.dir, diff });
    expect([await change.base.read("a"), await change.head.read("a")]).toEqual([before, after]);
  }
});

test("an empty diff is an empty change", async () => {
  expect((await open({ repo: scratchFolder(), diff: "\n" })).files).toEqual([]);
});

test.each([
  ["hello\n", /not a diff/],
  ["1c1\n< a\n---\n> b\n", /diff -u/],
  ["d\0i\0f\0f\0", /UTF-16/],
  ["@@ -1 +1 @@\n-a\n+b\n", /names no file/],
  ["--- a/x\n+++ b/x\n@@ -1,5 +1,5 @@\n-a\n+b\n", /cut short/],
  ["diff --git a/x b/x\nindex 1..2 100644\n", /cut short/],
  ["diff --git a/x b/x\nnew file mode 100644\n--- /dev/null\n+++ b/x\n", /cut short/],
  ["--- a/x\n+++ b/x\n@@ ... @@\n-a\n+b\n", /line numbers|damaged/],
  ["--- a/x\n+++ b/x\n@@ -999999999 +999999999 @@\n-a\n+b\n", /line numbers/],
  ["--- a/../canary\n+++ b/../canary\n@@ -1 +1 @@\n-a\n+b\n", /outside the tree/],
  ["--- a/.git/config\n+++ b/.git/config\n@@ -1 +1 @@\n-a\n+b\n", /outside the tree/],
  ["diff --cc x\n", /merge/],
  ["Only in new: y\ndiff -ru old/x new/x\n--- old/x\n+++ new/x\n@@ -1 +1 @@\n-a\n+b\n", /diff -ruN/],
])("%j is refused with its cause", async (diff, cause) => {
  const error = await openChange({ repo: scratchFolder(), diff }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(cause);
});

test("a diff over the size limit is refused", async () => {
  await expect(openChange({ repo: scratchFolder(), diff: "x".repeat(2 ** 26 + 1) })).rejects.toThrow(/limit of 64 MiB/);
});
