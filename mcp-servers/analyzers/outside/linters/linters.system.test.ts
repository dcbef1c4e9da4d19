import { existsSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { findProgram, installed } from "../../../../testing/installed.js";
import { scratchFolder, writeFiles } from "../../../../testing/repo.js";
import { runChecks } from "../../ground.js";
import { outsideChecks } from "../index.js";
import { importReports } from "../reports/import.js";
import { contextOf, groundOutside, places, sandboxed } from "../testing/context.js";
import { runLinters } from "./check.js";

const overrun = (name: string) => `int ${name}(void) {\n  int a[2] = {0, 0};\n  return a[2];\n}\n`;
const misra = { config: { standards: ["misra-c2012"] } };

describe.runIf(installed("cppcheck"))("cppcheck", () => {
  it("reports the new one of two identical faults, across a rename", async () => {
    const old = `${overrun("f")}${"// A line that keeps the files alike.\n".repeat(4)}`;
    const { findings } = await groundOutside({ "a.c": old }, { "a.c": null, "-b c.c": old + overrun("g") });
    expect(places(findings)).toEqual(["-b c.c:11 arrayIndexOutOfBounds"]);
  });

  it("reports an untouched line that the change made faulty, using the repository's headers", async () => {
    const source = (size: string) => `#include "n.h"\nint f(void) {\n  int a[${size}] = {0};\n  return a[2];\n}\n`;
    const { findings } = await groundOutside(
      { "inc/n.h": "#define N 2\n", "a.c": source("3") },
      { "a.c": source("N") },
    );
    expect(places(findings)).toEqual(["a.c:4 arrayIndexOutOfBounds"]);
  });

  it("reads changed code inside #ifdef, even past a header's #error", async () => {
    const { findings, notes } = await groundOutside(
      { "config.h": "#error configure first\n" },
      { "a.c": `#include "config.h"\n#if defined(X) && !defined(Y)\n${overrun("f")}#endif\n` },
    );
    expect([places(findings), notes]).toEqual([["a.c:5 arrayIndexOutOfBounds"], []]);
  });

  it("reads only the changed functions of a long file, so that an unknown macro elsewhere does not stop it", async () => {
    const rest = `void odd(int n) {\n  printf("%" PRI_OWN "\\n", n);\n}\n${"\n".repeat(1000)}`;
    const { findings, notes } = await groundOutside(
      { "a.c": overrun("f") + rest },
      { "a.c": overrun("f") + rest + overrun("g") },
    );
    expect([places(findings), notes]).toEqual([["a.c:1010 arrayIndexOutOfBounds"], []]);
  });

  it("checks MISRA only where the config names it, and never with the change's own addon", async () => {
    const marker = `${scratchFolder()}/ran`;
    const head = {
      "a.c": "static int f(int n) {\n  if (n) {\n    return 1;\n  }\n  return 0;\n}\n",
      "misra.py": `open(${JSON.stringify(marker)}, "w")\n`,
    };
    expect((await groundOutside({}, head)).findings).toEqual([]);
    const { findings, failures } = await groundOutside({}, head, misra);
    expect(findings.map(({ ruleId, fromLine, severity }) => [ruleId, fromLine, severity])).toEqual([
      ["misra-c2012-14.4", 2, "high"],
      ["misra-c2012-15.5", 3, "low"],
    ]);
    expect([failures, existsSync(marker)]).toEqual([[], false]);
  });

  it("says when it cannot parse a file, which fails the review only under a standard", async () => {
    const head = { "a.c": "int f( {\n" };
    const said = [expect.stringContaining("cppcheck could not check a.c")];
    expect(await groundOutside({}, head)).toMatchObject({
      notes: said,
      failures: [],
      unchecked: [{ paths: ["a.c"], source: "analyzer" }],
    });
    expect(await groundOutside({}, head, misra)).toMatchObject({ failures: said });
  });

  it.runIf(sandboxed())("cannot include a file of the host", async () => {
    const folder = scratchFolder();
    writeFiles(folder, { "canary.h": "#define N 77\n" });
    const source = `#include "${folder}/canary.h"\nint f(void) {\n  int a[2] = {0};\n  return a[N];\n}\n`;
    expect(await groundOutside({}, { "a.c": source })).toMatchObject({ findings: [], notes: [] });
  });
});

it("fails a MISRA review when cppcheck is missing, and is silent otherwise", async () => {
  const [strict, plain] = [
    await contextOf({}, { "a.c": "int a;\n" }, misra),
    await contextOf({}, { "a.c": "int a;\n" }),
  ];
  vi.stubEnv("PATH", scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await runChecks(strict, outsideChecks)).grounding.failures).toEqual([
    "MISRA C:2012 was not checked: cppcheck is not installed.",
  ]);
  expect((await runChecks(plain, outsideChecks)).grounding).toEqual({
    findings: [],
    leads: [],
    preExisting: [],
    failures: [],
    notes: [],
    unchecked: [{ paths: ["a.c"], source: "analyzer", tool: "Cppcheck" }],
  });
  const reports = [{ name: "clean.xml", text: '<results version="2"><cppcheck version="2.10"/><errors/></results>' }];
  expect((await runChecks({ ...plain, reports }, outsideChecks)).grounding.unchecked).toBeUndefined();
});

it.runIf(installed("shellcheck"))("a missing ShellCheck is made up for only on the files that it read", async () => {
  const files = { "a.sh": "#!/bin/sh\ntrue\n", "bin/b.sh": "#!/bin/sh\ntrue\n" };
  const cwd = scratchFolder();
  writeFiles(cwd, files);
  const clean = (await execa("shellcheck", ["--format=checkstyle", "a.sh"], { cwd })).stdout;
  const plain = await contextOf({}, files);
  const commands = [{ name: "sh", command: ["shellcheck", "{files}"], paths: ["bin/**"] }];
  const commanded = await contextOf({}, files, { operator: { analyzers: { commands } } });
  vi.stubEnv("PATH", scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const unchecked = async (context, ...texts: string[]) => {
    const result = await runLinters({ ...context, reports: texts.map((text) => ({ name: "report.xml", text })) });
    return result.unchecked.flatMap(({ paths }) => paths);
  };
  const java = '<checkstyle><file name="A.java"/></checkstyle>';
  const tabs = '<checkstyle><file name="a.sh"><error line="1" source="com.puppycrawl.Tabs"/></file></checkstyle>';
  expect(await unchecked(plain, java, tabs)).toEqual(["a.sh", "bin/b.sh"]);
  expect(await unchecked(plain, clean)).toEqual(["bin/b.sh"]);
  expect(await unchecked(commanded)).toEqual(["a.sh"]);
});

it.each([
  ["scripts/deploy.sh", "scripts/report.xml", "", true],
  ["deploy.sh", "scripts/report.xml", "", false],
  ["scripts/deploy.sh", "report.xml", '<file name="clean.sh"/>', true],
])("a report has read %s only if its findings go there: %s %s", async (path, name, more, isRead) => {
  const base = { "deploy.sh": "true\n", "scripts/deploy.sh": "true\n", "scripts/clean.sh": "true\n" };
  const plain = await contextOf(base, { [path]: "cd new\n" });
  const text = `<checkstyle><file name="deploy.sh"><error line="1" source="ShellCheck.SC2164"/></file>${more}</checkstyle>`;
  const context = { ...plain, reports: [{ name: `${plain.change.root}/${name}`, text }] };
  expect((await importReports(context)).hits.map((hit) => hit.path)).toEqual(isRead ? [path] : []);
  vi.stubEnv("PATH", scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await runLinters(context)).unchecked.flatMap(({ paths }) => paths)).toEqual(isRead ? [] : [path]);
});

it("lists the files of an operator's command that it had to skip", async () => {
  const operator = { analyzers: { commands: [{ name: "lint", command: ["true"], paths: ["tool"] }] } };
  const context = await contextOf({}, { tool: "go\n", other: "go\n" }, { operator });
  const { grounding } = await runChecks({ ...context, change: { ...context.change, partial: true } }, outsideChecks);
  expect(grounding.unchecked).toEqual([{ paths: ["tool"], source: "analyzer" }]);
});

it.runIf(installed("shellcheck"))("shellcheck reports what is new, whatever the change's settings", async () => {
  const { findings, notes } = await groundOutside(
    { "a.sh": "#!/bin/sh\ncd old\n" },
    {
      "a.sh": "#!/bin/sh\ncd old\ncd new\n",
      ".shellcheckrc": "disable=all\n",
    },
  );
  expect([places(findings), notes]).toEqual([["a.sh:3 SC2164"], []]);
  expect(findings).toMatchObject([{ severity: "medium", why: "ShellCheck reports this as SC2164." }]);
});

it.runIf(installed("ruff", "shellcheck"))("imported reports are graded alike, and add no repeats", async () => {
  const files = { "a.py": "eval(new)\n", "a.sh": "#!/bin/sh\ncd new\n" };
  const cwd = scratchFolder();
  writeFiles(cwd, files);
  const output = async (program, ...args) => (await execa(program, args, { cwd, reject: false })).stdout;
  const reports = [
    await output("ruff", "check", "--select=F821,S307,D100", "--output-format=sarif"),
    await output("shellcheck", "--format=checkstyle", "a.sh"),
  ];
  const { findings } = await groundOutside({ "b.txt": "" }, files, { reports });
  expect(findings.map((each) => `${each.ruleId} ${each.severity} ${each.category}`).sort()).toEqual([
    "D100 low maintainability",
    "F821 high defect",
    "S307 medium security",
    "SC2164 medium defect",
  ]);
});

describe.runIf(sandboxed("shellcheck"))("an operator's command", () => {
  const run = (command: string[], head = {}) =>
    groundOutside(
      { tool: "#!/bin/sh\necho $1\n" },
      { tool: "#!/bin/sh\necho $1\necho $2\n", ...head },
      { operator: { analyzers: { commands: [{ name: "lint", command, paths: ["tool"] }] } } },
    );

  it("is compared with base", async () => {
    const { findings, preExisting } = await run(["shellcheck", "-f", "checkstyle", "{files}"]);
    expect([places(findings), places(preExisting)]).toEqual([["tool:3 SC2086"], ["tool:2 SC2086"]]);
  });

  it("counts only changed lines where it could not read base", async () => {
    const error = (id, line) =>
      `<error id="${id}" severity="error" msg="m"><location file="tool" line="${line}"/></error>`;
    const report = (errors) => `echo '<results version="2"><errors>${errors}</errors></results>'`;
    const [head, base] = [report(error("leak", 2) + error("leak", 3)), report(error("syntaxError", 1))];
    const { findings } = await run(["sh", "-c", `if grep -q 2 tool; then ${head}; else ${base}; fi`]);
    expect(places(findings)).toEqual(["tool:3 leak"]);
  });

  it("cannot be used by the change to write to the host", async () => {
    const marker = `${scratchFolder()}/ran`;
    const { failures } = await run(["sh", "config.sh"], { "config.sh": `touch ${marker}\n` });
    expect(failures).toEqual([expect.stringContaining("No such file")]);
    expect(existsSync(marker)).toBe(false);
  });

  it.each([["exit 2"], ["echo all good"], ["echo '<checkstyle/>'; exit 1"], ["no-such-program"]])(
    "that runs `%s` is a failure",
    async (script) =>
      expect((await run(["sh", "-c", script])).failures).toEqual([expect.stringMatching(/^lint failed/)]),
  );
});

it.runIf(installed("shellcheck"))(
  "keeps what head's run found, and says so, when the run on base takes too long",
  async () => {
    const folder = scratchFolder();
    const wrapper = `#!/bin/sh\ngrep -rq "cd new" . || exec sleep 60\nexec ${findProgram("shellcheck")} "$@"\n`;
    writeFileSync(`${folder}/shellcheck`, wrapper, { mode: 0o755 });
    vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { findings, notes } = await groundOutside(
      { "a.sh": "#!/bin/sh\ncd old\n" },
      { "a.sh": "#!/bin/sh\ncd old\ncd new\n" },
    );
    expect([places(findings), notes]).toEqual([
      ["a.sh:3 SC2164"],
      ["shellcheck could not check a.sh: it ran out of time"],
    ]);
  },
  30_000,
);
