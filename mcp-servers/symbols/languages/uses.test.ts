import { expect, test } from "vitest";
import { found } from "../../analyzers/cross-file/testing/check.js";

const shop = {
  "go.mod": "module m\n",
  "shop/cart.go": `package shop
type Cart struct{}
func (c Cart) Add(name string, n int) {}
type Adder interface { Add(name string, n int) }
type Till struct{ Cart Cart }
var Default Cart
`,
  "shop/big.go": "package shop\ntype Big struct{ Cart }\ntype small struct{ Cart }\nvar Shared Cart\n",
};
const goFile = (call: string) =>
  `package main\nimport "m/shop"\nfunc f(c shop.Cart, b shop.Big, t shop.Till, p *shop.Cart) {\n${call}\n}\n`;

test.each([
  ['shop.Cart.Add(c, "a", 1)', []],
  ['(*shop.Cart).Add(p, "a", 1)', []],
  ['shop.Adder.Add(c, "a", 1)', []],
  ['shop.Big.Add(b, "a", 1)', []],
  ['(*p).Add("a", 1)', []],
  ['(*shop.Cart)(p).Add("a", 1)', []],
  ['shop.Default.Add("a", 1)', []],
  ['any(p).(*shop.Cart).Add("a", 1)', []],
  ['var v any; v.(*shop.Cart).Add("a", 1)', []],
  ['var v any; v.(*shop.Cart).Add(c, "a", 1)', ["a.go:4 wrong-call"]],
  ["shop.Cart.Add(c)", ["a.go:4 wrong-call"]],
  ['t.Cart.Add(c, "a", 1)', ["a.go:4 wrong-call"]],
  ['shop.Default.Add(c, "a", 1)', ["a.go:4 wrong-call"]],
  ['shop.Shared.Add(c, "a", 1)', ["a.go:4 wrong-call"]],
  ['b.Cart.Add("a", 1)', []],
])("a new call in Go: %s", async (call, expected) =>
  expect(await found(shop, { "a.go": goFile(call) })).toEqual(expected),
);

test.each([
  "func f(jobs chan job) { select { case job := <-jobs: job.run(1) } }",
  "func f() (job job) { job.run(1); return }",
  "func f(j job) { job.run(j, 1) }",
])("a name may be a type's or a variable's: %s", async (code) => {
  const files = { "job.go": "package p\ntype job struct{}\nfunc (j job) run(n int) {}\n" };
  expect(await found(files, { "a.go": `package p\n${code}\n` })).toEqual([]);
});

test("a variable of the package is no type, wherever it is declared", async () => {
  const files = {
    "store.go": "package p\ntype Store struct{}\nfunc (s *Store) Put(a int, b int) {}\n",
    "vars.go": "package p\nvar store = &Store{}\n",
    "a.go": "package p\nfunc f() { store.Put(1, 2) }\n",
  };
  expect(await found(files, { "store.go": [", b int", ""] })).toEqual(["a.go:2 broken-call"]);
});

test("a decorator of the project's own may take arguments too", async () => {
  const files = { "a.py": "from tools import retry\n@retry\ndef load(key): ...\n" };
  expect(await found(files, { "b.py": "from a import load\nload(1, tries=2)\n" })).toEqual([]);
});

test("a comment is no default export", async () => {
  const files = { "tax.js": "// Only named exports.\nexport const rate = 1;\n" };
  expect(await found(files, { "b.js": 'import tax from "./tax.js";\ntax();\n' })).toEqual(["b.js:1 unknown-name"]);
});

test.each([
  ["src/lib.ts", "./lib"],
  ["src/mod.ts", "./mod.ts"],
  ["src/index.ts", "./index.js"],
  ["src/index.css", "./index.css"],
  ["src/types/index.d.ts", "./types"],
])("a deleted %s is missed where %s is loaded", async (path, name) => {
  const files = { [path]: "\n", "src/a.ts": `import "${name}";\n` };
  expect(await found(files, { [path]: null })).toEqual(["src/a.ts:1 missing-file"]);
});

test("a deleted module is missed in a list of imports", async () => {
  const files = { "gone.py": "x = 1\n", "a.py": "import os as system, gone\nprint(1, gone)\n" };
  expect(await found(files, { "gone.py": null })).toEqual(["a.py:1 missing-file"]);
});

test("a declaration that follows a comment on its line takes a removed one's place", async () => {
  const rate = "int rate_of(int a) { return a; }\n";
  const files = { "a.c": rate, "u/x.c": `/*static*/ ${rate}`, "b.c": "int f(void) { return rate_of(1); }\n" };
  expect(await found(files, { "a.c": "\n" })).toEqual([]);
});

test.each(["withTax", "isWithTax"])("Lombok writes the getter of the flag %s", async (field) => {
  const type = (getter: string) => `import lombok.Getter;\n@Getter class A {\n  boolean ${field};\n${getter}}\n`;
  const files = {
    "A.java": type("  boolean isWithTax() { return true; }\n"),
    "B.java": "class B {\n  boolean f(A a) { return a.isWithTax(); }\n}\n",
  };
  expect(await found(files, { "A.java": type("") })).toEqual([]);
});

test.each(["Shape", "$Shape"])("a new method of %s is missed in what implements it", async (name) => {
  const files = {
    "a.ts": `export interface ${name} {\n  area(): number;\n}\n`,
    "b.ts": `import type { ${name} } from "./a";\nexport class Box implements ${name} {\n  area() { return 1; }\n}\n`,
  };
  expect(await found(files, { "a.ts": ["  area", "  edge(): number;\n  area"] })).toEqual(["b.ts:2 missing-method"]);
});

test.each(['__DIR__\n  . "/lib/tax.php"', '\n  __DIR__ . "/lib/tax.php"'])(
  "a wrapped require %j is checked",
  async (path) => {
    const files = { "lib/tax.php": "<?php\n", "a.php": `<?php\nrequire ${path};\n` };
    expect(await found(files, { "lib/tax.php": null })).toEqual(["a.php:3 missing-file"]);
  },
);

test.each([
  ["@inject", "key, db", ["b.py:2 broken-call?"]],
  ["@with_session", "db, key", ["b.py:2 broken-call?"]],
  ["@inject", "", ["b.py:2 broken-call"]],
  ["@functools.lru_cache(8)", "key, db", ["b.py:2 broken-call"]],
])("a function under %s comes to take (%s)", async (decorator, parameters, expected) => {
  const files = { "a.py": `${decorator}\ndef load(key): ...\n`, "b.py": "from a import load\nload(key)\n" };
  expect(await found(files, { "a.py": ["(key)", `(${parameters})`] })).toEqual(expected);
});

test.each(["private protected", "protected private"])("subclasses use what is %s", async (modifiers) => {
  const files = {
    "Cart.cs": `class Cart {\n  ${modifiers} int Levy() { return 1; }\n}\n`,
    "Big.cs": "class Big : Cart {\n  int Sum() { return Levy(); }\n}\n",
  };
  expect(await found(files, { "Cart.cs": ["Levy()", "Levy(int rate)"] })).toEqual(["Big.cs:2 broken-call"]);
});

const defaults = ["{ rate: 1 }", "[1]", "make()", "() => 1", "function () {}", "class extends Error {}"];

test.each(defaults)("the default export %s is missed when it goes, and only then", async (value) => {
  const files = { "tax.js": `export default ${value};\n`, "b.js": 'import tax from "./tax.js";\ntax.rate;\n' };
  expect(await found(files, { "tax.js": "export const rate = 1;\n" })).toEqual(["b.js:1 missing-symbol"]);
  expect(await found(files, { "tax.js": "export default { rate: 2 };\n" })).toEqual([]);
  expect(await found(files, { "tax.js": "module.exports = { rate: 2 };\n" })).toEqual([]);
  expect(await found(files, { "tax.js": "export = { rate: 2 };\n" })).toEqual([]);
  expect(await found({}, files)).toEqual([]);
});

test("a default export that becomes one of several names is missed", async () => {
  const tax = "function tax() {}\n";
  const files = { "tax.js": `${tax}export default tax;\n`, "b.js": 'import tax from "./tax.js";\ntax();\n' };
  expect(await found(files, { "tax.js": `${tax}module.exports = { tax };\n` })).toEqual(["b.js:1 missing-symbol"]);
});

test.each(["{ run() { rate(1); } }", "class extends Error { run() { rate(1); } }"])(
  "the calls in the default export %s are checked",
  async (value) => {
    const files = { "b.ts": `import { rate } from "./tax";\nexport default ${value};\n` };
    const tax = { "tax.ts": "export function rate(a: number, b: number) {}\n" };
    expect(await found(tax, files)).toEqual(["b.ts:2 wrong-call"]);
  },
);

test("a method expression may name an unexported type from a third file", async () =>
  expect(await found(shop, { "shop/use.go": 'package shop\nfunc f(s small) {\nsmall.Add(s, "a", 1)\n}\n' })).toEqual(
    [],
  ));

test.each([
  ['shop.Shared.Add("a", 1)', "Add(name string)", "broken-call"],
  ['shop.Big.Add(b, "a", 1)', "Add(name string)", "broken-call"],
  ['shop.Cart.Add(c, "a", 1)', "Put(name string, n int)", "missing-symbol"],
])("in Go, %s is broken when its method becomes %s", async (call, header, rule) => {
  const files = { ...shop, "a.go": goFile(call) };
  const edit = ["Cart) Add(name string, n int)", `Cart) ${header}`];
  expect(await found(files, { "shop/cart.go": edit })).toEqual([`a.go:4 ${rule}`]);
});

test.each([
  ["", ["b.py:2 wrong-call"]],
  ["# type:ignore", []],
  ["# pyright: ignore[reportCallIssue]", []],
])("a wrong call that ends in %j", async (mark, expected) =>
  expect(await found({ "a.py": "def load(key): ...\n" }, { "b.py": `from a import load\nload()  ${mark}\n` })).toEqual(
    expected,
  ),
);

test("a C# extension method is in view through a global using", async () => {
  const files = {
    "App/App.csproj": "<Project/>\n",
    "App/Usings.cs": "global using Tools;\n",
    "App/Cart.cs": "namespace Shop;\npublic class Cart {}\n",
    "App/Tax.cs":
      "namespace Tools;\npublic static class Tax {\n  public static int Due(this Shop.Cart cart) => 1;\n}\n",
    "App/Till.cs": "namespace Shop;\nclass Till {\n  int Sum(Cart cart) => cart.Due();\n}\n",
  };
  expect(await found(files, { "App/Tax.cs": ["Cart cart)", "Cart cart, int rate)"] })).toEqual([
    "App/Till.cs:3 broken-call",
  ]);
});

test.each([
  ["/** @var Cart */ private $other;\nprivate $own;", []],
  ["/** @var Cart */\n#[Inject] public $other;\nprivate $own;", []],
  ["// /** @var Cart */\n// private $old;\nprivate $own;", []],
  ["/** @var Cart */\n\nprivate $own;", ["Till.php:7 broken-call"]],
  ["/** @var Cart */\n#[Inject]\nprivate $own;", ["Till.php:7 broken-call"]],
])("a documented type belongs to the field below it: %j", async (fields, expected) => {
  const files = {
    "Cart.php": "<?php\nclass Cart { function add($a) {} }\nclass Box { function add($a) {} }\n",
    "Till.php": `<?php\nclass Till {\n${fields}\nfunction f() {\n$this->own->add(1);\n}\n}\n`,
  };
  expect(await found(files, { "Cart.php": ["Cart { function add($a)", "Cart { function add($a, $b)"] })).toEqual(
    expected,
  );
});

test("a Go package whose name only ends like ours is not ours", async () => {
  const files = {
    "go.mod": "module m\n",
    "store/cart.go": "package store\ntype Cart struct{}\nfunc (c Cart) FlushAll() {}\n",
    "app/a.go": 'package app\nimport "example.com/x/datastore"\nfunc f() {\ndb := datastore.Open()\ndb.FlushAll()\n}\n',
  };
  const hits = await found(files, { "store/cart.go": ["func (c Cart) FlushAll() {}\n", ""] });
  expect(hits).not.toContain("app/a.go:5 missing-symbol");
});

test("a deleted package is not taken for installed because setup.cfg names it", async () => {
  const files = {
    "setup.cfg": "[flake8]\nexclude = billing\n",
    "billing/__init__.py": "def wrap(): ...\n",
    "a.py": "from billing import wrap\nwrap()\n",
  };
  const edits = { "billing/__init__.py": null, "setup.cfg": ["billing", "billing, build"] };
  expect(await found(files, edits)).toEqual(["a.py:1 missing-file"]);
});
