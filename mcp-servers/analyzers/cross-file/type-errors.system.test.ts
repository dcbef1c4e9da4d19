// The compiler is large, and a process that holds it starts git several times as slowly.

import { expect, test } from "vitest";
import { findings, found } from "./testing/check.js";

test("with build, TypeScript errors that are new in head are reported at the callers", async () => {
  const files = {
    "tsconfig.json": '{ "compilerOptions": { "strict": true } }',
    "a.ts": "export function find(id: string): string {\n  return id;\n}\n",
    "b.ts":
      'import { find } from "./a";\nimport lib from "absent";\nconst old: number = "wrong already";\nfind("x").trim();\n',
  };
  const edits = { "a.ts": ["): string", "): string | undefined"] as [string, string] };
  expect(await found(files, edits)).toEqual([]);
  expect(await found(files, edits, true)).toEqual(["b.ts:4 type-error"]);
});

test("a file is checked with the options of the config to which its tsconfig leaves it", async () => {
  const part = (include: string, strict: boolean) =>
    JSON.stringify({ include: [include], compilerOptions: { strict } });
  const files = {
    "tsconfig.json": JSON.stringify({ files: [], references: [{ path: "./node.json" }, { path: "./app.json" }] }),
    "node.json": part("vite.config.*", true),
    "app.json": part("src", false),
  };
  const text = "export const name: string = null;\n";
  expect(await found(files, { "src/a.ts": text, "vite.config.ts": text }, true)).toEqual([
    "vite.config.ts:1 type-error",
  ]);
});

test("a member that ambient types may add to a standard one is only a lead", async () => {
  const text = 'import.meta.env;\nwindow.gtag();\nsetTimeout(() => {}).unref();\n"a".levy();\n';
  expect(await found({ "tsconfig.json": "{}" }, { "a.ts": text }, true)).toEqual([
    "a.ts:1 type-error?",
    "a.ts:2 type-error?",
    "a.ts:3 type-error?",
    "a.ts:4 type-error",
  ]);
});

test.each([{}, { types: [] }, { types: ["*"] }])(
  "types that are not installed are no error: %j",
  async (compilerOptions) => {
    const files = { "tsconfig.json": JSON.stringify({ compilerOptions }) };
    const text = '$("a");\nBun.file("a");\n"a".levy();\n';
    expect(await found(files, { "a.ts": text }, true)).toEqual(["a.ts:3 type-error"]);
  },
);

test("a TypeScript error names its reason and the declaration that the change edited", async () => {
  const source = 'import "z";\nexport function save(row: { id: string }) {}\n';
  const use = 'import { save } from "./a";\nconst row = { id: "x" };\nsave(row);\n';
  const edited = `import "y";\n${source.replace("string", "number")}`;
  expect(await findings({ "a.ts": source, "b.ts": use, "c.ts": use }, { "a.ts": edited }, true)).toMatchObject([
    {
      path: "b.ts",
      title: "TS2345: Type 'string' is not assignable to type 'number'. (and 1 more place)",
      why: expect.stringContaining("Types of property 'id' are incompatible."),
      fix: expect.stringContaining("`save`"),
      evidence: [{ fromLine: 3 }, { path: "a.ts", fromLine: 3 }, { path: "c.ts", fromLine: 3 }],
    },
  ]);
});

test("of two identical errors, the one on the new line is reported", async () => {
  const [first, wrong] = ["export const a = 1;\n", '"a".levy();\n'];
  expect(await found({ "a.ts": first + wrong }, { "a.ts": wrong + first + wrong }, true)).toEqual([
    "a.ts:1 type-error",
  ]);
});
