import { describe, expect, test } from "vitest";
import { type Edits, edited } from "../../symbols/testing/edited.js";
import { contractChecks } from "./index.js";

async function hitsOf(files: Record<string, string>, edits: Edits) {
  const { change, symbols } = await edited(files, edits);
  return (await contractChecks[0]!.run({ change, symbols, policy: { config: { ignore: [] } } } as any)).hits;
}

const catalogue = { "i18n/en.yml": "cart.items: Items\ncart.total: Total\nhelp.title: Help\n" };
const emptied: Edits = { "i18n/en.yml": "\n" };

test("the keys that one file still uses make one finding", async () => {
  const files = { ...catalogue, "cart.js": 't("cart.items");\nt("cart.total");\n', "help.js": 't("help.title");\n' };
  expect(await hitsOf(files, emptied)).toMatchObject([
    {
      title: "The translation key `cart.items` is removed, but cart.js still uses it; so too for 1 more name",
      why: expect.stringContaining("Left behind: cart.js:1. Likewise `cart.total`: cart.js:2."),
      evidence: [{ fromLine: 1 }, { fromLine: 2 }],
    },
    { title: expect.stringContaining("help.js") },
  ]);
});

describe("a consumer whose last use the change takes away is a lead", () => {
  const certainties = async (files: Record<string, string>, edits: Edits) =>
    (await hitsOf({ ...catalogue, ...files }, { ...emptied, ...edits })).map(({ certainty }) => certainty);

  test.each([
    ["cart/view.jsx", "app.js", 'const page = lazy(() => import("./cart/view"));'],
    ["Cart.vue", "App.vue", '<script>\nimport Cart from "./Cart.vue";\n</script>'],
    ["js/cart.js", "index.html", '<script src="js/cart.js"></script>'],
    ["cart/index.js", "app.js", 'import "./cart/";'],
    ["cart/index.js", "app.js", 'import "./cart/index";'],
    ["shop/cart.py", "shop/app.py", "from shop import cart"],
    ["CartView.java", "App.java", "class App { CartView view; }"],
    ["views/cart.html", "app.py", 'render("cart.html")'],
  ])("%s", async (path, user, use) => {
    const files = { [path]: 't("cart.items")\n', [user]: `${use}\n` };
    expect(await certainties(files, { [user]: "\n" })).toEqual(["lead"]);
    expect(await certainties(files, { [user]: null })).toEqual(["lead"]);
    expect(await certainties({ ...files, [user.replace(".", "2.")]: use }, { [user]: "\n" })).toEqual(["certain"]);
  });

  test("its test, a namesake's importer and the plain word do not keep it in use", async () => {
    const files = {
      "cart/view.js": 't("cart.items");\n',
      "cart/view.test.js": 'import "./view";\n',
      "help/view.js": 'const view = load("view/help");\n',
      "labels.yml": "kind: view\n",
      "app.js": 'import "./cart/view";\nimport "./help/view";\n',
    };
    expect(await certainties(files, { "app.js": 'import "./help/view";\n' })).toEqual(["lead"]);
  });

  test("a file that nothing ever imported may be an entry point", async () => {
    const files = { "cart/page.js": 't("cart.items");\n', "help/page.js": "\n", "app.js": 'import "./help/page";\n' };
    expect(await certainties(files, { "app.js": "\n", "help/page.js": null })).toEqual(["certain"]);
  });
});
