import { describe, expect, it } from "vitest";
import { findingsOf, said } from "../testing/hits.js";

describe("unused imports", () => {
  it.each([
    ["a.ts", 'import { a, b } from "x";\nb();\n', "a", 'import { b } from "x";'],
    ["a.ts", 'import { a, type B } from "x";\na(); // B\n', "B", 'import { a } from "x";'],
    ["a.js", 'import {\n  a,\n  b,\n} from "x";\nb.a();\n', "a", ""],
    ["a.js", 'import a, { b } from "x";\nb();\n', "a", undefined],
    ["a.py", "from x import a, b\nb()\n", "a", "from x import b"],
    ["a.py", "import os\ngo()\n", "os", ""],
    ["A.java", "import java.util.List;\nclass A {}\n", "List", ""],
    ["a.ts", 'import { a } from "x";\nexport {};\n', "a", undefined],
    ["a.ts", 'import type { A } from "x";\nexport {};\n', "A", ""],
    ["a.ts", 'import fs from "node:fs";\nexport {};\n', "fs", ""],
    ["a.ts", 'import fs from "node:fs";\ndeclare module "x" {}\n', "fs", undefined],
    ["a.go", 'package a\nimport (\n\t"os"\n)\n', "os", ""],
    ["a.php", "<?php\nuse App\\Cart;\ngo();\n", "Cart", ""],
    ["a.rs", "use std::collections::HashMap;\nfn f() {}\n", "HashMap", ""],
  ])("finds one in %s: %j", async (path, text, name, suggestion) => {
    const findings = await findingsOf("unused-import", {}, { [path]: text });
    expect(findings.map((f) => [f.title, f.suggestion])).toEqual([
      [`\`${name}\` is imported but not used`, suggestion],
    ]);
  });

  it.each([
    ["a.jsx", 'import React from "react";\nimport "./a.css";\nexport default <a />;\n'],
    ["a.js", 'import { a } from "x";\nexport { a };\nexport { b } from "x";\n'],
    ["a.js", 'import { a } from "x";\nf(...a);\n'],
    ["__init__.py", "from x import a\ngo()\n"],
    [
      "a.py",
      'from __future__ import annotations\nfrom x import A, b  # noqa\nimport os\ndef f(): return f"{os.name}"\n',
    ],
    ["A.java", "import a.Cart;\nimport b.*;\n/** {@link Cart} */ class A {}\n"],
    ["a.kt", "import a.dp\nval x = 16.dp\n"],
    ["A.java", "import module java.base;\n\nclass A {}\n"],
    ["a.ts", 'import defer * as a from "x";\na.go();\n'],
    ["a.js", 'import source a from "./a.wasm";\ngo(a);\n'],
    ["a.js", 'import Chart from "chart.js/auto";\nexport const a = 1;\n'],
    ["a.jsx", '/** @jsx dom */\nimport { dom } from "x";\nexport default <a />;\n'],
    ["a.vue", '<script setup>\nimport { Cart } from "x";\n</script>\n<template><cart /></template>\n'],
    ["a.py", "import readline\nfrom mpl_toolkits.mplot3d import Axes3D\ngo()\n"],
    ["a.py", "from math import sin\ndef f(name): return globals()[name]\n"],
    ["a.py", "try:\n    import os\n    import ssl\nexcept ImportError:\n    pass\ngo()\n"],
    ["a.rs", "use std::collections::HashMap;\nfn f() { table!(a); }\n"],
    ["a.go", 'package a\nimport "shop/go-cart/v2/lib"\nvar b = cart.New()\n'],
    ["a.go", 'package a\nimport (\n\t_ "embed"\n\t"example.com/go-odd"\n)\n'],
    ["a.rs", "use std::io::Write;\npub use a::b;\nfn f() {}\n"],
    ["a.php", "<?php\nuse App\\Cart;\necho foo().Cart::NAME;\n"],
  ])("finds none in %s: %j", async (path, text) => {
    expect(await said("unused-import", {}, { [path]: text })).toEqual([]);
  });

  const moved = {
    "pk/text.py": "def slug(s):\n    return s\n",
    "pk/util.py": "from pk.text import slug\ndef f(): pass\n",
  };

  it.each([
    ["app.py", "from pk.util import slug\n"],
    ["pk/b.py", "from .util import (\n    f,\n    slug,\n)\n"],
    ["pk/b.py", "from .util import *\n"],
    ["app.py", "import pk.util as u\nu.slug(1)\n"],
    ["tests/test_a.py", 'patch("pk.util.slug")\n'],
    ["pyproject.toml", 'slug = "pk.util:slug"\n'],
  ])("takes a name that %s has from this module for used: %j", async (path, text) => {
    expect(await said("unused-import", { [path]: text }, moved)).toEqual([]);
  });

  it("deletes an import only where its module does nothing when loaded", async () => {
    const patches = async (base: Record<string, string>, head: Record<string, string>) =>
      (await findingsOf("unused-import", base, head)).map(({ suggestion }) => suggestion);
    expect(await patches({ "app.py": "from pk.util import f\n" }, moved)).toEqual([""]);
    const script = { "a.js": 'import { b } from "./b.js";\nexport const a = 1;\n' };
    expect(await patches({ "b.js": "export const b = 1;\n" }, script)).toEqual([""]);
    expect(await patches({ "b.js": "export const b = 1;\nregister(b);\n" }, script)).toEqual([undefined]);
    const signals = { "pk/signals.py": "@receiver(saved)\ndef on_save(): pass\n" };
    const code = (use: string) => ({ "pk/a.py": `from . import signals, views\nviews.go(${use})\n` });
    expect(await patches(signals, code(""))).toEqual([]);
    expect(await patches({ ...signals, ...code("signals") }, code(""))).toEqual([undefined]);
  });

  it("knows the JSX factory that the project names", async () => {
    const head = { "a.tsx": 'import { dom } from "x";\nexport default <a />;\n' };
    expect(await said("unused-import", { "tsconfig.json": '{"compilerOptions":{"jsxFactory":"dom"}}' }, head)).toEqual(
      [],
    );
    expect(await said("unused-import", {}, head)).toHaveLength(1);
  });

  it("says once what one line imports in vain", async () => {
    expect(await said("unused-import", {}, { "a.js": 'import { a, b, c } from "x";\nc();\n' })).toEqual([
      "1: `a` and `b` are imported but not used",
    ]);
  });

  it("makes one comment and one patch of imports that stand together", async () => {
    const head = { "a.py": "import os\nimport re\nfrom x import a, b\nre.go(b)\n" };
    expect(await findingsOf("unused-import", {}, head)).toMatchObject([
      {
        fromLine: 1,
        toLine: 3,
        title: "`os` and `a` are imported but not used",
        suggestion: "import re\nfrom x import b",
      },
    ]);
  });

  it("offers no patch that would leave Python an empty list", async () => {
    const findings = await findingsOf("unused-import", {}, { "a.py": "from os import (\n    a,\n    b,\n)\ngo()\n" });
    expect(findings.map(({ suggestion }) => suggestion)).toEqual([undefined]);
  });

  it("reports an old import whose last use went, and not one that was unused before", async () => {
    const imports = 'import { a } from "x";\nimport { b } from "x";\n';
    expect(await said("unused-import", { "a.js": `${imports}b();\n` }, { "a.js": `${imports}c();\n` })).toEqual([
      "2: `b` is imported but not used",
    ]);
  });
});

describe("unused variables", () => {
  it.each([
    ["a.js", "export function f() { const total = g(), b = 1; return b; }"],
    ["a.ts", "export function f(o) { const { total, b } = o; return b; }"],
    ["a.py", "def f():\n    total = g()\n    b = 1\n    return f'{b}'"],
    ["A.java", "class A { void f() { int total = g(); int b = 1; h(b); } }"],
    ["a.cs", "class A { void F() { var total = G(); using var b = H(); } }"],
    ["a.go", "package a\nfunc f() { total, b := g(); h(b) }"],
    ["a.cpp", "void f() { int total = g(); Guard b(m); }"],
    ["a.kt", 'fun f() { val total = g()\n val b = 1\n h("$b") }'],
    ["a.rs", 'fn f() { let total = g(); let b = 1; let _c = 2; println!("{b}"); }'],
    ["a.rb", "def f\n  total = g\n  b = 1\n  b\nend"],
    ["a.php", "<?php function f() { $total = g(); $b = 1; return compact('b'); }"],
  ])("finds just one in %s", async (path, text) => {
    expect(await said("unused-variable", {}, { [path]: `${text}\n` })).toEqual([
      expect.stringMatching(/total.* never used/),
    ]);
  });

  it("leaves a member that subclasses elsewhere can use", async () => {
    const code = "class A {\n  private protected void Tidy() {}\n  private void Sweep() {}\n}\n";
    expect(await said("unused-variable", {}, { "A.cs": code })).toEqual(["3: The function `Sweep` is never used"]);
  });

  it("finds a private member, but not one that a framework reads", async () => {
    const code = "class A {\n  private int count;\n  @Inject\n  private Cart cart;\n  private void tidy() {}\n}\n";
    expect(await said("unused-variable", {}, { "A.java": code })).toEqual([
      "2: The field `count` is never used",
      "5: The function `tidy` is never used",
    ]);
    expect(
      await said("unused-variable", {}, { "A.java": "import lombok.Data;\n@Data\nclass A { private int count; }\n" }),
    ).toEqual([]);
  });

  it.each([
    ["a.cpp", ["1: The function `tidy` is never used"]],
    ["a.hpp", []],
    ["a.inl", []],
    ["a.ipp", []],
    ["a.h++", []],
    ["a.H", []],
  ])("calls a static function unused only where no other file includes it: %s", async (path, expected) => {
    expect(await said("unused-variable", {}, { [path]: "static int tidy() { return 1; }\n" })).toEqual(expected);
  });

  it("is not misled by a case inside a directive", async () => {
    const code =
      "class A { void F(object v) { switch (v) {\ncase int:\nreturn;\n#if NET8\ncase DateOnly day:\nUse(day);\nreturn;\n#endif\n} } }\n";
    expect(await said("unused-variable", {}, { "a.cs": code })).toEqual([]);
  });

  it("is silent on old code that moved", async () => {
    const code = "def f():\n    total = g()\n";
    expect(await said("unused-variable", { "a.py": code }, { "a.py": "", "b.py": code })).toEqual([]);
  });
});

const inNew = (rule: string, path: string, text: string) => said(rule, {}, { [path]: `${text}\n` });

describe("broken imports", () => {
  const go = (imports: string, body = "strings.Fields(s)") =>
    `package a\nimport (\n${imports})\nfunc f() { ${body} }\n`;

  it("finds one that stands twice, in a test too", async () => {
    expect(await inNew("duplicate-import", "a_test.go", go('\t"strings"\n\t"strings"\n'))).toEqual([
      "4: `strings` is imported twice, here and on line 3",
    ]);
    expect(await inNew("duplicate-import", "a.ts", 'import { a } from "x";\nimport { a } from "y";')).toHaveLength(1);
    expect(await inNew("duplicate-import", "a.ts", 'import { a } from "x";\nimport { b } from "x";')).toEqual([]);
  });

  it("takes no part of a longer name for a use", async () => {
    const kept = 'export const title = (page) => page.$t("a");\n';
    const base = { "a.ts": `import { t } from "x";\nt("b");\n${kept}` };
    expect(await said("missing-import", base, { "a.ts": kept })).toEqual([]);
  });

  it.each([
    ["a.go", go('\t"strings"\n'), go(""), "4: `strings`"],
    ["a.py", "import shlex\nshlex.split(s)\n", "shlex.split(s)\n", "1: `shlex`"],
    ["a.ts", 'import { pay } from "x";\npay();\n', "pay();\n", "1: `pay`"],
  ])("finds one that was removed too early from %s", async (path, base, head, start) => {
    expect(await said("missing-import", { [path]: base }, { [path]: head })).toEqual([
      `${start} is still used, but its import was removed`,
    ]);
  });

  it.each([
    ["a.ts", 'import { pay } from "x";\npay();\n', "function pay() {}\npay();\n"],
    ["a.ts", 'import process from "node:process";\nprocess.exit();\n', "process.exit();\n"],
    ["a.py", "from x import pay\npay()\n", "from x import *\npay()\n"],
    ["a.go", go('\tcart "x.io/go-shop"\n', "cart.Pay()"), go('\t"x.io/go-shop"\n', "cart.Pay()")],
  ])("is silent where %s may still have the name: %#", async (path, base, head) => {
    expect(await said("missing-import", { [path]: base }, { [path]: head })).toEqual([]);
  });
});
