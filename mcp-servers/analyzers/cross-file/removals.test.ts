import { expect, test } from "vitest";
import type { Edits } from "../../symbols/testing/edited.js";
import { found } from "./testing/check.js";

type Row = [name: string, files: Record<string, string>, edits: Edits, expected: string[]];

const tax = "export function rate() {\n  return 1;\n}\n";
const user = 'import { rate } from "./tax";\nrate();\nrate();\n';

const removals: Row[] = [
  [
    "an export loses its keyword",
    { "tax.ts": tax, "b.ts": user },
    { "tax.ts": ["export ", ""] },
    ["b.ts:1 missing-symbol"],
  ],
  [
    "it moves and is passed on",
    { "tax.ts": tax, "b.ts": user },
    { "tax.ts": 'export * from "./new";\n', "new.ts": `// Moved.\n${tax}` },
    [],
  ],
  [
    "a re-export goes",
    { "a.ts": tax, "tax.ts": 'export * from "./a";\n', "b.ts": user },
    { "tax.ts": "export {};\n" },
    ["b.ts:1 missing-symbol"],
  ],
  [
    "a file that is spread goes",
    { "tax.js": "exports.tax = 1;\n", "b.js": 'module.exports = { ...require("./tax") };\nloader.require("./tax");\n' },
    { "tax.js": null },
    ["b.js:1 missing-file"],
  ],
  ["a file moves", { "tax.ts": tax, "b.ts": user }, { "tax.ts": null, "lib/tax.ts": tax }, ["b.ts:1 missing-file"]],
  ["a file becomes a folder", { "tax.ts": tax, "b.ts": user }, { "tax.ts": null, "tax/index.ts": tax }, []],
  [
    "a style sheet goes",
    { "a.css": "a {}\n", "b.ts": 'import "./a.css";\n// import "./a.css";\n' },
    { "a.css": null },
    ["b.ts:1 missing-file"],
  ],
  [
    "a path alias leads to it",
    {
      "tsconfig.json": '{"compilerOptions":{"paths":{"@/*":["src/*"]}}}',
      "src/tax.ts": tax,
      "b.ts": user.replace("./", "@/"),
    },
    { "src/tax.ts": ["rate", "levy"] },
    ["b.ts:1 missing-symbol"],
  ],
  [
    "a Python module goes",
    { "p/__init__.py": "", "p/tax.py": "X = 1\n", "b.py": "from p import tax\nimport p.tax\n" },
    { "p/tax.py": null },
    ["b.py:1 missing-file", "b.py:2 missing-file"],
  ],
  [
    "a package stops passing a name on",
    { "p/__init__.py": "from .a import X\n", "p/a.py": "X = 1\n", "b.py": "from p import X\nfrom p.a import X\n" },
    { "p/__init__.py": "\n" },
    ["b.py:1 missing-symbol"],
  ],
  [
    "a header goes",
    { "x/tax.h": "#pragma once\n", "b.c": '#include "tax.h"\n' },
    { "x/tax.h": null },
    ["b.c:1 missing-file"],
  ],
  [
    "a Rust module goes",
    { "src/tax.rs": "\n", "src/lib.rs": "mod tax;\n" },
    { "src/tax.rs": null },
    ["src/lib.rs:1 missing-file"],
  ],
  [
    "a Ruby file goes",
    { "tax.rb": "1\n", "b.rb": 'require_relative "tax"\n' },
    { "tax.rb": null },
    ["b.rb:1 missing-file"],
  ],
  [
    "a class changes package",
    {
      "a/Tax.java": "package a;\npublic class Tax {}\n",
      "B.java": "import a.Tax;\nclass B { Tax t; }\n",
      "C.java": "import lib.Tax;\nclass C { Tax t; }\n",
    },
    { "a/Tax.java": null, "b/Tax.java": "package b;\npublic class Tax {}\n" },
    ["B.java:1 missing-symbol"],
  ],
  [
    "an enum member goes",
    { "E.java": "enum E {\n  ON,\n  OFF\n}\n", "B.java": "class B {\n  E e = E.OFF;\n  Object o = Lib.OFF;\n}\n" },
    { "E.java": ["OFF", "IDLE"] },
    ["B.java:2 missing-symbol"],
  ],
  [
    "a Go function moves within its package",
    { "a.go": "package p\nfunc f() {}\nfunc h() {}\n", "b.go": "package p\nfunc g() { f() }\n" },
    { "a.go": ["func f() {}\n", ""], "b.go": ["func g", "func f() {}\nfunc g"] },
    [],
  ],
  [
    "a method moves up",
    {
      "A.java": "class A extends P {\n  void go() {}\n}\n",
      "P.java": "class P {\n}\n",
      "B.java": "class B { void f(A a) { a.go(); } }\n",
    },
    { "A.java": ["  void go() {}\n", ""], "P.java": ["}", "  void go() {}\n}"] },
    [],
  ],
  [
    "an override of a library's method goes",
    {
      "A.java": "class A extends Thread {\n  @Override\n  public void run() {}\n}\n",
      "B.java": "class B { void f(A a) { a.run(); } }\n",
    },
    { "A.java": "class A extends Thread {\n}\n" },
    [],
  ],
  [
    "a library's parent may have it",
    {
      "a.py": "import lib\nclass A(lib.Base):\n    x = 1\n    def save(self): pass\n",
      "b.py": "from a import A\nA().save()\n",
    },
    { "a.py": ["    def save(self): pass\n", ""] },
    ["b.py:2 missing-symbol?"],
  ],
  [
    "a local, key or argument shares the name",
    { "a.py": "def rate(): pass\ndef f(rate):\n    g(rate=rate)\ndef h():\n    g(rate=1)\n" },
    { "a.py": ["def rate(): pass\n", ""] },
    [],
  ],
  [
    "a syntax error hides an untouched function",
    { "tax.ts": `const a = 1;\n\n\n${tax}`, "b.ts": user },
    { "tax.ts": ["1;", "`1;"] },
    [],
  ],
];

const implementers: Row[] = [
  [
    "Java",
    {
      "I.java": "interface I {\n  void a();\n}\n",
      "B.java": "abstract class B implements I {}\n",
      "C.java": "class C extends B {\n  public void a() {}\n}\n",
      "D.java": "class D implements I {\n  public void a() {}\n  public void b() {}\n}\n",
      "E.java": "class E {\n  I i = new I() { public void a() {} };\n}\n",
    },
    { "I.java": ["}", "  void b();\n  default void c() {}\n}"] },
    ["C.java:1 missing-method", "E.java:2 missing-method"],
  ],
  [
    "C#",
    {
      "IA.cs": "interface IA {\n}\n",
      "C.cs": "sealed class C : IA, IDisposable {}\n",
      "D.cs": "class D : LibraryBase, IA {}\n",
    },
    { "IA.cs": ["}", "  void B();\n}"] },
    ["C.cs:1 missing-method", "D.cs:1 missing-method?"],
  ],
  [
    "C# properties",
    {
      "IA.cs": "interface IA {\n}\n",
      "C.cs": "class C : IA { public int N { get; private set; } }\n",
      "D.cs": "class D : IA {}\n",
    },
    { "IA.cs": ["}", "  int N { get; }\n}"] },
    ["D.cs:1 missing-method"],
  ],
  [
    "Kotlin",
    {
      "I.kt": "interface I {\n}\n",
      "C.kt": "class C : I\nclass D(i: I) : I by i\nsealed class E : I\ntypealias F = I\n",
    },
    { "I.kt": ["}", "  fun b()\n}"] },
    ["C.kt:1 missing-method"],
  ],
  [
    "TypeScript",
    {
      "i.ts": "export interface I {\n}\n",
      "c.ts":
        'import type { I } from "./i";\nclass C implements I {}\nclass D implements I { b = () => {}; }\ninterface J extends I {}\n',
    },
    { "i.ts": ["}", "  b(): void;\n  c?(): void;\n}"] },
    ["c.ts:2 missing-method"],
  ],
  [
    "PHP",
    {
      "I.php": "<?php\ninterface I {\n}\n",
      "T.php": "<?php\ntrait T { function b() {} }\n",
      "C.php": "<?php\nclass C implements I {}\nclass D implements I { use T; }\n",
    },
    { "I.php": ["}", "  function b();\n}"] },
    ["C.php:2 missing-method"],
  ],
  [
    "Python",
    {
      "i.py": "class I(ABC):\n    @abstractmethod\n    def a(self): ...\n",
      "c.py": "from i import I\nclass C(I):\n    def a(self): pass\nclass Half(I): pass\n",
    },
    { "i.py": ["...\n", "...\n    @abstractmethod\n    def b(self): ...\n"] },
    ["c.py:2 missing-method"],
  ],
  [
    "C++",
    {
      "i.hpp": "class I {\n  virtual void a() = 0;\n};\n",
      "c.hpp": "class C : public I {\n  void a() override;\n};\n",
    },
    { "i.hpp": ["};", "  virtual void b() = 0;\n};"] },
    ["c.hpp:1 missing-method"],
  ],
  [
    "Rust",
    { "src/lib.rs": "mod c;\npub trait I {\n}\n", "src/c.rs": "struct C;\nimpl crate::I for C {}\n" },
    { "src/lib.rs": ["}", "    fn b(&self);\n    fn c(&self) {}\n}"] },
    ["src/c.rs:2 missing-method"],
  ],
  [
    "Go",
    {
      "i.go": "package p\ntype I interface {\n\tA()\n}\n",
      "c.go":
        "package p\ntype C struct{}\nfunc (C) A() {}\nfunc New() I { return &C{} }\ntype D struct{}\nfunc (D) A() {}\n",
      "e.go": "package p\ntype E struct {\n\tI\n}\nfunc (E) A() {}\nvar e I = E{}\n",
    },
    { "i.go": ["}", "\tB()\n}"] },
    ["c.go:2 missing-method"],
  ],
  [
    "a changed method",
    {
      "I.java": "interface I {\n  void a();\n}\n",
      "C.java": "class C implements I {\n  @Override public void a() {}\n}\n",
    },
    { "I.java": ["a()", "a(int x)"] },
    ["C.java:2 missing-method"],
  ],
  [
    "a removed method",
    {
      "P.cs": "class P {\n  public virtual void A() {}\n}\n",
      "C.cs": "class C : P {\n  public override void A() {}\n}\n",
    },
    { "P.cs": "class P {\n}\n" },
    ["C.cs:2 stale-override"],
  ],
];

const goMin = "package a\nfunc min(a, b int) int { return a }\n";
const filter = "namespace Data;\npublic class Filter {}\n";
const delegating = "open class Name(val tags: Tags) : Tagged by tags {\n  fun isPlain() = true\n}\n";

/** Valid changes that look like removals. */
const lookalikes: Row[] = [
  ["Go's own min takes over", { "m.go": goMin, "u.go": "package a\nvar x = min(1, 2)\n" }, { "m.go": null }, []],
  [
    "a variable among C#'s top-level statements",
    {
      "A/Program.cs": "var apiKey = Read();\n",
      "B/Main.cs": "class M { void F() { if (Get() is not { } apiKey) Use(apiKey); } }\n",
    },
    { "A/Program.cs": "Run();\n" },
    [],
  ],
  [
    "a C# class loses its braces",
    { "T.cs": "namespace N;\npublic class Suite : Base\n{\n}\n", "U.cs": "namespace N;\nclass U { Suite s; }\n" },
    { "T.cs": "namespace N;\npublic class Suite : Base;\n" },
    [],
  ],
  [
    "a folder becomes a package",
    {
      "src/Data.Core/Filter.cs": filter,
      "src/App/U.cs": "using Data;\nclass U { Filter f; }\n",
      "src/App/App.csproj": "\n",
    },
    { "src/Data.Core/Filter.cs": null, "src/App/App.csproj": '<PackageReference Include="Data.Core" />\n' },
    ["src/App/U.cs:2 missing-symbol?"],
  ],
  [
    "a C# call names an argument in its place",
    {
      "B.cs": "class B { public void Build(Type t, Def definition, Gen gen) {} }\n",
      "U.cs": "class U { void F(B b) { b.Build(t, k, definition: null, g); } }\n",
    },
    { "B.cs": ["Type t,", "Type t, Type key,"] },
    [],
  ],
  [
    "a Kotlin interface becomes a fun interface",
    { "A.kt": "interface Auth {\n  fun check(): Boolean\n}\n", "U.kt": "class U(val auth: Auth)\n" },
    { "A.kt": ["interface", "fun interface"] },
    [],
  ],
  [
    "a member of a delegating Kotlin class goes",
    { "N.kt": delegating, "U.kt": "fun f(name: Name) = name.isPlain()\n" },
    { "N.kt": ["isPlain", "isBare"] },
    ["U.kt:1 missing-symbol"],
  ],
  [
    "a Rust macro now writes the method",
    { "src/lib.rs": "pub struct A;\nimpl A {\n    fn label(&self) {}\n}\nfn f(a: A) { a.label(); }\n" },
    {
      "src/lib.rs": "#[derive(Label)]\npub struct A;\nfn f(a: A) { a.label(); }\n",
      "derive/lib.rs": "fn derive() {\n    quote! { impl #name { fn label(&self) {} } }\n}\n",
    },
    ["src/lib.rs:3 missing-symbol?"],
  ],
  [
    "a library's Ruby module is no longer reopened",
    { "patches.rb": "module Psych\n  X = 1\nend\n", "b.rb": "Psych.load(text)\n" },
    { "patches.rb": null },
    ["b.rb:1 missing-symbol?"],
  ],
  [
    "a Ruby file that is named after its type, in capitals, reopens nothing",
    { "PriceList.rb": "class PriceList\nend\n", "b.rb": "PriceList.new\n" },
    { "PriceList.rb": null },
    ["b.rb:1 missing-symbol"],
  ],
  [
    "a Ruby method gains a question mark",
    { "a.rb": "class A\n  def is_stale\n  end\n  def run\n    is_stale\n  end\nend\n" },
    { "a.rb": "class A\n  def is_stale?\n  end\n  def run\n    is_stale?\n  end\nend\n" },
    [],
  ],
  [
    "a Ruby variable in a module's body",
    { "a.rb": "module M\n  result = 1\nend\n", "b.rb": "module M\n  result, x = pair\n  p result\nend\n" },
    { "a.rb": "module M\nend\n" },
    [],
  ],
  [
    "Ruby's own class is no longer reopened",
    { "a.rb": "class Dir\n  def self.tmp\n  end\nend\n", "b.rb": "Dir.pwd\n" },
    { "a.rb": null },
    [],
  ],
  [
    "a nested Ruby class does not call the outer one's method",
    { "a.rb": "class A\n  def make_bin\n  end\n  class B < Lib\n    def run\n      make_bin\n    end\n  end\nend\n" },
    { "a.rb": ["def make_bin", "def make_bin(spec)"] },
    [],
  ],
];

test.each([...removals, ...lookalikes])("%s", async (_, files, edits, expected) => {
  expect(await found(files, edits)).toEqual(expected);
});

test.each(implementers)("implementers: %s", async (_, files, edits, expected) => {
  expect(await found(files, edits)).toEqual(expected);
});

test.each([
  ["export default function rate() {}", "function rate() {}\nexport default memo(rate);", []],
  ["export default function rate() {}", "export default memo(function rate() {});", []],
  ["export default function rate() {}", "export function rate() {}", ["b.js:1 missing-symbol"]],
  ["function rate() {}\nmodule.exports = rate;", "function rate() {}\nmodule.exports = wrap(rate);", []],
])("the default export of %j, which becomes %j", async (before, after, expected) => {
  const files = { "tax.js": `${before}\n`, "b.js": 'import levy from "./tax";\nlevy();\n' };
  expect(await found(files, { "tax.js": `${after}\n` })).toEqual(expected);
});

test.each([
  ["exports.rate = wrap(rate);", 0],
  ["module.exports = { rate: wrap(rate) };", 0],
  ["module.exports = { other() { return 1; }, rate };", 0],
  ["module.exports = { levy: wrap(rate) };", 1],
])("a list of exports becomes %s", async (after, count) => {
  const list = "module.exports = { rate };";
  const files = { "tax.js": `function rate() {}\n${list}\n`, "b.js": 'const { rate } = require("./tax");\nrate();\n' };
  expect(await found(files, { "tax.js": [list, after] })).toHaveLength(count);
});

test.each([
  ["function rate() {}\nexport { rate };\n", 'import { rate } from "./tax";\nrate();\n'],
  ["function rate() {}\nmodule.exports = { rate };\n", 'const { rate } = require("./tax");\nrate();\n'],
  ["function rate() {}\nexports.rate = rate;\n", 'const tax = require("./tax"); tax.rate();\n'],
])("a function is renamed together with its export: %j", async (before, user) => {
  const edits = { "tax.js": before.replaceAll("rate", "levy") };
  expect(await found({ "tax.js": before, "b.js": user }, edits)).toEqual(["b.js:1 missing-symbol"]);
});
