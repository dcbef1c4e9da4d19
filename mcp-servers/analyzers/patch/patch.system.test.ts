import { describe, expect, it } from "vitest";
import { installed } from "../../../testing/installed.js";
import { ground } from "../ground.js";
import { contextOf } from "../outside/testing/context.js";
import { checkPatchTool } from "./tool.js";

/** Checks patches for the first finding of a rule, or for a model's own finding in a file. */
async function checker(base, head, target: { ruleId?: string; path?: string }, options = {}) {
  const context = await contextOf(base, head, options);
  const grounding = await ground(context);
  const fingerprint = grounding.findings.find(({ ruleId }) => ruleId === target.ruleId)?.fingerprint ?? "own";
  const tool = checkPatchTool(context, async () => grounding);
  return async (fromLine: number, toLine: number, replacement: string, more = {}): Promise<any> =>
    (
      await tool.run(
        { fingerprint, path: target.path, fromLine, toLine, replacement, ...more },
        new AbortController().signal,
      )
    ).data;
}

describe.runIf(installed("cppcheck"))("a patch for a MISRA finding", () => {
  const source = "static int f(int n) {\n  int r = 0;\n  if (n) {\n    r = n;\n  }\n  return r;\n}\n";
  const open = () =>
    checker({}, { "a.c": source }, { ruleId: "misra-c2012-14.4" }, { config: { standards: ["misra-c2012"] } });

  it("is accepted once cppcheck agrees, and refused with the reason otherwise", async () => {
    const check = await open();
    expect(await check(3, 3, "if (n != 0) {")).toMatchObject({
      ok: true,
      replacement: "  if (n != 0) {",
      reanalyzed: true,
    });
    for (const [replacement, reason] of [
      ["  if (n + r) {", "misra-c2012-14.4 is still reported"],
      ["  if (n != 0U) {", "it adds misra-c2012-10.4 at `if (n != 0U) {`"],
      ["  if (n != 0 {", "does not parse"],
      ["  if (n) {  ", "changes nothing"],
      ["  // cppcheck-suppress misra-c2012-14.4\n  if (n) {", "suppresses"],
      ["  if (0) {", "suppresses"],
    ]) {
      expect(await check(3, 3, replacement)).toMatchObject({ ok: false, reason: expect.stringContaining(reason) });
    }
    expect((await check(3, 5, "")).reason).toContain("deletes the behaviour");
    expect((await check(3, 5, "  /* if (n) { r = n; } */")).reason).toContain("deletes the behaviour");
    expect((await check(4, 4, "    r = n")).reason).toContain("does not parse");
    expect((await check(3, 99, "x")).reason).toContain("no lines 3-99");
  });
});

describe("a patch that no analyzer can confirm", () => {
  const source = "def f(a):\n    if a:\n        save(a)\n    return a\n";
  const open = (text = source, path = "a.py") => checker({}, { [path]: text }, { path });
  const fixed = "    if a > 0:\n        save(a)";

  it.each([
    ["as it should be", fixed],
    ["in a fence", `\`\`\`python\n${fixed}\n\`\`\`\n`],
    ["without indentation", "if a > 0:\n    save(a)"],
    ["with its first line's indentation lost", "if a > 0:\n        save(a)"],
    ["one space too deep", "     if a > 0:\n         save(a)"],
    ["with tabs", "\tif a > 0:\n\t\tsave(a)"],
    ["in steps of two", "  if a > 0:\n    save(a)"],
    ["with line numbers", "2     if a > 0:\n3         save(a)"],
    ["with CRLF", `${fixed.replace("\n", "\r\n")}\r\n`],
  ])("is repaired when it comes %s", async (_, replacement) => {
    expect(await (await open())(2, 3, replacement)).toMatchObject({ ok: true, replacement: fixed, reanalyzed: false });
  });

  it("is refused when it drops a call, holds a fence or adds a finding", async () => {
    const check = await open();
    expect((await check(2, 3, "    if a:\n        pass")).reason).toBe("it drops the call of save");
    expect((await check(3, 3, "        save(a)\n```\nDone.")).reason).toBe("it holds a code fence");
    expect((await check(1, 1, "def f(a=[]):")).reason).toContain("it adds");
    expect((await (await open('{"a": 1}\n', "a.json"))(1, 1, '{"a": 2')).reason).toBe("it does not parse");
  });

  it("is refused on a masked line, and for a file outside the snapshot", async () => {
    const check = await open(`key = "ghp_${"aB3xK9mQ2wZ7".repeat(3)}"\n`);
    expect((await check(1, 1, "key = read_key()")).reason).toBe("its lines hold a secret");
    expect((await (await checker({}, { a: "a" }, { path: "../canary" }))(1, 1, "b")).reason).toContain(
      "not a text file",
    );
  });

  it("is labelled as not re-analyzed for an imported finding", async () => {
    const reports = [
      { message: "Bad", code: { value: "R1" }, location: { path: "a.py", range: { start: { line: 2 } } } },
    ];
    const check = await checker({}, { "a.py": source }, { ruleId: "R1" }, { reports });
    expect(await check(2, 3, fixed)).toMatchObject({ ok: true, reanalyzed: false });
  });
});

/** The verdict on new text for the line of a file that holds `here`. */
async function verdict(path: string, text: string, replacement: string, others = {}, more = {}) {
  const line = text.split("\n").findIndex((each) => each.includes("here")) + 1;
  return (await checker(others, { [path]: text }, { path }))(line, line, replacement, more);
}

describe("names in a patch", () => {
  it.each([
    [
      "a.py",
      "from os import path\n\ndef g(rate):\n    return path, rate\n\ndef f(xs):\n    return here(xs)\n",
      ["    return here([len(x) for x in xs], key=g, by=path.sep)"],
      { math: "    return here(math.floor(xs))", rate: "    return here(xs, rate)", os: "    return here(os.sep)" },
    ],
    [
      "a.go",
      'package a\n\nimport "fmt"\n\nfunc F(x string) error {\n\treturn fmt.Errorf("here")\n}\n',
      ['\treturn fmt.Errorf("%d %v %d", len(x), Box{Size: 1}, Limit)'],
      { strings: "\treturn fmt.Errorf(strings.TrimSpace(x))", err: '\treturn fmt.Errorf("%w", err)' },
    ],
    [
      "a.ts",
      "export function f({ id }, rows) {\n  return here(rows);\n}\n",
      ["  return here(rows.map(([a, { b }]) => ({ sum: a + b, id })), Math.PI as Partial<Error>);"],
      { path: "  return here(path.join(id));", total: "  return here({ total });" },
    ],
    [
      "A.java",
      'class A {\n  int size;\n  Object f(String s) {\n    return s.concat("here");\n  }\n}\n',
      ["    return s.concat(String.valueOf(size));"],
      { Objects: "    return Objects.requireNonNull(s);", count: "    return s.repeat(count);" },
    ],
    [
      "a.rs",
      "fn f(x: Option<u8>) -> usize {\n    here(x)\n}\n",
      ["    match x { Some(n) => here(usize::from(n)), None => std::mem::size_of::<u8>() }"],
      { HashMap: "    here(HashMap::from(x))" },
    ],
    [
      "a.c",
      '#include <stdio.h>\nint f(char *s) {\n  return puts("here");\n}\n',
      ["  return puts(s) + f(s);"],
      { strlen: "  return puts(s) + strlen(s);", n: "  return puts(s + n);" },
    ],
    [
      "a.php",
      "<?php\nfunction f($rows) {\n  return here($rows);\n}\n",
      ["  foreach ($rows as $key => $row) return here($row, $key, $_GET);"],
      { $row: "  return here($row);" },
    ],
  ])("must be in view in %s", async (path, text, good, bad) => {
    const beside = { "b.go": "package a\n\ntype Box struct{ Size int }\n\nconst Limit = 3\n" };
    const line = text.split("\n").findIndex((each) => each.includes("here")) + 1;
    const check = await checker(beside, { [path]: text }, { path });
    for (const code of good) {
      const { reason, checked } = await check(line, line, code);
      expect(reason ?? checked).toContain("new names defined");
    }
    for (const [name, code] of Object.entries(bad))
      expect((await check(line, line, code)).reason).toBe(`\`${name}\` is not defined or imported there`);
  });

  it("may not lose their definition", async () => {
    const { reason } = await verdict("a.py", "def f():\n    total = here()\n    return total\n", "    sum_ = here()");
    expect(reason).toContain("`total` is not defined");
  });

  it("are not called checked where a library may supply them", async () => {
    const { checked } = await verdict("a.py", "from numpy import *\n\nprint(here)\n", "print(mean(here))");
    expect(checked).toEqual(["parses"]);
  });
});

describe("a patch for callers of a changed signature", () => {
  const caller = (name: string) => `from prices import price\n\n\ndef ${name}(line):\n    return price(line.total)\n`;
  const open = (callers: object) =>
    checker(
      { "prices.py": "def price(cents):\n    return cents\n", ...callers },
      { "prices.py": "def price(cents, currency):\n    return cents, currency\n" },
      { ruleId: "cross-file/broken-call" },
    );

  it("must pass the right arguments in the right order", async () => {
    const check = await open({ "a.py": caller("a") });
    const call = (list: string) => check(5, 5, `    return price(${list})`);
    expect((await call("line.total, line.currency")).checked).toEqual([
      ...["parses", "new names defined", "calls fit", "finding gone"],
    ]);
    expect((await call('currency="USD", cents=line.total')).ok).toBe(true);
    expect((await call("currency, line.total")).reason).toContain("`currency` is not defined");
    for (const swapped of ['"USD", line.total', "line.currency, line.sum", '"USD", line.cents * 2'])
      expect((await call(swapped)).reason).toBe("its arguments are not in the order of `def price(cents, currency)`");
    for (const unfit of ["line.total, 1, 2", "line.total, unit=1", "line.sum"])
      expect((await call(unfit)).reason).toBe("its call does not fit `def price(cents, currency)`");
  });

  it("is checked as a whole across files", async () => {
    const check = await open({ "a.py": caller("a"), "b.py": caller("b") });
    const fixed = '    return price(line.total, "USD")';
    const also = (path: string, replacement: string) => ({ edits: [{ path, fromLine: 5, toLine: 5, replacement }] });
    expect(await check(5, 5, fixed, also("b.py", fixed.trim()))).toMatchObject({ ok: true, ...also("b.py", fixed) });
    expect((await check(5, 5, fixed, also("b.py", "    return price(line.total, unit)"))).reason).toContain("`unit`");
    expect((await check(5, 5, fixed, also("a.py", fixed))).reason).toContain("overlap");
  });
});

it.each([
  ["a.go", "package a\nfunc g() (int, int) { return 1, 2 }\nfunc f(a, b int) {}\nfunc h() {\n", "\tf(g())"],
  ["a.py", "from web import inject\n@inject\ndef f(db, n): ...\ndef h():\n", "    f(1)"],
  ["a.js", "function f() { return arguments[0]; }\nfunction h() {\n", "  f(1, 2)"],
])("a sound call in %s is not refused, though its arguments cannot be counted", async (path, start, call) => {
  const text = `${start}${call.replace(/f\(.*/, "print()")}\n${path.endsWith("py") ? "" : "}\n"}`;
  const line = start.split("\n").length;
  const check = await checker({}, { [path]: text }, { path });
  expect(await check(line, line, call)).toMatchObject({ ok: true, replacement: call });
});

it.each([
  ["a.vue", "<script setup>\nconst a = here[x.length]; // :)\n</script>\n", 'const a = here[")".length - 1];'],
  ["a.dart", "int f() {\n    return here[x.count]\n}\n", "    return here[x.count - 1] // 1) first"],
  ["a.c", "int f(void) {\n  return here[0] ODD MACRO @;\n}\n", "  return here[1] ODD MACRO @;"],
])("counts the brackets of %s, which no grammar reads whole", async (path, text, fixed) => {
  expect((await verdict(path, text, fixed)).checked).toContain("brackets pair");
  expect((await verdict(path, text, fixed.replace("[", "[("))).ok).toBe(false);
  expect((await verdict(path, text, fixed.replace("]", ")"))).ok).toBe(false);
});

it("refuses new spacing or comments, unless the finding is about them or the code moves to another block", async () => {
  const text = 'def f(xs):\n    for x in xs:\n        print(x)\n        return xs["a here"]\n';
  const reason = "it changes only spacing or comments";
  const commented = '        return xs[ "a here" ]  # fixed';
  expect((await verdict("a.py", text, commented)).reason).toBe(reason);
  expect((await verdict("a.swift", "let a = here[1]\n", "let a = here[ 1 ] // fixed")).reason).toBe(reason);
  expect((await verdict("a.py", text, commented, {}, { about: "The comment is missing" })).ok).toBe(true);
  const check = await checker({}, { "a.py": text }, { path: "a.py" });
  expect((await check(4, 4, '        return xs["ahere"]')).ok).toBe(true);
  expect((await check(3, 4, '        print(x)\n    return xs["a here"]')).ok).toBe(true);
});

it.each([
  [
    "a.py",
    "def f(x):\n\tif x:\n\t\treturn here\n",
    "        if x:\n            return here",
    "\t\tif x:\n\t\t\treturn here",
  ],
  ["a.js", "if (a) {\n  here();\n}\n", "    if (a) {\n        here();\n    }", "  if (a) {\n    here();\n  }"],
  ["Makefile", "all: here\n\tcc a.c\n", "all: here\n    cc b.c", "all: here\n\tcc b.c"],
])("indents a patch as %s does", async (path, text, given, wanted) => {
  expect((await verdict(path, text, given)).replacement).toBe(wanted);
});

describe("a patch that follows its rule's advice", () => {
  it("may drop the call that the rule objects to, and no other", async () => {
    const source = "async function f(rows, save) {\n  rows.forEach(async (row) => { await save(row); });\n}\n";
    const check = await checker({}, { "a.js": source }, { ruleId: "js/async-foreach" });
    expect((await check(2, 2, "  for (const row of rows) await save(row);")).checked).toContain("finding gone");
    expect((await check(2, 2, "  for (const row of rows) await row;")).reason).toBe("it drops the call of save");
  });

  it("may add only a comment", async () => {
    const source = "function f(save) {\n  try { save(); } catch (error) {}\n}\n";
    const check = await checker({}, { "a.js": source }, { ruleId: "js/empty-catch" });
    expect((await check(2, 2, "  try { save(); } catch (error) { /* A draft may be lost. */ }")).ok).toBe(true);
  });
});

describe("a patch to YAML", () => {
  const open = () => checker({}, { "a.yml": "jobs:\n  test:\n    retries: 1\n    timeout: 5\n" }, { path: "a.yml" });

  it.each([
    ["another value", "    retries: 1\n    timeout: 50"],
    ["a key that moves to another block", "    retries: 1\n  timeout: 5"],
    ["a number that becomes a text", '    retries: 1\n    timeout: "5"'],
  ])("may bring %s", async (_, replacement) => {
    expect(await (await open())(3, 4, replacement)).toMatchObject({ ok: true, checked: ["parses"] });
  });

  it.each([
    ["    retries: 1\n    timeout: [5", "does not parse"],
    ["    retries: 1\n      timeout: 5", "does not parse"],
    ["    retries: 1\n    timeout:   5 # seconds", "only spacing or comments"],
  ])("is refused for %j", async (replacement, reason) => {
    expect((await (await open())(3, 4, replacement)).reason).toContain(reason);
  });
});
