import { describe, expect, test } from "vitest";
import { placesOf, shops } from "../../symbols/testing/shops.js";
import { found, hitsOf } from "./testing/check.js";

describe.each(Object.entries(shops))("%s", (language, { files }) => {
  const [caller = ""] = placesOf(files, /\b7\b/);
  const [path = "", line] = caller.split(":");
  const text = files[path]!.split("\n")[Number(line) - 1]!;

  test("all of a sound program is new", async () => {
    expect(await found({}, files)).toEqual([]);
  });

  test("a new call lacks its argument", async () => {
    const expected = language === "javascript" ? [] : [`${caller} wrong-call`];
    expect(await found(files, { [path]: [text, text.replace(/\((tax: )?7\)| 7/, "()")] })).toEqual(expected);
  });

  test.skipIf(language === "c")("a new call misspells its method", async () => {
    const edit = text.replace(/total/i, "$&l");
    expect(await found(files, { [path]: [text, edit] })).toEqual([`${caller} unknown-name`]);
  });
});

const tax = "export function rate(kind: string) {\n  return 1;\n}\nfunction secret() {}\n";
const common = { "tax.js": "function rate() {}\nmodule.exports = {\n  rate,\n};\n" };
const single = { "tax.js": "class Tax {\n  lowRate(kind) {}\n}\nmodule.exports = new Tax();\n" };
const python = { "shop/__init__.py": "", "shop/tax.py": "def rate(kind):\n    return 1\n" };
const go = { "go.mod": "module shop\n", "tax/tax.go": "package tax\nfunc Rate() int { return 1 }\n" };
const rust = { "src/lib.rs": "mod tax;\nmod b;\n", "src/tax.rs": "pub enum Kind { Food }\npub fn rate() {}\n" };
const java = { "a/tax/Rate.java": "package a.tax;\npublic class Rate { public static int ZERO; }\n" };
const host = "class Host {\n  read() {\n    return this.bytesFromText();\n  }\n}\nstart(new Host());\n";
const goUser = (module: string, use: string) => `package b\nimport "${module}"\nvar x = ${use}\n`;

type Row = [name: string, files: Record<string, string>, path: string, text: string, expected?: string];

const wrong: Row[] = [
  [
    "a class is in another package",
    {
      "a/tax/Rate.kt": "package a.tax\nclass Rate\n",
      "a/other/Forms.kt": "package a.other\nenum class LevyKind { FOOD }\n",
    },
    "a/B.kt",
    "package a\nimport a.tax.LevyKind\n",
    "2 unknown-name",
  ],
  ["no bundle holds the member", { "lib.js": "var a=1;".repeat(700) }, "b.js", host, "3 unknown-name"],
  ["an export", { "tax.ts": tax }, "b.ts", 'import {\n  rate,\n  levy,\n} from "./tax";\n', "3 unknown-name"],
  ["a name that is not exported", { "tax.ts": tax }, "b.ts", 'import { secret } from "./tax";\n', "1 unknown-name"],
  ["a default export", { "tax.ts": tax }, "b.ts", 'import tax from "./tax";\n', "1 unknown-name"],
  ["a module's member", { "tax.ts": tax }, "b.js", 'import * as tax from "./tax";\ntax.levy();\n', "2 unknown-name"],
  [
    "a name behind re-exports",
    { "tax.ts": tax, "all.ts": 'export * from "./tax";\n' },
    "b.vue",
    '<script setup>\nimport { levy } from "./all";\n</script>\n',
    "2 unknown-name",
  ],
  ["a script", { "tax.ts": tax }, "b.ts", 'import { rate } from "./Tax";\n', "1 unknown-file"],
  [
    "a script beside a slow pattern",
    { ".gitignore": `${"*a".repeat(30)}b\n` },
    "b.ts",
    `import "./${"a".repeat(60)}";\n`,
    "1 unknown-file",
  ],
  ["a script behind an alias", { "svelte.config.js": "" }, "src/b.ts", 'import "$lib/tax";\n', "1 unknown-file"],
  ["a Python name", python, "b.py", "from shop.tax import levy\n", "1 unknown-name"],
  ["a Python module", python, "b.py", "import shop.taxes\n", "1 unknown-file"],
  ["a Python keyword", python, "b.py", "from shop import tax\ntax.rate(sort=1)\n", "2 wrong-call"],
  ["a Go name", go, "b/b.go", goUser("shop/tax", "tax.Levy()"), "3 unknown-name"],
  ["a Go call", go, "tax/b.go", "package tax\nfunc f() {\n\tlowRate()\n}\n", "3 unknown-name"],
  ["a Rust call", rust, "src/b.rs", "use crate::tax::*;\nfn f() { low_rate(); }\n", "2 unknown-name"],
  ["a Java call", {}, "B.java", "class B {\n  int f() { return lowRate(); }\n}\n", "2 unknown-name"],
  [
    "a surplus argument in JavaScript",
    { "tax.ts": tax },
    "b.js",
    'import { rate } from "./tax";\nrate(1, 2);\n',
    "2 wrong-call?",
  ],
  ["a CommonJS list", common, "b.js", 'const { levy } = require("./tax");\nlevy();\n', "1 unknown-name"],
  ["a CommonJS member", common, "b.js", 'const tax = require("./tax");\ntax.levy();\n', "2 unknown-name"],
  ["a required object's method", single, "b.js", 'const tax = require("./tax");\ntax.highRate();\n', "2 unknown-name"],
  ["a required object's call", single, "b.js", 'const tax = require("./tax");\ntax.lowRate(1, 2);\n', "2 wrong-call?"],
  ["a Go package", go, "b/b.go", goUser("shop/levy", "levy.Rate()"), "2 unknown-file"],
  ["a Rust item", rust, "src/b.rs", "use crate::tax::{rate, levy};\n", "1 unknown-name"],
  ["a Rust path", rust, "src/b.rs", "use crate::taxes::rate;\n", "1 unknown-name"],
  ["a Rust variant", rust, "src/b.rs", "fn f() { crate::tax::Kind::Drink; }\n", "1 unknown-name"],
  ["a Rust module", rust, "src/b.rs", "mod levy;\n", "1 unknown-file"],
  ["a Java class", java, "a/B.java", "package a;\nimport a.tax.Levy;\nclass B { Levy l; }\n", "2 unknown-name"],
  [
    "a class that its own package uses too",
    { "a/tax/Rate.java": "package a.tax;\nclass Rate extends Levy { Levy levy; }\n" },
    "a/B.java",
    "package a;\nimport a.tax.Levy;\n",
    "2 unknown-name",
  ],
  ["a Java package", java, "a/B.java", "package a;\nimport a.taxx.Rate;\nclass B { Rate l; }\n", "2 unknown-name"],
  ["a package that was left out", {}, "o/p/q/B.java", "package o.p.q;\nimport o.p.q.web.Mapper;\n", "2 unknown-name"],
  [
    "a PHP folder that was left out",
    { "composer.json": '{"autoload":{"psr-4":{"App\\\\":"app/"}}}' },
    "app/Web/B.php",
    "<?php\nnamespace App\\Web;\nuse App\\Listeners\\Login;\n",
    "3 unknown-name",
  ],
  ["a static import", java, "a/B.java", "package a;\nimport static a.tax.Rate.ONE;\n", "2 unknown-name"],
  ["a Kotlin import", java, "a/B.kt", "package a\nimport a.tax.levy\n", "2 unknown-name"],
  [
    "a C# namespace",
    { "Taxes/Rate.cs": "namespace Shop.Taxes;\nclass Rate {}\n" },
    "B.cs",
    "using Shop.Taxs;\nusing Shop.Library;\nnamespace Shop;\n",
    "1 unknown-name",
  ],
  [
    "a PHP class",
    { "Tax/Rate.php": "<?php\nnamespace App\\Tax;\nclass Rate {}\n" },
    "B.php",
    "<?php\nuse App\\Tax\\Levy;\n",
    "2 unknown-name",
  ],
  ["a Ruby file", { "tax.rb": "1\n" }, "b.rb", 'require_relative "levy"\n', "1 unknown-file"],
  ["a header", { "inc/pricing.h": "int rate(void);\n" }, "b.c", '#include "priceing.h"\n', "1 unknown-file"],
];

const sound: Row[] = [
  [
    "a class lies outside its package's folder",
    {
      "a/tax/Rate.kt": "package a.tax\nclass Rate\n",
      "a/other/Forms.kt": "package a.tax\nenum class LevyKind { FOOD }\n",
    },
    "a/B.kt",
    "package a\nimport a.tax.LevyKind\n",
  ],
  [
    "a bundled library fills in the object",
    { "lib.js": `${"var a=1;".repeat(700)}host["bytesFromText"]=f;\n` },
    "b.js",
    host,
  ],
  ["a library's names pass through", { "all.ts": 'export * from "lib";\n' }, "b.ts", 'import { levy } from "./all";\n'],
  [
    "a destructured export",
    { "tax.ts": "export const { levy } = make();\n" },
    "b.ts",
    'import { levy } from "./tax";\n',
  ],
  ["CommonJS", { "tax.js": "module.exports = make();\n" }, "b.ts", 'import tax, { levy } from "./tax";\n'],
  ["a CommonJS list as the default", common, "b.js", 'import tax from "./tax";\ntax.rate();\n'],
  ["a required name that is not used", common, "b.js", 'const { rate, levy } = require("./tax");\nrate();\n'],
  [
    "a required name that a property has too",
    {},
    "b.js",
    'const from = require("lib");\nA.from = (a) => from(A, a);\n',
  ],
  ["what every object has", common, "b.js", 'const tax = require("./tax");\ntax.hasOwnProperty("a");\n'],
  [
    "a CommonJS list with a spread",
    { "tax.js": 'module.exports = { a, ...require("lib") };\n' },
    "b.js",
    'const { levy } = require("./tax");\nlevy();\n',
  ],
  [
    "a required object with more exports",
    { "tax.js": `${single["tax.js"]}Object.assign(module.exports, require("lib"));\n` },
    "b.js",
    'const tax = require("./tax");\ntax.applyLevy();\n',
  ],
  ["a default export's member", { "a.ts": "export default make();\n" }, "b.ts", 'import a from "./a";\na.levy();\n'],
  ["a tuple type", {}, "a.ts", "function f(group: [A, ...A[]], size: number) {}\nf(all, 1);\n"],
  ["a component", { "A.vue": "<script setup>\n</script>\n" }, "b.ts", 'import A from "./A.vue";\n'],
  ["an ignored file", { "src/.gitignore": "env.ts\n" }, "src/b.ts", 'import "./env";\n'],
  [
    "a platform's file",
    { "tax.ios.ts": tax, "a.svg": "" },
    "b.ts",
    'import { rate } from "./tax";\nimport "./a.svg?raw";\n',
  ],
  [
    "a package that an alias only seems to cover",
    {
      "tsconfig.json": '{"compilerOptions":{"paths":{"@o/*":["libs/*"]}}}',
      "package.json": '{"dependencies":{"@o/ui":"1"}}',
    },
    "b.ts",
    'import "@o/ui";\n',
  ],
  ["an expected error", { "tax.ts": tax }, "b.ts", 'import { rate } from "./tax";\n// @ts-expect-error\nrate();\n'],
  ["an optional module", python, "b.py", "try:\n    import shop.fast\nexcept ImportError:\n    pass\n"],
  ["a compiled module", { ...python, "shop/fast.pyx": "" }, "b.py", "from shop import fast\nimport shop.fast\n"],
  [
    "a module's hook",
    { ...python, "shop/__init__.py": "def __getattr__(name): ...\n" },
    "b.py",
    "from shop import levy\n",
  ],
  [
    "a library's namesake",
    { "alembic/__init__.py": "", "alembic/old.py": "from alembic import op\n" },
    "alembic/new.py",
    "from alembic import op\n",
  ],
  ["a decorator", { "a.py": "@inject\ndef f(db): ...\n" }, "b.py", "from a import f\nf()\n"],
  [
    "a subclass's member",
    { "c.py": "class C:\n    def label(self): ...\n" },
    "b.py",
    "class Mixin:\n    def show(self):\n        self.label()\n",
  ],
  ["generated Go", { ...go, ".gitignore": "*.pb.go\n" }, "b/b.go", goUser("shop/tax", "tax.Levy()")],
  [
    "a Go module of the same name",
    { "go.mod": "module shop\nrequire shop/api v1.0.0\n" },
    "b.go",
    goUser("shop/api", "1"),
  ],
  ["several Go results", { ...go, "b/a.go": "package b\nfunc f(params, b int) {}\n" }, "b/b.go", goUser("a", "f(g())")],
  ["a Rust macro's item", { ...rust, "src/tax.rs": "rates!();\n" }, "src/b.rs", "use crate::tax::levy;\n"],
  [
    "a name like one beside a Rust macro",
    { ...rust, "src/tax.rs": "helpers::flat_modules!(levy duty);\npub fn low_rate() {}\n" },
    "src/b.rs",
    "use crate::tax::low_rates;\n",
  ],
  ["a Rust attribute", rust, "src/b.rs", "#[cfg(any(\n  a,\n  b\n))]\nfn any(x: u8) {}\n"],
  ["a Rust trait's method", rust, "src/b.rs", "fn f() { crate::tax::Kind::iter(); }\n"],
  ["a generated class", java, "a/B.java", "package a;\nimport a.tax.RateImpl;\nimport a.tax.R;\n"],
  ["an organisation's library", {}, "o/p/q/B.java", "package o.p.q;\nimport o.p.lib.Mapper;\n"],
  [
    "a library below our package",
    { "o/p/q/A.java": "package o.p.q;\nimport o.p.q.core.Base;\n" },
    "o/p/q/B.java",
    "package o.p.q;\nimport o.p.q.web.Mapper;\n",
  ],
  [
    "a generated package",
    { "pom.xml": "<to>o.p.q.api</to>" },
    "o/p/q/B.java",
    "package o.p.q;\nimport o.p.q.api.Pet;\n",
  ],
  ["a Java module", {}, "A.java", "import module java.base;\nclass A { List<String> names = List.of(); }\n"],
  [
    "Lombok's accessor",
    { "U.java": "import lombok.Data;\n@Data class U { int age; }\n" },
    "B.java",
    "class B { int f(U u) { return u.getAge(); } }\n",
  ],
  [
    "a library's extension",
    { "U.cs": "class U { public int Age; }\n" },
    "B.cs",
    "class B { void F(U u) { u.ShouldNotBeNull(); } }\n",
  ],
  [
    "a stream of ours",
    { "E.java": "enum E { ON }\n" },
    "B.java",
    "class B { Object all = Stream.of(E.values()).map(E::name); }\n",
  ],
  ["a static wildcard", {}, "B.java", "import static lib.A.*;\nclass B {\n  int f() { return lowRate(); }\n}\n"],
  ["a library's parent", {}, "B.java", "class B extends Lib {\n  int f() { return lowRate(); }\n}\n"],
  [
    "a Kotlin property from Java",
    { "U.kt": "class U(val age: Int)\n" },
    "B.java",
    "class B { int f(U u) { return u.getAge(); } }\n",
  ],
  ["a variadic property", { "U.kt": "class U(private vararg val ages: Int)\n" }, "B.kt", "val u = U(1, 2)\n"],
  ["a class and a function of one name", { "U.kt": "class U\nfun U(age: Int) {}\n" }, "B.kt", "val u = U()\n"],
  ["a Kotlin result type", { "U.kt": "class U(val age: Int)\n" }, "B.kt", "fun f(): U {\n  return U(1)\n}\n"],
  ["a Ruby alias", {}, "a.rb", "class A\n  def on_def(node)\n  end\n  alias on_defs on_def\nend\n"],
  ["a Ruby method that takes anything", { "a.rb": "class A\n  def pay(*)\n  end\nend\n" }, "b.rb", "A.new.pay(1, 2)\n"],
  [
    "a Go parameter named this",
    { "a.go": "package a\nfunc pay(this int) {}\n" },
    "b.go",
    "package a\nfunc f() { pay(1) }\n",
  ],
  ["a Rust parameter named this", {}, "src/lib.rs", "fn pay(this: u8) {}\nfn f() { pay(1); }\n"],
  ["a library's header", {}, "b.c", '#include "zlib.h"\n'],
];

test.each([...wrong, ...sound])("%s", async (_, files, path, text, expected = undefined) => {
  expect(await found(files, { [path]: text })).toEqual(expected ? [`${path}:${expected}`] : []);
});

test("the finding names the nearest real name and cites it", async () => {
  expect(
    await hitsOf({ "tax.ts": tax }, { "b.ts": 'import { rates } from "./tax";\nimport "./taxx";\n' }),
  ).toMatchObject([
    { title: "`./taxx` is imported here, but there is no taxx; the nearest is tax.ts" },
    { title: "tax.ts exports no `rates`; the nearest name is `rate`", evidence: [{ path: "tax.ts", fromLine: 1 }] },
  ]);
});

test("an argument is added or removed below the line of its call", async () => {
  const files = { "a.py": "def f(a, b): ...\n", "b.py": "from a import f\nf(\n    1,\n    2,\n)\n" };
  expect(await hitsOf(files, { "b.py": ["2,", "2, 3"] })).toMatchObject([
    { fromLine: 2, toLine: 4, certainty: "certain" },
  ]);
  expect(await found(files, { "b.py": ["    2,\n", ""] })).toEqual(["b.py:2 wrong-call"]);
  expect(await found(files, { "b.py": ["2,", "3,"] })).toEqual([]);
});

test("a required function that is now made elsewhere is still there", async () => {
  const files = {
    "tax.js": "module.exports.lowRate = function () {};\n",
    "b.js": 'const tax = require("./tax");\ntax.lowRate();\n',
  };
  expect(await found(files, { "tax.js": ["function () {}", "make()"] })).not.toContain("b.js:2 missing-symbol");
  expect(await found(files, { "tax.js": ["lowRate", "leastRate"] })).toEqual(["b.js:2 missing-symbol"]);
  const plain = { ...files, "tax.js": "exports.lowRate = function () {};\n" };
  expect(await found(plain, { "tax.js": ["function () {}", "make()"] })).not.toContain("b.js:2 missing-symbol");
});

test("a file moves, and its own imports stay", async () => {
  const user = 'import { rate } from "./tax";\nimport "./built";\nrate("food");\n';
  expect(await found({ "tax.ts": tax, "b.ts": user }, { "b.ts": null, "lib/b.ts": user })).toEqual([
    "lib/b.ts:1 unknown-file",
  ]);
});

const takesOne = {
  java: "class A {\n  static void run(Object a) {}\n  void go() {\n    CALL;\n  }\n}\n",
  cs: "class A {\n  static void Run(object a) {}\n  void Go() {\n    CALL;\n  }\n}\n",
  rs: "fn run(a: &dyn Fn(u8, u8)) {}\nfn go() {\n    CALL;\n}\n",
  rb: "class A\n  def self.run(a)\n  end\nend\nCALL\n",
  py: "class DB:\n    def run(self, a):\n        pass\n    @classmethod\n    def go(cls, db):\n        CALL\n",
};

test.each([
  ["java", "run(Map.<String, Long>of())", "run(Map.<String, Long>of(), 1)"],
  ["cs", "Run(from x in xs orderby x.A, x.B select x)", "Run(1, 2)"],
  ["rs", "run(&mut |a, b| a)", "run(&a | b, c | d)"],
  ["rb", "A.run <<~SQL\n  a\nSQL", "A.run << a"],
  ["rb", "A.run %w[a b]\nA.run /a/\nA.run (1)", "A.run / a"],
  ["rb", "A.run -1\nA.run !a\nA.run \\\n  1", "A.run != 1"],
  ["py", "DB.run(db, 1)", "DB.run(db)"],
  ["py", "cls.run(db, 1)", "cls.run(db)"],
] as const)("%s: %j passes one argument, and %j does not", async (ending, sound, wrong) => {
  const foundFor = (call: string) => found({}, { [`a.${ending}`]: takesOne[ending].replace("CALL", call) });
  expect(await foundFor(sound)).toEqual([]);
  expect(await foundFor(wrong)).toEqual([expect.stringMatching(/wrong-call$/)]);
});
