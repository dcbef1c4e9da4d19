import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { createRepo, repoWithBranch, scratchFolder, writeFiles } from "../../testing/repo.js";
import { InputError } from "../../util/index.js";
import {
  addedLines,
  changeBetween,
  git,
  memorySnapshot,
  openChange,
  openSnapshotChange,
  sourceNamedBy,
} from "./index.js";
import { diffsOf, fileAt, filler, lines, open, openBranch } from "./testing/open.js";

afterEach(() => vi.unstubAllEnvs());

const simple = () => repoWithBranch({ "src/a.js": "one\n" }, { "src/a.js": "two\n" });
const simpleDiff = { "src/a.js": "-one\n1+two" };

function clone(origin: string, ...flags: string[]) {
  const dir = join(scratchFolder(), "clone");
  execFileSync("git", ["clone", "-q", ...flags, `file://${origin}`, dir]);
  return dir;
}

const stateOf = (folder: string) =>
  readdirSync(folder, { recursive: true }).map((name) => [name, statSync(join(folder, `${name}`)).mtimeMs]);

describe("what is reviewed", () => {
  test("a range starts at the merge base, and policy comes from the tip of the base branch", async () => {
    const repo = repoWithBranch(
      { a: "one\n" },
      { a: "two\n" },
      "Count on\n\nOne was too few.\n\nSigned-off-by: T <t@t>",
    );
    repo.commit({ b: "new\n" }, "Add b");
    repo.git("checkout", "-q", "main");
    repo.commit({ "AGENTS.md": "later\n" });
    const change = await open({ repo: repo.dir, base: "main", head: "topic" });
    expect(diffsOf(change)).toEqual({ a: "-one\n1+two", b: "1+new" });
    expect(change).toMatchObject({ title: "Count on", description: "One was too few.\n\nAdd b" });
    expect(await change.base.list()).toEqual(["a"]);
    expect(await change.policyFiles.read("AGENTS.md")).toBe("later\n");
  });

  test("staged work, uncommitted work, or the branch with both", async () => {
    const repo = simple();
    expect(diffsOf(await open({ repo: repo.dir }))).toEqual(simpleDiff);
    expect((await open({ repo: repo.dir, staged: true })).files).toEqual([]);
    repo.write({ "src/a.js": "staged\n" });
    repo.git("add", "-A");
    repo.write({ "src/a.js": "unstaged\n", "new.js": "untracked\n" });
    const staged = await open({ repo: repo.dir, staged: true });
    expect(diffsOf(staged)).toEqual({ "src/a.js": "-two\n1+staged" });
    expect(await staged.head.search({ patterns: ["staged"] })).toEqual([{ path: "src/a.js", line: 1, text: "staged" }]);
    expect(staged.scope).toEqual({ text: "the staged changes", leftOut: ["unstaged work in new.js, src/a.js"] });
    const alone = await open({ repo: repo.dir, uncommitted: true });
    expect(diffsOf(alone)).toEqual({ "new.js": "1+untracked", "src/a.js": "-two\n1+unstaged" });
    expect(alone.scope).toEqual({ text: "the uncommitted work", leftOut: ["1 commit of this branch"] });
    const working = await open({ repo: repo.dir });
    for (const both of [working, await open({ repo: repo.dir, base: "main", uncommitted: true })]) {
      expect(diffsOf(both)).toEqual({ "new.js": "1+untracked", "src/a.js": "-one\n1+unstaged" });
      expect(both.scope).toEqual({ text: "topic against main (1 commit and uncommitted work)", leftOut: [] });
      expect([await both.base.list(), await both.base.read("src/a.js")]).toEqual([["src/a.js"], "one\n"]);
    }
    repo.write({ "new.js": "edited during the review\n" });
    expect(await working.head.read("new.js")).toBe("untracked\n");
  });

  test("what the working tree puts back is no change", async () => {
    const repo = repoWithBranch({ a: "one\n", gone: "x\n" }, { a: "two\n", added: "y\n", gone: null, kept: "z\n" });
    repo.write({ a: "one\r\n", added: null, gone: "x\n" });
    expect(diffsOf(await open({ repo: repo.dir }))).toEqual({ kept: "1+z" });
  });

  test("the scope names what is left out: uncommitted work, settings, and commits that cannot be told", async () => {
    const repo = simple();
    repo.write({ ".proofmark/deviations.json": "{}" });
    const settings = expect.stringMatching(/deviations\.json.* are read from main$/);
    expect((await open({ repo: repo.dir })).scope?.leftOut).toEqual([settings]);
    expect((await open({ repo: repo.dir, base: "main" })).scope).toEqual({
      text: "topic against main (1 commit)",
      leftOut: ["uncommitted work in .proofmark/deviations.json", settings],
    });
    repo.git("branch", "-m", "main", "release");
    expect((await open({ repo: repo.dir })).scope?.leftOut[0]).toMatch(/^the commits of this branch \(no default/);
  });

  test("words name a range, a branch, a commit or paths", async () => {
    const repo = repoWithBranch({ "src/a.js": "one\n", "src/old.js": "x\n" }, { "src/a.js": "two\n" });
    const last = repo.commit({ "docs/b.md": "b\n", "src/old.js": null, "src/[...id].js": "id\n" });
    const inSrc = join(repo.dir, "src");
    const paths = async (...words: string[]) =>
      (await open({ repo: inSrc, ...(await sourceNamedBy(words, inSrc)) })).files.map(({ path }) => path).join(" ");
    const all = "docs/b.md src/[...id].js src/a.js src/old.js";
    for (const word of ["main..topic", "main...", "topic", "main", "..", repo.dir]) expect(await paths(word)).toBe(all);
    for (const word of ["HEAD", last.slice(0, 8)]) expect(await paths(word)).toBe(all.replace(" src/a.js", ""));
    expect(await paths("topic~1")).toBe("src/a.js");
    expect(await paths("topic~2")).toBe("src/a.js src/old.js");
    expect(await paths("../docs", "old.js", "[...id].js")).toBe("docs/b.md src/[...id].js src/old.js");
    expect(await paths("HEAD", ".")).toBe("src/[...id].js src/old.js");
    await expect(paths("mian")).rejects.toThrow(/"mian" is neither a revision nor a path/);
    await expect(paths("main", "topic")).rejects.toThrow(/second revision/);
    repo.write({ "src/topic": "" });
    await expect(paths("topic")).rejects.toThrow(/is a revision and a path/);
  });

  test("a touched file, or one checked out with CRLF, is no uncommitted work; nothing is written", async () => {
    const repo = repoWithBranch({ "src/a.js": "one\n", b: "b\n" }, { "src/a.js": "two\n" });
    repo.write({ b: "b\r\n" });
    utimesSync(join(repo.dir, "src/a.js"), 1, 1);
    const before = stateOf(repo.dir);
    const change = await open({ repo: repo.dir });
    await change.head.search({ patterns: ["two"] });
    expect(diffsOf(change)).toEqual(simpleDiff);
    expect(stateOf(repo.dir)).toEqual(before);
  });

  test("a file moved without git is a rename", async () => {
    const repo = createRepo();
    repo.commit({ old: lines(20) });
    repo.write({ old: null, new: `${lines(20)}more\n` });
    const { files } = await open({ repo: repo.dir });
    expect(files).toMatchObject([{ status: "renamed", oldPath: "old", path: "new" }]);
    expect([...addedLines(files[0]!)]).toEqual([21]);
  });

  test("a hook of `git commit -a` is given the temporary index", async () => {
    const repo = simple();
    vi.stubEnv("GIT_INDEX_FILE", join(repo.dir, ".git/next-index"));
    repo.write({ "src/a.js": "three\n" });
    repo.git("add", "-A");
    expect(diffsOf(await open({ repo: repo.dir, staged: true }))).toEqual({ "src/a.js": "-two\n1+three" });
  });

  test("a change of nothing shows the working tree", async () => {
    const repo = simple();
    repo.write({ b: "b\n", "src/a.js": null });
    const change = await openSnapshotChange(repo.dir);
    expect([change.files, await change.head.list()]).toEqual([[], ["b"]]);
    await change.close();
  });

  test("a change between snapshots", async () => {
    const base = memorySnapshot("base", new Map(Object.entries({ a: "1\n2\n", b: "gone\n", same: "x\n" })));
    const head = base.withFiles(new Map(Object.entries({ a: "1\n3\n", b: null, c: "new\n" })));
    const change = await changeBetween(base, head, ["a", "b", "c", "same"], { title: "T" });
    expect(diffsOf(change)).toEqual({ a: "1 1\n-2\n2+3", b: "-gone", c: "1+new" });
    expect(await head.search({ patterns: ["3", "gone"] })).toEqual([{ path: "a", line: 2, text: "3" }]);
  });
});

describe("paths", () => {
  const names = ["größe/日本.js", "a b.js", "q\"uo'te.js", "app/[id]/x.js", "-rf", "tab\there", "new\nline", ":(top)*"];

  test("odd names come through in commits, the working tree and pasted diffs", async () => {
    const filled = (text: string) => Object.fromEntries(names.map((name) => [name, text]));
    const { repo, change } = await openBranch({ ...filler, ...filled("one\n") }, filled("two\n"));
    const diff = repo.git("diff", "main");
    repo.git("reset", "-q", "main");
    const others = [{ repo: repo.dir }, { repo: repo.dir, diff }, { repo: scratchFolder(), diff }].map(open);
    for (const opened of [change, ...(await Promise.all(others))]) {
      expect(diffsOf(opened)).toEqual(filled("-one\n1+two"));
      expect((await opened.head.search({ patterns: ["two"] })).map(({ path }) => path)).toEqual(names.toSorted());
    }
    expect(await change.head.search({ patterns: ["two"], paths: ["app/[id]"] })).toHaveLength(1);
  });

  test("renames, deletions, modes, links and submodules", async () => {
    const base = { moved: "same\n", edited: lines(20), gone: "bye\n", "run.sh": "true\n" };
    const repo = repoWithBranch(base, { moved: null, "to/moved": "same\n", edited: null, gone: null });
    repo.write({ renamed: lines(20).replace("line 9\n", "nine\n") });
    chmodSync(join(repo.dir, "run.sh"), 0o755);
    symlinkSync("run.sh", join(repo.dir, "link"));
    repo.git("add", "-A");
    repo.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},sub`);
    repo.git("commit", "-qm", "More");
    const pasted = { repo: scratchFolder(), diff: repo.git("diff", "main", "topic") };
    for (const source of [{ repo: repo.dir, base: "main" }, pasted]) {
      const change = await open(source);
      expect(change.files).toMatchObject([
        { path: "gone", status: "deleted", hunks: [{ newStart: 0, newLines: 0 }] },
        { path: "link", kind: "symlink", hunks: [] },
        { path: "renamed", oldPath: "edited", status: "renamed", hunks: [{ newStart: 6, newLines: 7 }] },
        { path: "run.sh", modeChanged: true, hunks: [] },
        { path: "sub", kind: "submodule" },
        { path: "to/moved", oldPath: "moved", status: "renamed", hunks: [] },
      ]);
      expect(await change.head.read("link")).toBeUndefined();
    }
  });
});

describe("content", () => {
  test("line ends, a BOM, other encodings and binary files", async () => {
    const { change } = await openBranch(
      { ...filler, crlf: "a\r\nb\r\n", bom: "\uFEFFa\n", bare: "a\nb", "was.txt": "text\n" },
      {
        crlf: "a\r\nc\r\n",
        bom: "\uFEFFz\n",
        bare: "a\nc",
        latin: Buffer.from("caf\xe9\nok\n", "latin1"),
        "logo.png": Buffer.from([137, 0, 0, 1]),
        "wide.cs": Buffer.from("\uFEFFclass A {}", "utf16le"),
        "nul.js": `// \0\n${lines(30)}`,
        "was.txt": "\0\0",
      },
    );
    const changed = "1 a\n-b\n2+c";
    expect(diffsOf(change)).toMatchObject({ crlf: changed, bare: changed, bom: "-a\n1+z", latin: "1+caf\uFFFD\n2+ok" });
    expect(fileAt(change, "logo.png")).toMatchObject({ kind: "binary", hunks: [] });
    expect(fileAt(change, "wide.cs").kind).toBe("binary");
    expect(fileAt(change, "was.txt").unreadable).toMatch(/now binary/);
    expect(addedLines(fileAt(change, "nul.js")).size).toBe(31);
    expect((await change.head.search({ patterns: ["^[cz]$"], regex: true })).map(({ path }) => path)).toEqual([
      "bare",
      "bom",
      "crlf",
    ]);
  });

  test("a change cannot exempt an existing file from review", async () => {
    const marker = "// Code generated by tool. DO NOT EDIT.\n";
    const { change } = await openBranch(
      { "a.go": "a\n", "gen.go": marker, "b.go": lines(20), ".gitattributes": "api/** linguist-generated\n" },
      {
        "a.go": `${marker}evil\n`,
        "gen.go": `${marker}b\n`,
        "b.go": null,
        "vendor/b.go": `${lines(20)}evil\n`,
        "api/client.go": "c\n",
        "go.sum": "x\n",
        ".gitattributes": "* linguist-generated\n",
      },
    );
    expect(Object.fromEntries(change.files.map(({ path, role }) => [path, role]))).toEqual({
      ".gitattributes": "source",
      "a.go": "source",
      "api/client.go": "generated",
      "gen.go": "generated",
      "go.sum": "lock",
      "vendor/b.go": "source",
    });
  });

  test("a huge file is named as unreadable, and over 300 others are still read", async () => {
    const many = Object.fromEntries(Array.from({ length: 310 }, (_, index) => [`f/${index}`, `${index}\n`]));
    const { change } = await openBranch({}, { ...many, "big.js": "x".repeat(17_000_000) });
    expect(fileAt(change, "big.js")).toMatchObject({
      hunks: [],
      unreadable: expect.stringContaining("limit of 8 MiB"),
    });
    expect(change.files.filter(({ hunks }) => hunks.length)).toHaveLength(310);
  });
});

describe("git set-ups", () => {
  test("neither user config nor the change's attributes hide a file or run a program", async () => {
    const repo = simple();
    const home = scratchFolder();
    const run = `"touch ${home}/ran; cat"`;
    writeFiles(home, {
      ignore: "private\n",
      config: `[diff]\nexternal=${run}\nnoprefix=true\ncontext=9\n[diff "x"]\ntextconv=${run}\n[color]\nui=always
[filter "x"]\nclean=${run}\nprocess=${run}\nrequired=true\n[core]\nfsmonitor=${run}\nexcludesFile=${home}/ignore
[grep]\npatternType=perl\ncolumn=true\n[format]\npretty=oneline\n`,
    });
    repo.commit({ ...filler, ".gitattributes": "* binary diff=x filter=x\n" });
    // An index as old as its files makes git compare their content, through the filter.
    utimesSync(join(repo.dir, ".git/index"), 1, 1);
    repo.write({ private: "two\n" });
    vi.stubEnv("GIT_CONFIG_GLOBAL", join(home, "config"));
    vi.stubEnv("GIT_DIR", home);
    const change = await open({ repo: repo.dir });
    expect(diffsOf(change)).toMatchObject(simpleDiff);
    expect(await change.head.search({ patterns: ["two"] })).toEqual([{ path: "src/a.js", line: 1, text: "two" }]);
    expect(await git(["diff", "main", "topic"], { cwd: repo.dir })).toContain("\ndiff --git a/src/a.js b/src/a.js\n");
    expect(existsSync(join(home, "ran"))).toBe(false);
  });

  test("a subfolder, a worktree with a detached head, a bare clone, a base that is only a remote branch", async () => {
    const repo = simple();
    const worktree = join(scratchFolder(), "tree");
    repo.git("worktree", "add", "-q", "--detach", worktree, "topic");
    const sources = [
      { repo: join(repo.dir, "src") },
      { repo: worktree },
      { repo: clone(repo.dir, "--bare"), base: "main" },
      { repo: clone(repo.dir), base: "main" },
    ];
    for (const source of sources) expect(diffsOf(await open(source))).toEqual(simpleDiff);
  });

  test("the first commit, before and after it is made", async () => {
    const repo = createRepo();
    repo.write({ a: "one\n" });
    expect(diffsOf(await open({ repo: repo.dir }))).toEqual({ a: "1+one" });
    repo.git("add", "a");
    expect(diffsOf(await open({ repo: repo.dir, staged: true }))).toEqual({ a: "1+one" });
    repo.commit({});
    expect(diffsOf(await open({ repo: repo.dir, head: "HEAD" }))).toEqual({ a: "1+one" });
    expect((await open({ repo: repo.dir })).files).toEqual([]);
  });

  test("a depth-1 clone is told a fetch that works", async () => {
    const origin = simple().dir;
    for (const flags of [[], ["--no-single-branch"]]) {
      const repo = clone(origin, "--depth=1", ...flags);
      const { message } = await openChange({ repo, base: "main" }).catch((error) => error);
      execFileSync("git", message.split("run: git ")[1].split(" "), { cwd: repo, stdio: "pipe" });
      expect(diffsOf(await open({ repo, base: "main" }))).toEqual(simpleDiff);
    }
  });

  test.each(["partial clone", "lost object"])("a missing blob costs only its own file: %s", async (kind) => {
    const origin = repoWithBranch({ ...filler, a: "one\n", z: "two\n" }, { a: "two\n", big: lines(500, "two") });
    const id = origin.git("rev-parse", "topic:big").trim();
    origin.git("config", "uploadpack.allowFilter", "true");
    const repo = kind === "partial clone" ? clone(origin.dir, "--bare", "--filter=blob:limit=1k") : origin.dir;
    if (kind === "lost object") rmSync(join(repo, ".git/objects", id.slice(0, 2), id.slice(2)));
    const before = stateOf(repo);

    const change = await open({ repo, base: "main", head: "topic" });
    expect(diffsOf(change)).toEqual({ a: "-one\n1+two", big: "" });
    expect(fileAt(change, "big").unreadable).toContain(`git fetch origin ${id}`);
    expect((await change.head.search({ patterns: ["two"] })).map(({ path }) => path)).toEqual(["a", "z"]);
    const out = scratchFolder();
    await change.head.writeTo(out);
    expect(readdirSync(out)).toEqual(["a", "z", "~"]);
    expect(stateOf(repo)).toEqual(before);
    if (kind === "lost object") return;
    execFileSync("git", ["fetch", "-q", "origin", id], { cwd: repo });
    expect(diffsOf(await open({ repo, base: "main", head: "topic" })).big).toContain("500+two 500");
  });
});

test("writeTo keeps bytes, modes and inner links, and never leads out of its folder", async () => {
  const outside = scratchFolder();
  const repo = repoWithBranch({}, { "bin/run": "a\r\n" });
  chmodSync(join(repo.dir, "bin/run"), 0o755);
  for (const [link, target] of Object.entries({ inner: "bin/run", out: outside, here: ".", up: "here/.." })) {
    symlinkSync(target, join(repo.dir, link));
  }
  repo.commit({});
  const { head } = await open({ repo: repo.dir, base: "main" });
  const folder = scratchFolder();
  symlinkSync(outside, join(folder, "bin"));
  await head.withFiles(new Map([["../canary", "x"]])).writeTo(folder);
  expect(readdirSync(folder)).toEqual(["bin", "here", "inner"]);
  expect(readFileSync(join(folder, "inner"), "utf8")).toBe("a\r\n");
  expect(statSync(join(folder, "bin/run")).mode & 0o100).toBe(0o100);
  expect(readdirSync(outside)).toEqual([]);
});

test("bad input is one clear line", async () => {
  const repo = simple();
  repo.git("checkout", "-q", "--orphan", "alone");
  repo.commit({});
  const cases = [
    [{ repo: scratchFolder() }, /not in a git repository/],
    [{ repo: join(repo.dir, "src/a.js/x") }, /not a folder/],
    [{ repo: repo.dir, base: "mian" }, /unknown revision "mian"/],
    [{ repo: repo.dir, base: "--output=x" }, /unknown revision/],
    [{ repo: repo.dir, base: "main\nmain" }, /unknown revision/],
    [{ repo: repo.dir, base: "" }, /unknown revision/],
    [{ repo: repo.dir, base: "main@{upstream}" }, /unknown revision/],
    [{ repo: repo.dir, base: "main...topic" }, /--base and --head/],
    [{ repo: repo.dir, base: "main" }, /no history in common/],
    [{ repo: repo.dir, base: "main", staged: true }, /choose one/],
  ] as const;
  for (const [source, message] of cases) {
    const error = await openChange(source).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain("\n");
  }
});
