import { expect, it } from "vitest";
import { said } from "./testing/hits.js";

it("takes any Rust item that is marked as a test for one", async () => {
  const body = (name: string) => `fn ${name}() {\n    let ${name}_count = 1;\n}\n`;
  const text = `${body("live")}#[cfg(test)]\nmod checks {\n${body("inner")}}\n#[rstest]\n// Slow.\n${body("cases")}${body("last")}`;
  expect(await said("unused-variable", {}, { "src/a.rs": text })).toEqual([
    "2: The variable `live_count` is never used",
    "16: The variable `last_count` is never used",
  ]);
});

it("lets only Ruby's `binding` read a variable", async () => {
  const java = "class A {\n  void show() {\n    int count = 1;\n    binding.draw();\n  }\n}\n";
  const ruby = "def show\n  count = 1\n  render(binding)\nend\n";
  expect(await said("unused-variable", {}, { "A.java": java, "a.rb": ruby })).toEqual([
    "3: The variable `count` is never used",
  ]);
});

it("expects no test runner to supply `assert` in Go", async () => {
  const rest = "func check() {\n\tassert.True(nil, true)\n}\n";
  const base = { "a.go": `package a\n\nimport "example.com/assert"\n\n${rest}` };
  expect(await said("missing-import", base, { "a.go": `package a\n\n${rest}` })).toEqual([
    "4: `assert` is still used, but its import was removed",
  ]);
});

it.each([
  ["// NOPMD", 0],
  ["// noinspection unused", 0],
  ["// eslint-env node", 1],
  ["// pragma warning restore", 1],
])("after %s, an unused variable has %i findings", async (comment, count) => {
  const text = `class A {\n  void show() {\n    ${comment}\n    int count = 1;\n  }\n}\n`;
  expect(await said("unused-variable", {}, { "A.java": text })).toHaveLength(count);
});
