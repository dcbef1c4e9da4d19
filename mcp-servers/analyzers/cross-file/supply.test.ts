import { expect, test } from "vitest";
import type { Edits } from "../../symbols/testing/edited.js";
import { found } from "./testing/check.js";

type Files = Record<string, string>;
const rate = "export function netPrice(a: number) {\n  return a;\n}\n";
const user = (module: string) => `import { netPrice } from "${module}";\nnetPrice(1);\n`;
const script = { "p.ts": rate, "u.ts": user("./p") };
const python = { "p.py": "def net_price(a):\n    return a\n", "u.py": "from p import net_price\n" };
const pythonClass = {
  "p.py": "class Cart:\n    def net_price(self): ...\n",
  "u.py": "from p import Cart\nCart().net_price()\n",
};
const java = {
  "U.java": "class U {\n  String name;\n  String getName() { return name; }\n}\n",
  "V.java": "class V { String f(U u) { return u.getName(); } }\n",
};
const ruby = { "cart.rb": "class Cart\n  def net_price\n  end\nend\n", "u.rb": "Cart.new.net_price\n" };
const rust = {
  "src/lib.rs": "mod p;\nfn f(c: p::Cart) { p::net_price(); c.gross_price(); }\n",
  "src/p.rs": "pub fn net_price() {}\npub struct Cart;\nimpl Cart {\n    pub fn gross_price(&self) {}\n}\n",
};
const local = { "u.ts": `${rate.replace("export ", "")}export const x = netPrice(1);\n` };
const withoutLocal = { "u.ts": "export const x = netPrice(1);\n" };

test.each<[string, Files, Edits]>([
  ["destructuring", script, { "p.ts": "export const { netPrice } = slice.actions;\n" }],
  ["a library's exports", script, { "p.ts": 'export * from "lib";\n' }],
  [
    "another file's destructuring",
    script,
    { "p.ts": 'export * from "./q";\n', "q.ts": "export const [netPrice] = x;\n" },
  ],
  ["computed exports", script, { "p.ts": "Object.assign(exports, make());\n" }],
  [
    "a withdrawn export",
    { ...script, "p.ts": 'export { netPrice } from "lib";\n' },
    { "p.ts": 'export * from "lib";\n' },
  ],
  ["platform files", script, { "p.ts": null, "p.ios.ts": rate, "p.android.ts": rate }],
  [
    "a global",
    local,
    { ...withoutLocal, "g.d.ts": "export {};\ndeclare global {\n  function netPrice(a: number): number;\n}\n" },
  ],
  ["an auto-import", { ...local, "nuxt.config.ts": "" }, { ...withoutLocal, "utils/p.ts": rate }],
  ["unpacking", python, { "p.py": "net_price, gross = make()\n" }],
  ["a wildcard", python, { "p.py": "from lib import *\n" }],
  ["a module's hook", python, { "p.py": "def __getattr__(name):\n    return getattr(lib, name)\n" }],
  ["a compiled module", python, { "p.py": null, "p.pyx": "cpdef net_price(a): pass\n" }],
  ["setattr", pythonClass, { "p.py": "class Cart: ...\nfor name in NAMES:\n    setattr(Cart, name, make(name))\n" }],
  ["a class decorator", pythonClass, { "p.py": "@priced\nclass Cart:\n    x = 1\n" }],
  ["a new parent", pythonClass, { "p.py": "import lib\nclass Cart(lib.Priced):\n    x = 1\n" }],
  ["Lombok", java, { "U.java": "import lombok.Getter;\n@Getter\nclass U {\n  String name;\n}\n" }],
  ["Lombok by its full name", java, { "U.java": "@lombok.Data\nclass U {\n  String name;\n}\n" }],
  ["a Kotlin property", java, { "U.java": null, "U.kt": "class U(val name: String)\n" }],
  [
    "a source generator",
    { "U.cs": "partial class U {\n  public int Age { get; set; }\n}\n", "V.cs": "class V { int F(U u) => u.Age; }\n" },
    { "U.cs": "partial class U {\n  [ObservableProperty]\n  int age;\n}\n" },
  ],
  [
    "a namesake among Kotlin's multi-dollar strings",
    {
      "A.kt": "class A {\n  fun findNetPrice() = 1\n}\n",
      "B.kt": 'class B {\n  val q = $$"""\n query($id: Int) {\n """\n  fun findNetPrice() = 1\n}\n',
      "U.kt": "class U {\n  val api by lazy { B() }\n  fun f() = api.findNetPrice()\n}\n",
    },
    { "A.kt": "class A {\n}\n" },
  ],
  ["a Rust macro", rust, { "src/p.rs": ["pub fn net_price() {}", "prices!(net);"] }],
  ["a derive", rust, { "src/p.rs": "pub fn net_price() {}\n#[derive(Debug, Getters)]\npub struct Cart;\n" }],
  [
    "a C macro",
    { "p.h": "int net_price(int a);\n", "u.c": '#include "p.h"\nint f() { return net_price(1); }\n' },
    { "p.h": "DECLARE_PRICE(net)\n" },
  ],
  [
    "Go's generator",
    { "p.go": "package p\ntype K int\nfunc (K) NetPrice() {}\n", "u.go": "package p\nfunc f(k K) { k.NetPrice() }\n" },
    { "p.go": "package p\n//go:generate prices\ntype K int\n" },
  ],
  ["a Ruby macro", ruby, { "cart.rb": "class Cart\n  memoize_reader :net_price\nend\n" }],
  ["Ruby's forwarding", ruby, { "cart.rb": "class Cart\n  delegate_missing_to :price\nend\n" }],
  [
    "PHP's hook",
    { "C.php": "<?php\nclass C {\n  function netPrice() {}\n}\n", "u.php": "<?php\n(new C())->netPrice();\n" },
    { "C.php": "<?php\nclass C {\n  function __call($name, $args) {}\n}\n" },
  ],
])("nothing is proven where the name may come from %s", async (_, files, edits) => {
  expect((await found(files, edits)).filter((hit) => !hit.endsWith("?"))).toEqual([]);
});

test("Lombok supplies nothing of a file that is deleted", async () => {
  const files = {
    "shop/OrderBuilder.java":
      "package shop;\nimport lombok.Getter;\npublic class OrderBuilder {\n  @Getter int size;\n}\n",
    "app/Till.java": "package app;\nimport shop.OrderBuilder;\nclass Till {\n  OrderBuilder next;\n}\n",
  };
  expect(await found(files, { "shop/OrderBuilder.java": null })).toEqual(["app/Till.java:2 missing-symbol"]);
});

const paths = '{"compilerOptions":{"paths":{"@o/*":["../src/*"]}}}';

test.each<[string, string, Files]>([
  ["an extended tsconfig", "@o/p", { "c/base.json": paths, "tsconfig.json": '{"extends":["lib","./c/base"]}' }],
  [
    "a tsconfig in a package",
    "@o/p",
    { "c/base.json": paths, "c/package.json": '{"name":"@o/c"}', "tsconfig.json": '{"extends":"@o/c/base.json"}' },
  ],
  [
    "a referenced tsconfig",
    "@/p",
    {
      "tsconfig.json": '{"references":[{"path":"./tsconfig.app.json"}]}',
      "tsconfig.app.json": '{"compilerOptions":{"paths":{"@/*":["./src/*"],},},} // Ours.',
    },
  ],
  ["baseUrl", "p", { "jsconfig.json": '{"compilerOptions":{"baseUrl":"src"}}' }],
  ["a package's imports", "#p", { "package.json": '{"imports":{"#*":{"default":"./src/*.js"}}}' }],
  ["a package's exports", "o/x/p", { "package.json": '{"name":"o","exports":{"./x/*":{"import":"./dist/*.js"}}}' }],
  ["SvelteKit", "$here/p", { "svelte.config.js": "export default { kit: { alias: { $here: 'src' } } };" }],
  ["Nuxt", "~~/src/p", { "nuxt.config.ts": "" }],
  ["Vite", "@/p", { "vite.config.ts": "alias: { '@': fileURLToPath(new URL('./src', import.meta.url)) }" }],
  ["Vite's list", "~/p", { "vite.config.ts": "alias: [{ find: '~', replacement: '/src' }]" }],
  ["webpack", "Lib/p", { "webpack.config.js": 'alias: {\n  Lib: path.resolve(__dirname, "src/"),\n}' }],
])("a caller is found through %s", async (_, module, settings) => {
  const files = { ...settings, "src/p.ts": rate, "app/u.ts": user(module) };
  expect(await found(files, { "src/p.ts": ["a: number", "a: number, b: number"] })).toEqual(["app/u.ts:2 broken-call"]);
});

test.each<[string, Files, Edits, string]>([
  [
    "a Python package without __init__.py",
    { "lib/pyproject.toml": "", "lib/src/shop/p.py": python["p.py"], "u.py": "from shop.p import net_price\n" },
    { "lib/src/shop/p.py": ["net_", "gross_"] },
    "u.py:1",
  ],
  [
    "a renamed crate",
    {
      "p/Cargo.toml": '[package]\nname = "o-prices"\n[lib]\npath = "p.rs"\n',
      "p/p.rs": "pub fn net_price() {}\n",
      "u/Cargo.toml": '[dependencies]\nprices = { package = "o-prices" }\n',
      "u/src/lib.rs": "use prices::net_price;\n",
    },
    { "p/p.rs": ["net_", "gross_"] },
    "u/src/lib.rs:1",
  ],
  [
    "a global using",
    {
      "P/Price.cs": "namespace P;\nclass Price {}\n",
      "U/GlobalUsings.cs": "global using P;\n",
      "U/U.cs": "class U { Price p; }\n",
    },
    { "P/Price.cs": ["Price", "Cost"] },
    "U/U.cs:1",
  ],
])("a user is found through %s", async (_, files, edits, place) => {
  expect(await found(files, edits)).toEqual([`${place} missing-symbol`]);
});

test.each([
  [
    "A.vue",
    `<template>{{ netPrice(2) }}</template>\n<script lang="ts" generic="A<B>">\n${user("./p")}</script>\n`,
    [1, 4],
  ],
  ["A.svelte", `<script>\n${user("./p")}</script>\n<!-- {netPrice(1)} -->\n<p>netPrice(1) {netPrice(2)}</p>\n`, [3, 6]],
  ["A.astro", `---\n${user("./p")}---\n<p>netPrice(1)</p>\n`, [3]],
])("%s holds callers", async (path, text, lines) => {
  const files = { "p.ts": rate, [path]: text };
  expect(await found(files, { "p.ts": ["a: number", "a: number, b: number"] })).toEqual(
    lines.map((line) => `${path}:${line} broken-call`),
  );
  expect(await found(files, { "p.ts": null })).toEqual([expect.stringMatching(/^A\.\w+:[23] missing-file$/)]);
});

test.each([
  [1, 14],
  [0, 1],
])("a notebook's code cells import, with an indent of %i", async (indent, line) => {
  const cells = [
    { cell_type: "markdown", source: ["from p import net_price\n"] },
    { cell_type: "code", source: ["%matplotlib inline\n", "!ls\n", "from p import net_price\n", 'net_price("a")'] },
  ];
  const files = { "p.py": python["p.py"], "n.ipynb": JSON.stringify({ cells }, null, indent) };
  expect(await found(files, { "p.py": ["net_", "gross_"] })).toEqual([`n.ipynb:${line} missing-symbol`]);
  expect(await found(files, { "p.py": null })).toEqual([`n.ipynb:${line} missing-file`]);
});

test("a trait may supply the method that a Rust type loses", async () => {
  const own = "impl Job {\n    pub fn percent(&self) -> u8 { 0 }\n}\n";
  const files = {
    "src/lib.rs": "mod job;\nflatten!(progress);\n",
    "src/job.rs": `use crate::Progress;\nfn show(job: Job) -> u8 { job.percent() }\npub struct Job;\n${own}`,
  };
  const without = (instead: string, more = {}) => found(files, { "src/job.rs": [own, instead], ...more });
  const blanket = "pub trait Progress {\n    fn percent(&self) -> u8 { 0 }\n}\nimpl<T> Progress for T {}\n";
  expect(await without("")).toEqual(["src/job.rs:2 missing-symbol"]);
  expect(await without("impl Progress for Job {}\n")).not.toContain("src/job.rs:2 missing-symbol");
  expect(await without("", { "src/progress.rs": blanket })).not.toContain("src/job.rs:2 missing-symbol");
});

test("an interface becomes another name for a library's type, or for one of ours", async () => {
  const files = {
    "p.ts": "export interface Cart {\n  netPrice: number;\n}\n",
    "u.ts": 'import type { Cart } from "./p";\nexport const f = (cart: Cart) => cart.netPrice;\n',
  };
  const inferred = 'import { z } from "zod";\nexport type Cart = z.infer<typeof schema>;\n';
  expect(await found(files, { "p.ts": inferred })).toEqual([]);
  const ours = "interface Bag {\n  size: number;\n}\nexport type Cart = Bag;\n";
  expect(await found(files, { "p.ts": ours })).toEqual(["u.ts:2 missing-symbol"]);
});
