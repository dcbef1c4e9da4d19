import { describe, expect, it } from "vitest";
import { findingsOf, said } from "../testing/hits.js";

const times = (count: number, text: (n: number) => string) => Array.from({ length: count }, (_, n) => text(n)).join("");
const appended = (rule: string, path: string, base: string, more: string) =>
  said(rule, { [path]: base }, { [path]: base + more });

describe("casing", () => {
  const functions = times(4, (n) => `def load_part${n}(): pass\n`);

  it("cites the siblings, from the neighbours when the file is new", async () => {
    expect(
      await findingsOf("odd-casing", { "a/x.py": functions }, { "a/y.py": "def saveCart(): pass\n" }),
    ).toMatchObject([
      { fix: "Rename it to `save_cart`.", evidence: [{ path: "a/y.py" }, { path: "a/x.py" }, { path: "a/x.py" }] },
    ]);
  });

  it("finds a constant in mixed case", async () => {
    expect(
      await appended(
        "odd-casing",
        "a.h",
        times(4, (n) => `#define MODE_A${n} ${n}\n`),
        "#define MODE_Fast 9\n",
      ),
    ).toEqual(["5: `MODE_Fast` is cased unlike its siblings, such as `MODE_A3`"]);
  });

  it.each(["already_seen?", "save_all!", "max_size=", "neue_größe"])("takes `%s` for snake case", async (name) => {
    const methods = times(4, (n) => `def load_part${n}; end\n`);
    expect(await appended("odd-casing", "a.rb", methods, `def ${name}(a); end\n`)).toEqual([]);
    expect(await appended("odd-casing", "a.rb", methods, "def alreadySeen?(a); end\n")).toHaveLength(1);
  });

  it("imposes nothing on a file of mixed habits, or of another habit", async () => {
    expect(await appended("odd-casing", "a.py", `${functions}def readAll(): pass\n`, "def saveCart(): pass\n")).toEqual(
      [],
    );
    expect(
      await appended(
        "odd-casing",
        "a.py",
        times(4, (n) => `def loadPart${n}(): pass\n`),
        "def saveCart(): pass\n",
      ),
    ).toEqual([]);
  });
});

describe("stale docs", () => {
  it("finds a documented parameter that was renamed", async () => {
    const code = (name: string) =>
      `class A {\n  /**\n   * @param cost the price\n   */\n  void pay(int ${name}) {}\n}\n`;
    expect(await said("stale-doc", { "A.java": code("cost") }, { "A.java": code("price") })).toEqual([
      "3: The doc of `pay` describes `cost`, which is not a parameter",
    ]);
    expect(await said("stale-doc", {}, { "A.java": code("cost") })).toEqual([]);
  });

  it.each([
    ["a.py", "def pay(price):\n    '''\n    :param cost: what it costs\n    '''\n"],
    ["a.js", "// Pays.\n/*\n  @param {number} cost\n*/\nexport function pay(price) {}\n"],
    ["a.php", "<?php\n/**\n * @param array<int, string> $cost\n */\nfunction pay($price) {}\n"],
    ["a.ts", 'class A {\n/**\n * @param cost\n */\n@Use(Guard(name("a"))) // why\n@Memo<string>()\npay(price) {}\n}\n'],
    ["a.cpp", "\n/**\n * @param cost\n */\ntemplate <typename T> T pay(T price) { return price; }\n"],
  ])("reads the doc comment in %s", async (path, code) =>
    expect(await said("stale-doc", {}, { [path]: code })).toEqual([
      "3: The doc of `pay` describes `cost`, which is not a parameter",
    ]),
  );

  it.each([
    [
      "a.js",
      '/**\n * @param {Object} opts.headers such\n *   as { a: "b" } or null\n */\nexport function f(opts) {}\n',
    ],
    ["a.js", "/** @param {`$\u007bnumber} px`} size uses {x} syntax */\nexport function f(size) {}\n"],
    ["a.js", "/** @param {number} cost */ function a(cost) {}\nexport function b(price) {}\n"],
    ["a.py", 'def f(a):\n    """\n    @param\n    first thing\n    """\n'],
  ])("takes no other word for a parameter in %s: %j", async (path, code) =>
    expect(await said("stale-doc", {}, { [path]: code })).toEqual([]),
  );

  it("is not misled by a PHP callable type", async () => {
    const code = "<?php\n/**\n * @param  (callable($this): int)  $run\n */\nfunction when($run) {}\n";
    expect(await said("stale-doc", {}, { "a.php": code })).toEqual([]);
  });

  it("finds a Go comment that opens with an old name", async () => {
    const head = { "a.go": "package a\n\n// LoadCart reads a cart.\nfunc ReadCart() {}\n" };
    expect(await findingsOf("stale-doc", {}, head)).toMatchObject([{ suggestion: "// ReadCart reads a cart." }]);
  });
});

it("finds code that was commented out without a reason", async () => {
  const base = { "a.js": "start();\ncheck(user);\n" };
  expect(await said("commented-out-code", base, { "a.js": "start();\n// check(user);\n" })).toEqual([
    "2: `check(user);` was commented out with no reason given",
  ]);
  expect(
    await said("commented-out-code", base, {
      "a.js": "start();\n// Off until the new login ships.\n// check(user);\n",
    }),
  ).toEqual([]);
});
