import { expect, test } from "vitest";
import { found } from "./testing/check.js";

const declared: Record<string, string> = {
  "a.cpp": "int mix(int a, int b) { return a; }\n",
  "a.ts": "function mix(a: number, b: number) {}\n",
  "a.py": "def mix(a, b): ...\n",
  "a.swift": "func mix(_ a: Range<Int>, strict: Bool) {}\n",
  "a.rb": "def total\nend\ndef mix(a, b)\nend\ndef pay(a, key:)\nend\n",
};

const foundIn = (path: string, code: string) => found(declared, { [path]: `${declared[path]}${code}\n` });

test.each([
  ["a.cpp", "int f(int lambda) { return mix(lambda * 2, std::abs(1)); }"],
  ["a.ts", "const lambda = 1;\nmix(lambda ** 2, lambda ? 1 : 2);"],
  ["a.cpp", "int f(int i, int n) { return mix(i<n, i>=0); }"],
  ["a.py", "class _Config:\n    def get(self, key): ...\nConfig = _Config()\nConfig.get('a')"],
  ["a.py", "class Meta(type):\n    def make(self, n): ...\n    def __call__(cls):\n        cls.make(1)"],
  ["a.py", "mix(lambda *a, b: 1, lambda größe, d: 2)"],
  ["a.swift", "func f(n: Int) { mix(0..<n, strict: n > 1) }"],
  ["a.rb", "pay(lambda { 1 }, key: 2)"],
  ["a.rb", "puts(if ARGV then total else 0 end)"],
  ["a.rb", "case total when 1 then 2 end"],
  ["a.rb", "mix 1, /a/\nputs 1, 2"],
  ["a.rb", "total in Integer"],
  ["a.rb", "mix 1 +\n  2, 3"],
  ["a.rb", "mix ARGV\n  .first, 3"],
  ["a.rb", "mix 1, 2 while mix 1, 2"],
])("in %s, the arguments of %j fit", async (path, code) => expect(await foundIn(path, code)).toEqual([]));

test.each(["total 1", "total if: 1", "mix 1 +\n  2", "mix ARGV.empty?\nputs 1, 2"])(
  "in Ruby, the arguments of %j do not fit",
  async (code) => expect(await foundIn("a.rb", code)).toEqual(["a.rb:7 wrong-call"]),
);
