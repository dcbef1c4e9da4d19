import { describe, expect, test } from "vitest";
import { placesOf, shops } from "../../symbols/testing/shops.js";
import { found, hitsOf } from "./testing/check.js";

describe.each(Object.entries(shops))("%s", (_, { files, cart, header }) => {
  const [caller] = placesOf(files, /\b7\b/);

  test("a new parameter breaks the method's callers and not its namesake's", async () => {
    expect(await found(files, { [cart]: header })).toEqual([`${caller} broken-call`]);
  });

  test("so does a new name", async () => {
    expect(await found(files, { [cart]: [header[0], header[0].replace(/total/i, "sum")] })).toEqual([
      `${caller} missing-symbol`,
    ]);
  });

  test("a new body breaks nothing", async () => {
    expect(await found(files, { [cart]: [files[cart]!.match(/round\(\$?tax\)/)![0], "0"] })).toEqual([]);
  });
});

test("the finding names the argument and cites the definition on both sides", async () => {
  const { files, cart, header } = shops.typescript!;
  expect(await hitsOf(files, { [cart]: header })).toMatchObject([
    {
      title: "This call lacks the argument `fee` that `Cart.total` now needs",
      evidence: [
        { path: cart, fromLine: 2 },
        { path: cart, fromLine: 2, side: "base" },
      ],
    },
  ]);
});

test.each([
  ["typescript", "total(tax: number, fee?: number, ...more: number[])"],
  ["python", "total(self, tax, fee=lambda a, b: 0, *more, **options)"],
  ["java", "total(int tax, int... fees)"],
  ["java", "total(int tax, int fee) { return 0; }\n  public int total(long tax)"],
  ["csharp", "total(int tax, int fee = 0, params int[] more)"],
  ["kotlin", "total(tax: Int, fee: Int = 0, vararg more: Int)"],
  ["go", "Total(tax int, fees ...int)"],
  ["php", "total($tax, array $fee = [1, 2], ...$more)"],
  ["ruby", "total(tax, fee = 0, *more, late: false, &block)"],
  ["cpp", "total(int tax, std::map<int, int> fee = {})"],
  ["c", "total(int tax, ...)"],
])("%s: %s suits the old callers", async (language, replacement) => {
  const { files, cart, header } = shops[language]!;
  expect(await found(files, { [cart]: [header[0], replacement] })).toEqual([]);
});

test("named arguments, spreads and calls through the class", async () => {
  const files = {
    "a.py": "class A:\n    def go(self, x, fast=False):\n        pass\n",
    "b.py": "from a import A\na = A[int]()\na.go(1, fast=True)\na.go(*xs, **kw)\nA.go(a, 1)\na.go(1)\n",
  };
  expect(await found(files, { "a.py": ["fast", "quick"] })).toEqual(["b.py:3 broken-call"]);
});

test("commas in closures and type arguments do not count", async () => {
  const files = {
    "src/lib.rs": "mod b;\npub fn run(f: F) {}\n",
    "src/b.rs": "fn x() {\n    crate::run(|a, b| a < b);\n    super::run(make::<A, B>());\n}\n",
  };
  expect(await found(files, { "src/lib.rs": ["f: F", "f: F, n: u8"] })).toEqual([
    "src/b.rs:2 broken-call",
    "src/b.rs:3 broken-call",
  ]);
});

test.each(["i, (a, b) in", "(i, (a, b)), c in", "i, [a, b]in", "(i, a), (b, c)in"])(
  "a generator over `%s` is one argument",
  async (target) => {
    const files = { "a.py": "def total(xs):\n    pass\n", "b.py": "from a import total\npairs = []\n" };
    const calls = `${files["b.py"]}total(i for ${target} pairs)\ntotal((i for ${target} pairs), 2)\n`;
    expect(await found(files, { "b.py": calls })).toEqual(["b.py:4 wrong-call"]);
  },
);

test.each([
  ["py", "def go(x):\n    pass\n", "from a import (\n    stop,  #first, (old)\n    go,\n)\ngo(1)\n"],
  ["ts", "export function go(x) {}\n", 'import {\n  /* one,\n  two } */ go,//it\n} from "./a";\ngo(1);\n'],
])("%s: a comment in a list of imports hides no name", async (ending, lib, user) => {
  const files = { [`a.${ending}`]: lib, [`b.${ending}`]: user };
  expect(await found(files, { [`a.${ending}`]: ["(x)", "(x, y)"] })).toEqual([`b.${ending}:5 broken-call`]);
});

test.each([
  ["ts", "export function böx(a: number, größe?: number) {}\n", 'import { böx } from "./a";\nböx(1);\nböx();\n'],
  ["py", "def böx(a, *, größe=2):\n    pass\n", "from a import böx\nböx(1, größe=3)\nböx()\n"],
  ["rb", "def böx(a, größe: 2)\nend\n", 'require_relative "a"\nböx(1, größe: 3)\nböx()\n'],
  ["kt", "fun böx(a: Int, vararg übrige: Int) {}\n", "fun f() {\n  böx(1, 2, 3)\n  böx()\n}\n"],
  ["php", "<?php\nfunction böx($a = 1, $größe) {}\n", "<?php\nböx(größe: 3);\nböx();\n"],
])("%s: a name may hold any letter", async (ending, lib, user) => {
  const hits = await found({ [`a.${ending}`]: lib }, { [`b.${ending}`]: user });
  expect(hits).toEqual([`b.${ending}:3 wrong-call`]);
});

test("reordered parameters: certain when names or types prove it, silent once the caller follows", async () => {
  const files = {
    "a.py": "def copy(source, target):\n    pass\n",
    "b.py": "from a import copy\ncopy(source, target)\ncopy(x, y)\ncopy(source=x, target=y)\ncopy(p, q)\n",
    "A.java": "class A {\n  static void put(String key, int size) {}\n}\n",
    "B.java": 'class B {\n  void f() { A.put("k", 1); }\n}\n',
  };
  expect(
    await found(files, {
      "a.py": ["source, target", "target, source"],
      "b.py": ["p, q", "q, p"],
      "A.java": ["String key, int size", "int size, String key"],
    }),
  ).toEqual(["B.java:2 shifted-arguments", "b.py:2 shifted-arguments", "b.py:3 shifted-arguments?"]);
});

test.each([
  [
    "A.java",
    "class A {\n  A(int x) {}\n}\n",
    ["int x", "int x, int y"],
    "B.java",
    "class B extends A {\n  B() { super(1); }\n  A a = new A(1);\n}\n",
    [2, 3],
  ],
  [
    "A.cs",
    "class A {\n  public A(int x) {}\n}\n",
    ["int x", "int x, int y"],
    "B.cs",
    "class B : A {\n  B() : base(1) {}\n  A a = new(1);\n}\n",
    [2, 3],
  ],
  ["A.kt", "class A(val x: Int)\n", ["x: Int", "x: Int, y: Int"], "B.kt", "fun f() {\n  A(1)\n}\n", [2]],
  [
    "a.ts",
    "export class A {\n  constructor(x: number) {}\n}\n",
    ["x: number", "x: number, y: number"],
    "b.ts",
    'import { A } from "./a";\nclass B extends A { constructor() { super(1); } }\nnew A(1);\nnew B();\n',
    [2, 3],
  ],
  [
    "a.py",
    "class A:\n    def __init__(self, x): pass\n",
    ["self, x", "self, x, y"],
    "b.py",
    "from a import A\nclass B(A):\n    def __init__(self): super().__init__(1)\nA(1)\nB()\n",
    [3, 4],
  ],
  [
    "A.php",
    "<?php\nclass A {\n  function __construct($x) {}\n}\n",
    ["$x", "$x, $y"],
    "B.php",
    "<?php\nclass B extends A {\n  function __construct() { parent::__construct(1); }\n}\nnew A(1);\n",
    [3, 5],
  ],
  ["a.rb", "class A\n  def initialize(x)\n  end\nend\n", ["(x)", "(x, y)"], "b.rb", "A.new(1)\n", [1]],
])("constructor in %s", async (path, text, edit, user, use, lines) => {
  expect(await found({ [path]: text, [user]: use }, { [path]: edit as [string, string] })).toEqual(
    lines.map((line) => `${user}:${line} broken-call`),
  );
});

test("an unknown receiver is certain only when nothing else answers to a distinctive name", async () => {
  const files = {
    "a.py": "class Cart:\n    def apply_coupon_code(self, code): pass\n    def add(self, item): pass\n",
    "b.py": "def f(cart):\n    cart.apply_coupon_code(1)\n    cart.add(1)\n",
    "c.py": "from a import Cart\ndef f(thing):\n    thing.add(1)\n",
  };
  expect(await found(files, { "a.py": files["a.py"].replaceAll("): pass", ", n): pass") })).toEqual([
    "b.py:2 broken-call",
    "c.py:3 broken-call?",
  ]);
});

test("an unknown receiver in a package that is a stranger to the owner is only a lead", async () => {
  const use = "\nfunc f() { for t := range tensors() { t.Shape().TotalSize() } }\n";
  const files = {
    "go.mod": "module shop\n",
    "llm/server.go": "package llm\ntype Server struct{}\nfunc (s Server) TotalSize() int { return 0 }\n",
    "llm/near.go": `package llm${use}`,
    "convert/far.go": `package convert${use}`,
  };
  expect(await found(files, { "llm/server.go": ["TotalSize", "MemorySize"] })).toEqual([
    "convert/far.go:2 missing-symbol?",
    "llm/near.go:2 missing-symbol",
  ]);
});

test("a builder's method is told from the field of the same name, behind a generated getter", async () => {
  const files = {
    "A.java":
      "import lombok.Getter;\n@Getter class A {\n  B maker;\n  int size;\n  int getSize() { return size; }\n  static int getAll() { return 0; }\n}\n",
    "B.java": "class B {\n  int max;\n  B max(int max) { return this; }\n}\n",
    "C.java": "class C {\n  void f(A a) {\n    a.getMaker().max(a.getSize());\n    A.getAll();\n  }\n}\n",
  };
  const edits = {
    "A.java": files["A.java"].replace(/.*get(Size|All).*\n/g, ""),
    "B.java": files["B.java"].replace("int max)", "int max, int min)"),
  };
  expect(await found(files, edits)).toEqual(["C.java:3 broken-call", "C.java:4 missing-symbol"]);
});

test("plain JavaScript may leave an argument out, so that is a lead", async () => {
  const files = {
    "a.js": "function f(x) {}\nmodule.exports = { f };\n",
    "b.js": 'const { f } = require("./a");\nf(1);\n',
  };
  expect(await found(files, { "a.js": ["f(x)", "f(x, y)"] })).toEqual(["b.js:2 broken-call?"]);
});

test("the users of every removed declaration are checked, however many there are", async () => {
  const many = Array.from({ length: 600 }, (_, n) => `def rate_${n}(): ...\n`).join("");
  expect(await found({ "a.py": many, "b.py": "from a import rate_599\n" }, { "a.py": "\n" })).toEqual([
    "b.py:1 missing-symbol",
  ]);
});

test("a function may leave out a parameter that its variable's type keeps", async () => {
  const files = {
    "a.ts": "export const save: Handler = (a, b) => {};\n",
    "b.ts": 'import { save } from "./a";\nsave(1, 2);\n',
  };
  const edits = { "a.ts": ["a, b", "a"] as [string, string] };
  expect(await found(files, edits)).toEqual(["b.ts:2 broken-call?"]);
  expect(await found({ ...files, "a.ts": files["a.ts"].replace(": Handler", "") }, edits)).toEqual([
    "b.ts:2 broken-call",
  ]);
});

test("an interface may ask for what every object or every enum has", async () => {
  const files = { "I.java": "interface I {\n}\n", "B.java": "class B implements I {}\nenum C implements I { X }\n" };
  expect(await found(files, { "I.java": ["}", "  String toString();\n}"] })).toEqual([]);
  expect(await found(files, { "I.java": ["}", "  String name();\n}"] })).toEqual(["B.java:1 missing-method"]);
});
