import { expect, test } from "vitest";
import { found } from "./testing/check.js";

test.each([
  [".", []],
  ["../cart/", []],
  ["../cart", ["cart/a.ts:1 unknown-name"]],
])("an import of %s, where a file and a folder share a name", async (module, hits) => {
  const files = { "cart.ts": "export const rate = 1;\n", "cart/index.ts": "export const netPrice = 1;\n" };
  const user = `import { netPrice } from "${module}";\nconsole.log(netPrice);\n`;
  expect(await found(files, { "cart/a.ts": user })).toEqual(hits);
});

test.each(['"./cart"', "'./cart'"])(
  "a deleted file is missed where its path has a line of its own: %s",
  async (path) => {
    const files = { "cart.js": "export const rate = 1;\n", "a.js": `const page = import(\n  ${path}\n);\n` };
    expect(await found(files, { "cart.js": null })).toEqual(["a.js:2 missing-file"]);
  },
);
