import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { installed } from "../../../../testing/installed.js";
import { scratchFolder, writeFiles } from "../../../../testing/repo.js";
import { runChecks } from "../../ground.js";
import { outsideChecks } from "../index.js";
import { contextOf, groundOutside, places } from "../testing/context.js";
import { parseReport } from "./parse.js";

const imported = async (files, report) => (await groundOutside({}, files, { reports: [report] })).findings;
const byRule = (findings) => Object.fromEntries(findings.map((each) => [each.ruleId, each]));

describe("ESLint's JSON", () => {
  const source = 'use("é😀");\r\nlet a = 1;\r\nif (a == b) use(a);\r\n';
  const messages = [
    { ruleId: "prefer-const", severity: 2, message: "Use 'const'.", line: 2, fix: { range: [13, 16], text: "const" } },
    { ruleId: "eqeqeq", severity: 2, message: "Expected '==='.", line: 3, suggestions: [{ desc: "Use '==='." }] },
    { ruleId: "no-undef", severity: 2, message: "'b' is not defined.", line: 3 },
    { ruleId: "team/no-cart", severity: 2, message: "No.", line: 1, fix: { range: [0, 4], text: "use" } },
  ];
  const results = [
    { filePath: "/ci/a.js", messages, source },
    { filePath: "/ci/dist/b.js", messages: [{ ruleId: null, severity: 1, message: "File ignored." }] },
  ];

  it("keeps the tool, its pages and its fixes, and is graded by rule", async () => {
    expect(byRule(await imported({ "a.js": `\uFEFF${source}` }, results))).toEqual({
      "prefer-const": expect.objectContaining({
        ...{ severity: "low", category: "maintainability", tool: "ESLint", fix: "", fromLine: 2, toLine: 2 },
        ...{ suggestion: "const a = 1;", checked: ["by ESLint", "parses"] },
        helpUrl: "https://eslint.org/docs/latest/rules/prefer-const",
      }),
      eqeqeq: expect.objectContaining({ severity: "low", fix: "Use '==='." }),
      "no-undef": expect.objectContaining({ severity: "high", category: "defect" }),
      "team/no-cart": expect.not.objectContaining({ suggestion: expect.anything() }),
    });
  });

  it("takes links from the metadata, if they are links to a page", async () => {
    const rulesMeta = {
      "team/no-cart": { docs: { url: "https://example.com/a" } },
      eqeqeq: { docs: { url: "javascript:1" } },
    };
    const found = byRule(await imported({ "a.js": source }, { results, metadata: { rulesMeta } }));
    expect(found["team/no-cart"]).toMatchObject({ helpUrl: "https://example.com/a", severity: "medium" });
    expect(found.eqeqeq.helpUrl).toBeUndefined();
  });

  it("gives no fix that was written for another text", async () => {
    const found = byRule(await imported({ "a.js": source.replace("é", "éé") }, results));
    expect(found["prefer-const"].suggestion).toBeUndefined();
  });
});

describe("a report whose tool stopped at a syntax error", () => {
  const fatal = (line) => [
    { filePath: "a.js", messages: [{ fatal: true, severity: 2, message: "Parsing error", line }] },
  ];
  const base = { "a.js": "a;\nb;\n", "a.py": "a\nb\n", "b.py": "(\n" };
  const ground = (report) => groundOutside(base, { "a.js": "a;\nc;\n", "a.py": "a\nc\n" }, { reports: [report] });

  it.each([
    [fatal(1), "could not parse a changed file: a.js:1"],
    ["a.py:1:1: invalid-syntax: Expected a name\n", "could not parse a changed file: a.py:1"],
    [
      "b.py:1: error: Never closed  [syntax]\nFound 1 error in 1 file (errors prevented further checking)\n",
      "prevented",
    ],
  ])("is no clean one: %j", async (report, cause) => {
    expect((await ground(report)).failures).toEqual([expect.stringContaining(cause)]);
  });

  it("gives a finding for one on a changed line, and nothing for one in another file", async () => {
    for (const report of [fatal(2), "a.py:2:1: invalid-syntax: Expected a name\n"])
      expect(await ground(report)).toMatchObject({ failures: [], findings: [{ severity: "high" }] });
    expect(await ground("b.py:1:1: E999 SyntaxError\n")).toMatchObject({ failures: [], findings: [] });
  });
});

it("grades Ruff's longer codes in lines as it does in JSON", async () => {
  const found = await imported({ "a.py": "a\nb\n" }, "a.py:1:1: PLR2004 Magic value\na.py:2:1: ASYNC100 No await\n");
  expect(found.map(({ ruleId, severity }) => `${ruleId} ${severity}`).sort()).toEqual(["ASYNC100 low", "PLR2004 low"]);
});

describe.runIf(installed("ruff"))("a real run of Ruff", () => {
  const files = { "a.py": 'import os\r\nimport sys\r\n\r\nprint("é😀", f"a", nope)\r\nprint(sys == None)\r\n' };
  async function ruff(format: string) {
    const cwd = scratchFolder();
    writeFiles(cwd, files);
    const args = ["check", "--isolated", "--no-cache", "--select", "F,E711", "--output-format", format];
    return byRule(await imported(files, (await execa("ruff", args, { cwd, reject: false })).stdout));
  }

  it.each(["json", "json-lines", "sarif", "rdjson", "concise"])("is read as %s", async (format) => {
    const found = await ruff(format);
    const grades = Object.values<any>(found).map(
      ({ ruleId, fromLine, severity }) => `${fromLine} ${ruleId} ${severity}`,
    );
    expect(grades.sort()).toEqual(["1 F401 low", "4 F541 low", "4 F821 high", "5 E711 low"]);
    if (format === "concise") return;
    expect(found.F541).toMatchObject({ suggestion: 'print("é😀", "a", nope)', tool: expect.stringMatching(/ruff/i) });
    expect(found.F401).toMatchObject({ suggestion: "", toLine: 1, helpUrl: expect.stringContaining("unused-import") });
  });

  it("gives only the words of a fix that Ruff calls unsafe", async () => {
    const { E711 } = await ruff("json");
    expect([E711.fix, E711.suggestion]).toEqual(["Replace with `cond is None`", undefined]);
  });
});

it("keeps a fix whole that also edits other lines", async () => {
  const at = (row: number, column: number) => ({ row, column });
  const edits = [
    { content: "import math\n", location: at(1, 1), end_location: at(1, 1) },
    { content: "math.pi", location: at(4, 5), end_location: at(4, 9) },
  ];
  const report = [{ code: "R1", message: "Pi", filename: "a.py", ...edits[1], fix: { applicability: "safe", edits } }];
  expect(await imported({ "a.py": "a = 1\n\n\nb = 3.14\n" }, report)).toMatchObject([
    {
      suggestion: "b = math.pi",
      edits: [{ fromLine: 1, toLine: 1, quote: "a = 1", replacement: "import math\na = 1" }],
    },
  ]);
});

it.each([
  [
    "src/a.c:3:5: error: use of x [-Wuninitialized]\n    3 | x\nsrc/a.c:1:1: note: here",
    "-Wuninitialized high use of x",
  ],
  ["\u001b[1msrc/a.c\u001b[0m:3: error: Bad type  [arg-type]\r\nFound 1 error", "arg-type high Bad type"],
  ["C:\\ci\\src\\a.c:3:1: Use const. [Error/prefer-const]\n\n1 problem", "prefer-const low Use const."],
  [
    "2026-01-02 10:11:12: started\n./src/a.c:3:2: Value is not checked (errcheck)",
    "errcheck medium Value is not checked",
  ],
  ["Checking\r  src/a.c:3:2 It is wrong\r", "report medium It is wrong"],
  ["src/a.c:3:2: It is wrong", "report medium It is wrong"],
  ["src/a.c:3:2: PLE1300 Unsupported format", "PLE1300 high Unsupported format"],
  ["F821 Undefined name `c`\r\n --> src/a.c:3:12\r\n  |\r\n3 | b[c:1:2]\r\n", "F821 high Undefined name `c`"],
  ["error[E0308]: mismatched types\n  --> src/a.c:3:5\n", "E0308 high mismatched types"],
  ["error[E0277]: no `T`\n --> src/a.c:3:5\nhelp: add one\n --> src/a.c:1:1\n", "E0277 high no `T`"],
])("reads the lines %j", async (text, wanted) => {
  const found = await imported({ "src/a.c": "int a;\nint b;\nint c;\n" }, text);
  expect(found.map((each) => `${each.fromLine} ${each.ruleId} ${each.severity} ${each.title}`)).toEqual([
    `3 ${wanted}`,
  ]);
  expect(found[0].fix).toBe("");
});

const top = { row: 1, column: 1 };
const unreadAsJson = JSON.stringify([
  { code: "E902", message: "not UTF-8", filename: "a.py", location: top, end_location: top },
]);

it.each(["E902 not UTF-8\n--> a.py:1:1\n", "a.py:0:1: E902 not UTF-8\n", unreadAsJson])(
  "a file that the linter could not read is a failure: %j",
  (text) => {
    const failures = [{ cause: "not UTF-8", path: "a.py" }];
    expect(parseReport({ name: "r", text })).toEqual({ diagnostics: [], failures });
  },
);

it("tells a clean run from a failed one", () => {
  const read = (text: string) => parseReport({ name: "r", text });
  for (const text of ["[]", "All checks passed!"]) expect(read(text)).toEqual({ diagnostics: [], failures: [] });
  for (const text of ["eslint: command not found", '[{"a": 1}]', '[{"filePath": "a.js", "mess'])
    expect(() => read(text)).toThrow();
  expect(read("a.py:1:1: E101 Bad\nTraceback (most recent call last):").failures).toHaveLength(1);
});

describe("a path that fits a file at the top and one in a subfolder", () => {
  async function review(changed: string, { cwd = ".", name = "/elsewhere/report" }) {
    const base = { "web/src/a.js": "x(1);\n", "src/a.js": "x(1);\n" };
    const context = await contextOf(base, { [changed]: "x(2);\n" });
    const before = process.cwd();
    onTestFinished(() => process.chdir(before));
    process.chdir(join(context.change.root!, cwd));
    const reports = [{ name, text: "src/a.js:1:1: Wrong" }];
    const { findings, failures } = (await runChecks({ ...context, reports }, outsideChecks)).grounding;
    process.chdir(before);
    return [...places(findings), ...failures];
  }

  it("means the one in the folder of the run or of the report", async () => {
    expect(await review("web/src/a.js", { cwd: "web" })).toEqual(["web/src/a.js:1 report"]);
    expect(await review("web/src/a.js", { name: "web/lint.txt" })).toEqual(["web/src/a.js:1 report"]);
    expect(await review("src/a.js", {})).toEqual(["src/a.js:1 report"]);
  });

  it("is called ambiguous when only the other one is changed", async () => {
    expect(await review("src/a.js", { cwd: "web" })).toEqual([expect.stringContaining("fits several files")]);
  });
});
