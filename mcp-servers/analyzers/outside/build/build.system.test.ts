import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, realpathSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { scratchFolder, writeFiles } from "../../../../testing/repo.js";
import { runChecks } from "../../ground.js";
import { outsideChecks } from "../index.js";
import { contextOf, groundOutside, places, sandboxed } from "../testing/context.js";
import { findProjects } from "./projects.js";

async function build(base, head, options = {}) {
  const { build, findings, failures } = await groundOutside(base, head, { build: true, ...options });
  const errors = findings.filter(({ ruleId }) => ruleId === "build-error");
  return { ...build, failures, errors: places(errors).map((place) => place.split(" ")[0]) };
}

const c = { Makefile: "all:\n\tcc -o app src/main.c\n", "src/main.c": "int main(void) {\n  return 0;\n}\n" };
const broken = "int main(void) {\n  return nope;\n}\n";

describe.runIf(sandboxed("make", "cc"))("a build with make", () => {
  it("passes, and runs only when asked for", async () => {
    const head = { "src/main.c": "int main(void) { return 1; }\n" };
    expect(await build(c, head)).toMatchObject({ status: "passed" });
    expect((await groundOutside(c, head)).build).toBeUndefined();
  });

  it("blames a new error, and not one that base has too", async () => {
    expect(await build(c, { "src/main.c": broken })).toMatchObject({ status: "code-error", errors: ["src/main.c:2"] });
    const moved = await build({ ...c, "src/main.c": broken }, { "src/main.c": `\n\n${broken}` });
    expect(moved).toMatchObject({ status: "skipped", errors: [], detail: expect.stringContaining("base does not") });
  });

  it("tells a missing dependency from a header that the change deleted", async () => {
    const including = (name: string) => `#include ${name}\n${c["src/main.c"]}`;
    expect(await build(c, { "src/main.c": including("<vendor/sdk.h>") })).toMatchObject({
      status: "environment-error",
    });
    const base = { ...c, "src/own.h": "\n", "src/main.c": including('"own.h"') };
    expect(await build(base, { "src/own.h": null })).toMatchObject({ status: "code-error", errors: ["src/main.c:1"] });
  });

  it("passes over a complaint that a passing base makes too, and no other", async () => {
    const Makefile = c.Makefile.replace("\t", "\tno-such-tool --version || true\n\t");
    const head = { "src/main.c": broken };
    expect(await build({ ...c, Makefile }, head)).toMatchObject({ status: "code-error", errors: ["src/main.c:2"] });
    expect(await build(c, { ...head, Makefile })).toMatchObject({ status: "environment-error", errors: [] });
  });

  it("does not let a failure without a line pass", async () => {
    const result = await build(c, { "src/main.c": "int gone(void);\nint main(void) { return gone(); }\n" });
    expect(result).toMatchObject({ status: "skipped", failures: [expect.stringContaining("gone")] });
  });

  it("takes its commands from base, and masks secrets in what the compiler says", async () => {
    const token = `ghp_${"aB3xK9mQ2wZ7".repeat(3)}`;
    const head = { "src/main.c": `#error ${token}\n`, ".proofmark/config.json": '{"build":{"commands":["true"]}}' };
    const config = { build: { commands: ["cd src", "cc -c main.c"] } };
    const grounding = await groundOutside(c, head, { config, build: true });
    expect(grounding.build?.status).toBe("code-error");
    expect(JSON.stringify(grounding)).not.toContain(token);
  });

  it("is an environment error when it runs out of time or lacks a program", async () => {
    for (const commands of [["sleep 50"], ["no-such-compiler"]]) {
      const result = await build(c, { a: "" }, { config: { build: { commands, timeoutSeconds: 1 } } });
      expect(result.status).toBe("environment-error");
    }
  });
});

it.runIf(sandboxed("make", "cc", "python3"))("builds each project below the top that the change touches", async () => {
  const inside = (folder: string, files: object) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
  const base = {
    ...inside("tool", c),
    ...inside("api", { "pyproject.toml": "", "a.py": "a = 1\n" }),
    ...{ "idle/Makefile": "all:\n\tfalse\n", "idle/a.c": "", "src/main.c": "\n\n" },
  };
  expect(await build(base, { "api/a.py": "a = 2\n", "idle/notes.md": "" })).toMatchObject({ status: "passed" });
  expect(await build(base, { "api/a.py": "a = (\n", "tool/src/main.c": broken })).toMatchObject({
    status: "code-error",
    errors: ["api/a.py:1", "tool/src/main.c:2"],
  });
  const { status, detail } = await build(base, { "api/a.py": "a = 2\n", "idle/a.c": "\n" });
  expect([status, detail]).toEqual(["skipped", expect.stringContaining("in idle: the base does not build")]);
});

it("builds a module of Maven from its parent, and one of TypeScript by itself", () => {
  const paths = ["app/pom.xml", "app/core/pom.xml", "tsconfig.json", "web/tsconfig.json", "Makefile", "c/Makefile"];
  expect(findProjects(paths, ["app/core/A.java", "web/src/a.ts", "c/a.c"])).toEqual([
    { toolchain: "tsc", folder: "" },
    { toolchain: "maven", folder: "app" },
    { toolchain: "tsc", folder: "web" },
  ]);
});

it("is skipped without a toolchain or a sandbox", async () => {
  expect(await build({}, { a: "a" })).toMatchObject({
    status: "skipped",
    detail: expect.stringContaining("no toolchain"),
  });
  const context = await contextOf(c, { a: "a" }, { build: true });
  await Promise.all([context.change.head.list(), context.change.base.list()]);
  vi.stubEnv("PATH", scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await runChecks(context, outsideChecks)).grounding.build).toEqual({
    status: "skipped",
    detail: "no sandbox: bubblewrap (bwrap) is not installed",
  });
});

describe.for([
  ["go", { "go.mod": "module m\ngo 1.18\n" }, "a.go", "package m\n\nvar A = 1\n", "package m\n\nvar A = b\n", 3],
  ["python3", { "pyproject.toml": "" }, "p/a.py", "a = 1\n", "a = 1\ndef f(:\n", 2],
  ["python3", { "setup.py": "" }, "p/a.py", "a = 1\n", "a = 1\n  b = 2\n", 2],
  [
    "cargo",
    { "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n' },
    "src/lib.rs",
    "",
    "\nconst A: u8 = b;\n",
    2,
  ],
  ["cmake", { "CMakeLists.txt": "project(m C)\nadd_library(m a.c)\n" }, "a.c", "int a;\n", "int a = b;\n", 1],
  ["node", { "server/tsconfig.json": "{}" }, "server/a.ts", "export {};\n", "export let a: string = 1;\n", 1],
  ["node", { "tsconfig.json": "{}" }, "a.ts", "export {};\n", "export {};\nlet a: string = 1;\n", 2],
  [
    "node",
    { "tsconfig.json": '{ "files": [], "references": [{ "path": "./app.json" }] }', "app.json": "{}" },
    "a.ts",
    "export {};\n",
    "export let a: string = 1;\n",
    1,
  ],
  [
    "node",
    { "tsconfig.json": '{ "files": [\n], "references": [{ "path": "./app.json" }] }', "app.json": "{}" },
    "a.ts",
    "export {};\n",
    "export let a: string = 1;\n",
    1,
  ],
  [
    "node",
    {
      ".proofmark/config.json": '{ "build": { "flags": ["--incremental"] } }',
      "tsconfig.json": '{ "files": [], "references": [{ "path": "./app.json" }] }',
      "app.json": "{}",
    },
    "a.ts",
    "export {};\n",
    "export let a: string = 1;\n",
    1,
  ],
] as const)("a build with %s", ([program, project, path, good, bad, line]) => {
  // rustup's `cargo` is on PATH even where the home folder holds no toolchain for it.
  const hollow = program === "cargo" && !process.env.CI && spawnSync("cargo", ["--version"]).status !== 0;
  it.runIf(!hollow && sandboxed(program))("names the line that the compiler rejects", async () => {
    const modules = realpathSync("node_modules");
    vi.stubEnv("PATH", `${process.env.PATH}${delimiter}${modules}/.bin`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const operator = { sandbox: { mounts: [modules] } };
    const result = await build({ ...project, [path]: good }, { [path]: bad }, { operator });
    expect(result).toMatchObject({ status: "code-error", errors: [`${path}:${line}`] });
  });
});

it.runIf(sandboxed("mvn", "javac", "jar"))(
  "Maven builds against a private package in a read-only cache",
  async () => {
    const pom = (name: string, rest = "") =>
      `<project><modelVersion>4.0.0</modelVersion><groupId>acme</groupId><artifactId>${name}</artifactId><version>1</version>
     <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
     ${rest}</project>`;
    const [work, cache] = [scratchFolder(), join(scratchFolder(), ".m2")];
    const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: work, stdio: "pipe" });
    // Maven's own plugins are downloaded once and kept between test runs.
    const plugins = resolve("node_modules/.cache/maven");
    const library = "package acme; public class Tax { public static int rate() { return 1; } }";
    writeFiles(work, { "pom.xml": pom("tax"), "src/main/java/acme/Tax.java": library });
    run("mvn", "-B", "-q", `-Dmaven.repo.local=${plugins}`, "test-compile");
    cpSync(plugins, join(cache, "repository"), { recursive: true });
    const home = join(cache, "repository/acme/tax/1");
    mkdirSync(home, { recursive: true });
    writeFiles(home, { "tax-1.pom": pom("tax") });
    run("jar", "cf", join(home, "tax-1.jar"), "-C", "target/classes", ".");

    const path = "src/main/java/App.java";
    const app = (call: string) => ({ [path]: `class App {\n  int a = acme.Tax.${call};\n}\n` });
    const dependency =
      "<dependency><groupId>acme</groupId><artifactId>tax</artifactId><version>1</version></dependency>";
    const base = { "pom.xml": pom("app", `<dependencies>${dependency}</dependencies>`), ...app("rate()") };
    const operator = { sandbox: { mounts: [cache] } };
    expect(await build(base, app("rate() + 1"), { operator })).toMatchObject({ status: "passed" });
    expect(await build(base, app("rate(2)"), { operator })).toMatchObject({
      status: "code-error",
      errors: [`${path}:2`],
    });
    expect(await build(base, app("rate(2)"))).toMatchObject({ status: "environment-error", errors: [] });
  },
  300_000,
);
