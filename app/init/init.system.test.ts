import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { configSchema, parseSettings } from "../../policies/index.js";
import { builtCommand, proofmark } from "../../testing/cli.js";
import { installed } from "../../testing/installed.js";
import { createRepo, scratchFolder } from "../../testing/repo.js";

const sound = { "lib.py": "def area(w):\n    return w\n", "use.py": "from lib import area\n\nprint(area(1))\n" };
const breaking = { "lib.py": "def area(w, h):\n    return w * h\n" };

function project(files = {}) {
  vi.stubEnv("PROOFMARK_HOME", scratchFolder());
  const repo = createRepo();
  repo.commit({ ...sound, ...files });
  const init = (...args: string[]) => proofmark(["init", ...args], { cwd: repo.dir });
  return { ...repo, init, read: (path: string) => readFileSync(join(repo.dir, path), "utf8") };
}

test("it detects the stack and writes a valid config with its schema, from any subfolder", async () => {
  const repo = project({ "pyproject.toml": "", "web/app.ts": "" });
  const { stdout } = await proofmark(["init"], { cwd: join(repo.dir, "web") });
  expect(stdout).toContain("Languages: python, typescript. Build: python.");
  const config = parseSettings(configSchema, repo.read(".proofmark/config.json"), "config.json");
  expect(config.build).toMatchObject({ enabled: false, toolchain: "python" });
  const schema = JSON.parse(repo.read(join(".proofmark", config.$schema!)));
  expect(schema.properties.failOn.enum).toEqual(["critical", "high", "medium", "low"]);
  expect(schema.required).toBeUndefined();
  expect(existsSync(join(repo.dir, ".git/hooks/pre-commit"))).toBe(false);
});

test("it overwrites nothing, and writes through no link", async () => {
  const mine = { ".proofmark/config.json": "mine", ".git/hooks/pre-commit": "mine", ".gitlab-ci.yml": "mine" };
  const repo = project();
  repo.write(mine);
  const target = join(scratchFolder(), "target");
  symlinkSync(target, join(repo.dir, ".proofmark/config.schema.json"));
  const { stdout, exitCode } = await repo.init("--hook", "pre-commit", "--ci", "GitLab");
  expect(exitCode).toBe(0);
  expect(Object.keys(mine).map(repo.read)).toEqual(["mine", "mine", "mine"]);
  expect(existsSync(target)).toBe(false);
  expect(stdout).toContain("add: proofmark review --no-model --staged");
  expect(stdout).toContain("include: [.gitlab/proofmark.yml]");
});

test("the CI job is the shipped template", async () => {
  const repo = project();
  await repo.init("--ci", "github");
  const template = readFileSync(new URL("../../examples/ci/github.yml", import.meta.url), "utf8");
  expect(repo.read(".github/workflows/proofmark.yml")).toBe(template);
});

test("the pre-commit hook stops a broken caller, with no model, and lets the repair through", async () => {
  const repo = project();
  await repo.init("--hook", "pre-commit");
  repo.commit({}, "Add the config");
  repo.commit({}, "Nothing at all");
  repo.write(breaking);
  expect(() => repo.git("commit", "-am", "Break")).toThrow(/use\.py:3/);
  repo.commit({ "use.py": "from lib import area\n\nprint(area(1, 2))\n" });
});

test("the pre-push hook reviews what is pushed, whatever is checked out", async () => {
  const repo = project();
  const remote = scratchFolder();
  repo.git("init", "-q", "--bare", remote);
  repo.git("remote", "add", "origin", remote);
  await repo.init("--hook", "pre-push");
  repo.commit({});
  repo.git("push", "origin", "main", "main:spare");
  repo.git("checkout", "-q", "-b", "topic");
  repo.commit(breaking);
  repo.git("checkout", "-q", "main");
  expect(() => repo.git("push", "origin", "topic")).toThrow();
  expect(() => repo.git("push", "origin", "topic:spare")).toThrow();
  repo.git("push", "origin", ":spare");
  expect(repo.git("ls-remote", "--heads", "origin").trim()).toMatch(/^\w+\trefs\/heads\/main$/);
});

test("core.hooksPath is respected, and a hook that teammates get names no path on this machine", async () => {
  const repo = project();
  repo.git("config", "core.hooksPath", "tools/hooks");
  await repo.init("--hook", "pre-commit", "--with-model");
  expect(repo.read("tools/hooks/pre-commit")).toMatch(/^proofmark review --staged$/m);
  expect(repo.read("tools/hooks/pre-commit")).not.toContain(process.execPath);
});

test("a hook in a shared folder leaves other repositories alone", async () => {
  const [repo, other, shared] = [project(), project(), scratchFolder()];
  for (const { git } of [repo, other]) git("config", "core.hooksPath", shared);
  await repo.init("--hook", "pre-commit");
  other.commit(breaking);
  expect(() => repo.commit(breaking)).toThrow(/use\.py:3/);
});

test.runIf(installed("shellcheck"))("the hooks pass shellcheck", async () => {
  const repo = project();
  for (const hook of ["pre-commit", "pre-push"]) await repo.init("--hook", hook);
  const { stdout } = await execa("shellcheck", ["pre-commit", "pre-push"], { cwd: join(repo.dir, ".git/hooks") });
  expect(stdout).toBe("");
});

test("it names the builds below the top folder, and pins no toolchain where there are several", async () => {
  const repo = project({ "server/tsconfig.json": "{}", "server/a.ts": "", "api/go.mod": "", "api/a.go": "" });
  expect((await repo.init()).stdout).toContain("Build: go in api, tsc in server.");
  expect(JSON.parse(repo.read(".proofmark/config.json")).build).toEqual({ enabled: false });
});

const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
const husky = fileURLToPath(new URL("../../node_modules/husky/bin.js", import.meta.url));
const other = "repos:\n- repo: local\n  hooks:\n  - {id: other, name: other, entry: 'true', language: system}\n";

describe.for([
  ["husky", { ".husky/post-merge": "true\n" }],
  ["husky", { ".husky/pre-commit": "true\n", ".husky/pre-push": "true\n" }],
  ["lefthook", { "lefthook.yml": "colors: false\n" }],
  ["pre-commit", { ".pre-commit-config.yaml": other }],
] as const)("with %s and %j", ([manager, files]) => {
  test.runIf(manager === "husky" || installed(manager))("doing as init says stops a commit and a push", async () => {
    const [repo, bin, remote] = [project(files), scratchFolder(), scratchFolder()];
    writeFileSync(join(bin, "proofmark"), `#!/bin/sh\nexec "${process.execPath}" "${builtCommand}" "$@"\n`, {
      mode: 0o755,
    });
    vi.stubEnv("PATH", `${bin}${delimiter}${process.env.PATH}`);
    vi.stubEnv("PRE_COMMIT_HOME", scratchFolder());
    onTestFinished(() => void vi.unstubAllEnvs());
    const install = () => manager === "husky" && execa(process.execPath, [husky], { cwd: repo.dir });
    repo.git("init", "-q", "--bare", remote);
    repo.git("remote", "add", "origin", remote);
    repo.git("push", "origin", "main");

    await install();
    for (const hook of ["pre-commit", "pre-push"]) {
      const { stdout } = await repo.init("--hook", hook);
      const [, path, line] = /existing (\S+); nothing is reviewed until you add: (.*)/.exec(stdout) ?? [];
      if (path) appendFileSync(join(repo.dir, path), `${line}\n`);
      const [, config, command, entry] = /add this to (\S+) and run: (.*)\n\n([\s\S]*?\n)\n/.exec(stdout) ?? [];
      if (config) appendFileSync(join(repo.dir, config), entry);
      if (command) await execa(command, { shell: true, cwd: repo.dir });
      expect((await repo.init("--hook", hook)).stdout).not.toContain("nothing is reviewed");
    }
    // Each `npm install` does this again.
    await install();
    repo.git("checkout", "-q", "-b", "topic");
    repo.commit({}, "Set up");
    repo.git("push", "origin", "topic");

    const outputOf = (...args: string[]) => {
      const { status, stdout, stderr } = spawnSync("git", [...identity, ...args], { cwd: repo.dir, encoding: "utf8" });
      return status ? stdout + stderr : "";
    };
    repo.write(breaking);
    expect(outputOf("commit", "-am", "Break")).toContain("use.py:3");
    repo.git("commit", "--no-verify", "-am", "Break");
    expect(outputOf("push", "origin", "topic")).toContain("use.py:3");
  });
});
