import { describe, expect, test } from "vitest";
import { edited } from "../testing/edited.js";
import { placesOf, shops } from "../testing/shops.js";

const places = (data: any) => data.references.map(({ path, line, sure }: any) => `${path}:${line}${sure ? "" : "?"}`);

describe.each(Object.entries(shops))("%s", (language, { files, cart }) => {
  const method = language === "go" ? "Total" : "total";
  const name = language === "c" ? method : `Cart.${method}`;
  const asked = language === "c" ? { name, path: cart } : { name };

  test("callers of a method leave out its namesake, comments and strings", async () => {
    const { text, data } = await (await edited(files)).call("find_callers", asked);
    expect(places(data)).toEqual(placesOf(files, /\b7\b/));
    expect(text).toMatch(/ in (\w+\.)?pay\n/);
  });

  test("definition, callees and enclosing function", async () => {
    const { call } = await edited(files);
    const { text, data } = await call("find_definition", asked);
    expect(text).toMatch(/\d+\s+(return )?(\$this->)?round\(\$?tax\)/);
    expect(data.definitions[0]).toMatchObject({ path: cart, kind: "function", name: method });
    expect((await call("find_callees", asked)).data.definitions.map((one: any) => one.name)).toEqual(["round"]);
    const around = await call("enclosing_function", { path: cart, line: data.definitions[0].fromLine + 1 });
    expect(around.text).toMatch(/Called by: (\w+\.)?pay\nCalls: round$/);
  });
});

test("the compiler settles what declared types do not show", async () => {
  const { call } = await edited({
    ...shops.typescript!.files,
    "app/sum.ts": `import { Basket, Order } from "../src";
export const a = (carts: Basket[]) => carts.map((one) => one.total(1));
export const b = (orders: Order[]) => orders.map((one) => one.total(2));
export const c = (thing: any, _: Basket) => thing.total(3); // Cart`,
  });
  const { data } = await call("find_callers", { name: "Cart.total" });
  expect(places(data).sort()).toEqual(["app/pay.ts:6", "app/sum.ts:2", "app/sum.ts:4?"]);
});

test("a function is followed through aliases, re-exports and default exports", async () => {
  const { call } = await edited({
    "tax.ts": "export default function rate() { return 1; }\nexport function levy() { return 2; }\n",
    "index.ts": 'export { levy as duty } from "./tax";\n',
    "use.ts": 'import { duty as d } from "./index";\nimport r from "./tax";\nd();\nr();\nfunction f(d: any) { d(); }\n',
  });
  expect(places((await call("find_callers", { name: "levy" })).data)).toEqual(["use.ts:3"]);
  expect(places((await call("find_references", { name: "rate()" })).data)).toEqual(["use.ts:4"]);
  expect((await call("find_definition", { name: "r", path: "use.ts" })).text).toContain("function rate");
});

test("long comments collapse, long functions are cut, and `shown` is exactly what the text displays", async () => {
  const comment = Array.from({ length: 9 }, (_, index) => `    # note ${index}`);
  const steps = Array.from({ length: 300 }, (_, index) => `    step(${index})`);
  const { call } = await edited({ "job.py": ["def run():", ...comment, ...steps].join("\n") });
  const { text, data } = await call("find_definition", { name: "run" });
  expect(text).toContain("3     # note 1\n…\n11     step(0)");
  expect(text).toContain("[cut: it spans lines 1-310]");
  expect(data.shown.map((span: any) => [span.fromLine, span.toLine])).toEqual([
    [1, 3],
    [11, 52],
  ]);
  const around = await call("enclosing_function", { path: "job.py", line: 200 });
  expect(around.data.shown.map((span: any) => [span.fromLine, span.toLine])).toEqual([
    [1, 1],
    [175, 224],
  ]);
});

test("what the change removed is shown from base", async () => {
  const { call } = await edited({ "a.go": "package a\nfunc Old() {}\n" }, { "a.go": "package a\n" });
  const { text, data } = await call("find_definition", { name: "Old" });
  expect(text).toContain("it is gone now");
  expect(data.shown).toEqual([{ path: "a.go", fromLine: 2, toLine: 2, side: "base" }]);
});

test("other languages and huge files get a window and text search", async () => {
  const huge = `function big() {}\n${"// filler\n".repeat(250_000)}`;
  const { call } = await edited({ "run.sh": "deploy() {\n  scp a b\n}\ndeploy\n", "huge.js": huge });
  expect((await call("find_definition", { name: "deploy" })).text).toContain("run.sh\n1 deploy() {\n2   scp a b");
  expect((await call("enclosing_function", { path: "run.sh", line: 2 })).data.shown).toEqual([
    { path: "run.sh", fromLine: 1, toLine: 4 },
  ]);
  expect((await call("outline", { path: "huge.js" })).data.definitions).toEqual([]);
  expect((await call("find_callers", { name: "absent" })).text).toBe("absent appears nowhere in the repository.");
});

test("bad arguments get one clear line", async () => {
  const { call } = await edited({ "a.py": "x = 1\n" });
  await expect(call("outline", { path: "../canary" })).rejects.toThrow("there is no text file ../canary in head");
  await expect(call("enclosing_function", { path: "a.py", line: 9 })).rejects.toThrow("a.py has only 1 lines");
  expect((await call("find_references", { name: "a[(*" })).text).toContain("appears nowhere");
});

test("the outline has nested definitions, the right lines after wide characters, and no locals", async () => {
  const { symbols } = await edited({
    "a.ts":
      "// 😀 é\nexport const LIMIT = 3;\nexport const api = {\n  get: async (id: string) => {\n    const local = 1;\n  },\n};\nenum Color { Red, Green = 2 }\n",
  });
  const outline = await symbols.outline("a.ts");
  expect(
    outline.map(({ qualifiedName, kind, fromLine, toLine }) => `${kind} ${qualifiedName} ${fromLine}-${toLine}`),
  ).toEqual([
    "constant LIMIT 2-2",
    "variable api 3-7",
    "function api.get 4-6",
    "type Color 8-8",
    "constant Color.Red 8-8",
    "constant Color.Green 8-8",
  ]);
  expect((await symbols.enclosingFunction("a.ts", 5))?.signature).toBe("get: async (id: string)");
});
