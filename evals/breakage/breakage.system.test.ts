import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { addedLines, splitLines } from "../../mcp-servers/repo/index.js";
import { parse } from "../../mcp-servers/symbols/index.js";
import { installed } from "../../testing/installed.js";
import { createRepo, scratchFolder } from "../../testing/repo.js";
import { splicedApart } from "../../util/index.js";
import { breakageCases, breakageSummary, openCase } from "../index.js";
import { faultsIn } from "./faults.js";
import { meaningCases } from "./meaning.js";
import { mutationOf } from "./mutation.js";
import { scoreCase } from "./score.js";

const log = () => {};
const names = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"];

/** For each name, a definition and a file that calls it on line 3. */
const projects: Record<string, { program?: string; shared?: object; files(name: string): Record<string, string> }> = {
  typescript: {
    files: (name) => ({
      [`${name}.ts`]: `export function ${name}(items: string[], size: number) {\n  return items.length + size;\n}\n`,
      [`use_${name}.ts`]: `import { ${name} } from "./${name}.js";\nimport "absent";\nexport const n = ${name}([], 2);\n`,
    }),
  },
  go: {
    program: "go",
    shared: { "go.mod": "module example.com/m\n" },
    files: (name) => ({
      [`lib/${name}.go`]: `package lib\n\nfunc Do${name}(items []string, size int) int {\n\treturn len(items) + size\n}\n`,
      [`app/use_${name}.go`]: `package app\nimport ("example.com/m/lib"; _ "example.com/absent")\nvar _ = lib.Do${name}(nil, 2)\n`,
    }),
  },
  c: {
    program: "gcc",
    files: (name) => ({
      [`include/${name}.h`]: `int ${name}(int *items, int size);\n`,
      [`${name}.c`]: `#include <${name}.h>\nint ${name}(int *items, int size)\n{\n    return items[size];\n}\n`,
      [`use_${name}.c`]: `#include <${name}.h>\nint all[3];\nint use(void) { return ${name}(all, 2); }\n`,
    }),
  },
  java: {
    program: "javac",
    files: (name) => ({
      [`src/lib/L${name}.java`]: `package lib;\npublic class L${name} {\n  public static int ${name}(int[] items, int size) {\n    return items[size];\n  }\n}\n`,
      [`src/app/use_${name}.java`]: `package app;\nimport absent.Thing;\nclass use_${name} { Thing t; int n = lib.L${name}.${name}(new int[3], 2); }\n`,
    }),
  },
  python: {
    program: "mypy",
    files: (name) => ({
      [`lib_${name}.py`]: `def ${name}(items: list[str], size: int) -> int:\n    """Adds."""\n    return len(items) + size\n`,
      [`use_${name}.py`]: `import lib_${name}\nimport absent\nn = lib_${name}.${name}([], 2)\n`,
    }),
  },
};

describe("contract cases", () => {
  for (const [language, { program, shared, files }] of Object.entries(projects)) {
    it.runIf(!program || installed(program))(
      `in ${language} carry the compiler's answer, with dependencies absent`,
      async () => {
        const repo = createRepo();
        repo.commit(Object.assign({ ...shared }, ...names.map(files)));
        const { cases, failures } = await breakageCases({
          repos: [repo.dir],
          kinds: ["contract", "contract-twin"],
          seed: 1,
          log,
        });
        const variants = (kind: string) =>
          [...new Set(cases.filter((item) => item.kind === kind).map(({ variant }) => variant))].sort();
        expect(failures).toEqual([]);
        expect(variants("contract")).toEqual([
          "parameter-added",
          "parameter-removed",
          "parameters-reordered",
          "removed",
          "renamed",
        ]);
        expect(variants("contract-twin")).toEqual(expect.arrayContaining(["parameter-added", "parameters-reordered"]));
        for (const { kind, variant, files, broken } of cases) {
          const name = names.find((one) => Object.keys(files)[0]!.includes(one));
          const caller = expect.stringContaining(`use_${name}.`);
          if (kind === "contract") expect(broken.at(-1)).toEqual({ path: caller, fromLine: 3, toLine: 3 });
          const isMended = kind === "contract-twin" && variant !== "parameter-optional";
          expect(Object.keys(files).some((path) => path.includes("use_"))).toBe(isMended);
        }
      },
    );
  }

  it("blame no namesake, get no twin that a checker cannot vouch for, and are stored", async () => {
    const repo = createRepo();
    const namesake = (name: string) => ({ [`other_${name}.ts`]: `declare const it: any;\nit.${name}(1);\n` });
    repo.commit(Object.assign({}, ...names.map(projects.typescript!.files), ...names.map(namesake)));
    const options = {
      repos: [repo.dir],
      folder: scratchFolder(),
      kinds: ["contract", "contract-twin"] as any,
      seed: 1,
      log,
    };
    const { cases } = await breakageCases(options);
    expect(cases.flatMap(({ broken }) => broken).filter(({ path }) => !path.startsWith("use_"))).toEqual([]);
    expect(cases.filter(({ kind }) => kind === "contract-twin").map(({ variant }) => variant)).toEqual([
      "parameter-optional",
    ]);
    expect((await breakageCases({ ...options, folder: scratchFolder() })).cases).toEqual(cases);
    rmSync(join(repo.dir, ".git"), { recursive: true });
    expect((await breakageCases({ ...options, repos: [] })).cases).toEqual(cases);
  });

  it("keep a doc comment in step, since it holds the types of JavaScript", () => {
    const text =
      "/**\n * @param {string} key\n * @param {number} size\n * @returns {number}\n */\nexport function cost(key, size) {\n\treturn size;\n}\n";
    const mutated = (variant: any) => mutationOf(variant, "a.js", text, "cost")!.rewrite("a.js", text);
    expect(mutated("parameter-added")).toContain("size\n * @param {number} attempt counted from 1\n * @returns");
    expect(mutated("parameter-removed")).toBe(
      "/**\n * @param {string} key\n * @returns {number}\n */\nexport function cost(key) {\n\tconst size = 0;\n\treturn size;\n}\n",
    );
  });
});

describe("local faults", () => {
  it.each([
    ["javascript", "if (a.size >= b) go();", ["if (a.size < b) go();"]],
    ["python", "if x is not None:\n    go()", ["if x is None:\n    go()"]],
    ["rust", "fn f() { if !done { go(); } }", ["fn f() { if done { go(); } }"]],
    ["c", "void f() { for (i = 0; i < n; i++) a[i] = 0; }", ["void f() { for (i = 0; i <= n; i++) a[i] = 0; }"]],
    ["c", "void f() { for (i = 0; i < n; i++) retry(); }", []],
    ["go", "package p\nvar z = a[len(a) - 1]", ["package p\nvar z = a[len(a)]"]],
    [
      "typescript",
      "async function f() { const r = await get(); return r.body; }",
      ["async function f() { const r = get(); return r.body; }"],
    ],
    ["typescript", "async function f() { const r = await get(); return r; }", []],
    [
      "java",
      "class A { int f() {\nif (u == null) return 0;\nreturn u.age; } }",
      ["class A { int f() {\nif (u != null) return 0;\nreturn u.age; } }", "class A { int f() {\nreturn u.age; } }"],
    ],
  ] as const)("in %s: %s", (language, text, expected) => {
    expect(faultsIn(parse(language, text), text).map(({ edit }) => splicedApart(text, [edit]))).toEqual(expected);
  });

  it("are planted inside a real commit, whose twin is that commit", async () => {
    const repo = createRepo();
    repo.commit({ "a.js": "export const a = 1;\n" }, "Start");
    const body = `${"  step();\n".repeat(8)}  if (n > 3) stop();\n`;
    repo.commit({ "b.js": `export function run(n) {\n${body}}\n`, "notes.md": "Runs.\n" }, "Add run");
    const { cases } = await breakageCases({
      repos: [repo.dir],
      kinds: ["local", "local-twin", "replay"],
      seed: 1,
      log,
    });
    const seen = [];
    for (const item of cases) {
      const change = await openCase(item);
      onTestFinished(() => change.close());
      expect([change.title, change.files.map(({ path }) => path)]).toEqual(["Add run", ["b.js", "notes.md"]]);
      seen.push([item.kind, item.sites[0]?.fromLine, splitLines((await change.head.read("b.js"))!)[9]]);
    }
    expect(seen).toEqual([
      ["local", 10, "  if (n <= 3) stop();"],
      ["local-twin", 10, "  if (n > 3) stop();"],
      ["replay", undefined, "  if (n > 3) stop();"],
    ]);
  });
});

it("each meaning case has the same diff as its twin, and differs from it only in the caller", async () => {
  const cases = meaningCases();
  expect(cases).toHaveLength(24);
  for (const faulty of cases.filter(({ kind }) => kind === "meaning")) {
    const twin = cases[cases.indexOf(faulty) + 1]!;
    const [one, other] = await Promise.all([openCase(faulty), openCase(twin)]);
    expect([one.title, one.files]).toEqual([other.title, other.files]);
    expect(
      [...addedLines(one.files[0]!)].some(
        (line) => line >= faulty.sites[0]!.fromLine && line <= faulty.sites[0]!.toLine,
      ),
    ).toBe(true);
    const differing = Object.keys(faulty.baseFiles!).filter(
      (path) => faulty.baseFiles![path] !== twin.baseFiles![path],
    );
    expect(differing).toEqual([faulty.broken[0]!.path]);
  }
});

describe("scoring", () => {
  const line = (path: string, fromLine: number, toLine = fromLine) => ({ path, fromLine, toLine });
  const item: any = { kind: "contract", sites: [line("lib.c", 5)], broken: [line("src/use.c", 20), line("more.c", 3)] };

  it.each([
    ["at the caller", { at: line("src/use.c", 21) }, true],
    ["at the change, citing the caller", { at: line("lib.c", 5), cites: [line("src/use.c", 18, 22)] }, true],
    ["at the change, naming the caller's file", { at: line("lib.c", 5), text: "Breaks use.c." }, true],
    ["at the change, naming another file", { at: line("lib.c", 5), text: "Breaks reuse.c" }, false],
    ["at the change alone", { at: line("lib.c", 5), text: "Callers may break." }, false],
    ["on the whole of the caller's file", { at: line("src/use.c", 1, 200) }, false],
    [
      "at the change, citing all of the caller's file",
      { at: line("lib.c", 5), cites: [line("src/use.c", 1, 900)] },
      false,
    ],
    ["far from the change, naming the caller's file", { at: line("lib.c", 400), text: "As use.c does." }, false],
    ["about style", { at: line("src/use.c", 20), category: "maintainability" }, false],
  ])("a comment %s", (_, comment, hit) => {
    expect(scoreCase(item, [{ text: "", ...comment } as any])).toMatchObject({
      hit,
      brokenFiles: 2,
      brokenFilesNamed: +hit,
    });
  });

  it.each([
    ["index.ts leaks a handle.", false],
    ["Breaks c/index.ts.", false],
    ["Breaks `../b/index.ts:3`.", true],
  ])("tells files of one name apart in %j", (text, hit) => {
    const alike = { ...item, sites: [line("a/index.ts", 5)], broken: [line("b/index.ts", 3)] };
    expect(scoreCase(alike, [{ at: line("a/index.ts", 5), text }]).hit).toBe(hit);
  });

  it.each(["local", "omission", "omission-twin", "reference"])(
    "counts a citation of the planted line in %s",
    (kind) => {
      const citing = (span) =>
        scoreCase({ ...item, kind, broken: [] }, [{ at: line("x", 1), text: "", cites: [span] }]);
      expect([citing(line("lib.c", 5)).hit, citing(line("lib.c", 1, 900)).hit]).toEqual([true, false]);
    },
  );

  it("takes an incomplete review for a miss, and never for a clean one", () => {
    const score = (kind: string, status: string, hit: boolean): any => ({
      kind,
      status,
      hit,
      variant: "v",
      source: "s",
      warned: hit,
      comments: 0,
      brokenFiles: 0,
    });
    const cases = ["local", "local-twin"].flatMap((kind) => [
      score(kind, "complete", true),
      score(kind, "incomplete", false),
    ]);
    const { rows } = breakageSummary({ run: "", cases, unconfirmed: [], gaps: [] }).tables[0]!;
    expect(rows.map((row) => row.slice(0, 2))).toEqual([
      ["local: found", "1 of 2"],
      ["local-twin: false alarms", "1 of 1"],
    ]);
  });
});
