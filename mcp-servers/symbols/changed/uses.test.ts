import { expect, test } from "vitest";
import { type Edits, edited } from "../testing/edited.js";
import { placesOf, shops } from "../testing/shops.js";

async function usesOf(files: Record<string, string>, edits: Edits) {
  const { call, change } = await edited(files, edits);
  const search = change.head.search;
  let searches = 0;
  change.head.search = (query) => {
    searches++;
    return search(query);
  };
  const { data } = await call("find_changed_uses");
  expect(searches).toBeLessThanOrEqual(2);
  return data.changed.map(
    ({ name, change, uses }: any) =>
      `${name} (${change}) ${uses.map((use: any) => `${use.path}:${use.line}`).join(" ")}`,
  );
}

test.each(["c", "csharp", "kotlin", "php", "python", "ruby", "rust"])(
  "%s: a common name gets only the uses that resolve to it",
  async (language) => {
    const { files, cart, header } = shops[language]!;
    const [entry, ...others] = await usesOf(files, { [cart]: header });
    expect(entry.split(" (signature changed) ")[1]).toBe(placesOf(files, /\b7\b/).join(" "));
    expect(others).toEqual([]);
  },
);

test("removed things come first; tests, comments, imports and documents do not count", async () => {
  const files = {
    "limits.py": "MAX_ITEMS = 5\n\ndef load_items():\n    return []\n",
    "tests/test_a.py": "from limits import load_items\nassert load_items() == []\n",
    "use.py":
      "from limits import MAX_ITEMS, load_items\n# load_items is slow\nprint(load_items()[0])\nprint(MAX_ITEMS)\n",
    "README.md": "Call load_items.\n",
  };
  expect(await usesOf(files, { "limits.py": "def load_items():\n    return None\n" })).toEqual([
    "MAX_ITEMS (removed) use.py:4",
    "load_items (body changed) use.py:3",
  ]);
  expect(await usesOf(files, { "limits.py": ["    return", "    # Nothing yet.\n    return"] })).toEqual([]);
});

test("a marker string is followed into another language", async () => {
  const files = {
    "emit.go": 'package a\nfunc emit() string {\n\treturn "<tool_call>"\n}\n',
    "read.ts": 'if (text.startsWith("<tool_call>")) run();\n',
  };
  expect(await usesOf(files, { "emit.go": ["<tool_call>", "<call>"] })).toEqual([
    '"<tool_call>" (removed here) read.ts:1',
  ]);
});

test("a config key is found in the case style of the code that reads it", async () => {
  const files = {
    "app.yaml": "mail:\n  max-retries: 3\n  port: 25\n",
    "Mail.java": 'class Mail {\n  int maxRetries;\n  int port;\n  @Value("${mail.port}") int other;\n}\n',
    "run.sh": "echo $MAIL_MAX_RETRIES\n",
  };
  expect(await usesOf(files, { "app.yaml": "mail:\n  port: 26\n" })).toEqual([
    "mail.max-retries (key removed) Mail.java:2 run.sh:1",
    "mail.port (value changed) Mail.java:4",
  ]);
});

test("a new member is missing where its siblings are handled", async () => {
  const handler = (name: string, more = "") =>
    `int ${name}(int k) {\n  switch (k) {\n  case PAD_XBOX: return 1;\n  case PAD_SONY: return 2;\n${more}  }\n}\n`;
  const files = {
    "pad.h": "enum Pad {\n  PAD_XBOX,\n  PAD_SONY,\n};\n",
    "name.c": handler("name"),
    "rumble.c": handler("rumble"),
    "one.c": "int k = PAD_XBOX;\n",
  };
  const edits: Edits = { "pad.h": ["};", "  PAD_WII,\n};"], "name.c": handler("name", "  case PAD_WII: return 3;\n") };
  expect(await usesOf(files, edits)).toEqual([
    "Pad.PAD_WII (added; missing where PAD_SONY and PAD_XBOX are handled) rumble.c:3",
  ]);
});

test("a library's member, and another file's namesake, are no uses", async () => {
  const driver = (name: string, body: string) =>
    `struct ${name} {\n  int has_light;\n};\nstatic void start(struct ${name} *d, struct termios *t) {\n${body}}\nstatic int lit(struct ${name} *d) { return d->has_light; }\n`;
  const files = { "pad.c": driver("pad", "  go();\n"), "pen.c": driver("pen", "  t->c_local_flags = 1;\n") };
  expect(await usesOf(files, { "pad.c": ["  go();\n", "  d->has_light = 1;\n  t->c_local_flags = 0;\n"] })).toEqual([
    "has_light (set here) pad.c:8",
  ]);
});

test("a test is shown only for what breaks it, and only when nothing else uses it", async () => {
  const files = {
    "price.py": "def net_price(gross):\n    return gross\n",
    "tests/test_price.py": "from price import net_price\nassert net_price(1) == 1\n",
  };
  expect(await usesOf(files, { "price.py": ["return gross", "return gross / 2"] })).toEqual([]);
  const edits: Edits = { "price.py": ["(gross)", "(gross, tax)"] };
  expect(await usesOf(files, edits)).toEqual(["net_price (signature changed) tests/test_price.py:2"]);
  expect(await usesOf({ ...files, "shop.py": "from price import net_price\nx = net_price(2)\n" }, edits)).toEqual([
    "net_price (signature changed) shop.py:2",
  ]);
  expect(await usesOf(files, { "price.py": ["(gross)", "(gross, tax=0)"] })).toEqual([]);
});

test("callers that use the result come first; a handler table and a neighbour's bare call are left out", async () => {
  const files = {
    "pad.c": "int pad_open(int id) {\n  warm_up(1);\n  return id;\n}\nvoid all(void) {\n  pad_open(1);\n}\n",
    "a.c": "void a(void) {\n  pad_open(2);\n  driver->open = pad_open;\n}\n",
    "b.c": "void b(void) {\n  if (pad_open(3) < 0) fail();\n}\n",
  };
  expect(await usesOf(files, { "pad.c": ["warm_up(1)", "warm_up(2)"] })).toEqual([
    "pad_open (body changed) b.c:2 a.c:2",
  ]);
  expect(await usesOf(files, { "pad.c": ["return id", "return -id"] })).toEqual([
    "pad_open (body changed) b.c:2 a.c:2 pad.c:6",
  ]);
});

test("a library's method of the same name is no use", async () => {
  const files = {
    "Hand.cs": "class Hand {\n  public void RedoLayout() { Draw(1); }\n}\n",
    "List.cs": "class List : Container {\n  void Sort() { RedoLayout(); }\n}\n",
  };
  expect(await usesOf(files, { "Hand.cs": ["Draw(1)", "Draw(2)"] })).toEqual([]);
});

test("a call that spans lines is shown with its arguments", async () => {
  const { call } = await edited(
    {
      "wait.py": "def wait_for(ms):\n    sleep(ms)\n",
      "use.py": "from wait import wait_for\nwait_for(\n    500,\n)\n",
    },
    { "wait.py": ["sleep(ms)", "sleep(ms * 1000)"] },
  );
  expect((await call("find_changed_uses")).data.changed[0].uses[0].text).toBe("wait_for(500)");
});

test("a fixed line leads to its unfixed copy", async () => {
  const check = (name: string) =>
    `function ${name}(order) {\n  if (order.items.length > limits.maxItems) reject();\n}\n`;
  const files = { "web.js": check("web"), "api.js": check("api") };
  expect(await usesOf(files, { "web.js": [" > ", " >= "] })).toEqual([
    "web.js:2 (rewritten, but the old line still stands elsewhere) api.js:2",
  ]);
});

test("an override is used by its parent's code, not by a sibling's", async () => {
  const files = {
    "tool.ts": "export class Tool {\n  checkParams() { return 0; }\n  run() { return this.checkParams(); }\n}\n",
    "edit.ts":
      'import { Tool } from "./tool";\nexport class EditTool extends Tool {\n  checkParams() { return 1; }\n}\n',
    "grep.ts":
      'import { Tool } from "./tool";\nexport class Grep extends Tool {\n  go() { return this.checkParams(); }\n}\n',
  };
  expect(await usesOf(files, { "edit.ts": ["return 1", "return 2"] })).toEqual([
    "EditTool.checkParams (body changed) tool.ts:3",
  ]);
});

test.each([
  ["a log line", "  const net", '  console.log(\n    "price",\n    gross,\n  );\n  const net', false],
  ["a variable's name", "net = gross * 2;\n  return net", "sum = gross * 2;\n  return sum", false],
  ["a semicolon", "net;", "net", false],
  ["another variable", "return net", "return gross", true],
  ["another constant", "* 2", "* RATE", true],
])("an edit of %s", async (_, from, to, isListed) => {
  const files = {
    "a.js": "export function netPrice(gross) {\n  const net = gross * 2;\n  return net;\n}\n",
    "b.js": 'import { netPrice } from "./a.js";\nshow(netPrice(1));\napp.get("/price", netPrice);\n',
  };
  expect(await usesOf(files, { "a.js": [from, to] })).toEqual(isListed ? ["netPrice (body changed) b.js:2"] : []);
});

test("a new string leads to the code that answers for it, not to others that ask for it", async () => {
  const files = { "a.js": "go();\n", "b.js": 'send("cart_paid");\n', "c.js": 'if (kind === "cart_paid") ship();\n' };
  expect(await usesOf(files, { "a.js": 'send("cart_paid");\n' })).toEqual(['"cart_paid" (added here) c.js:1']);
  expect(await usesOf(files, { "b.js": 'send("cart_paid");\nsend("cart_paid", 2);\n' })).toEqual([]);
});

test("each of two changed namesakes gets its callers, and what moved is listed once", async () => {
  const lib = "def load_settings():\n    return 1\n";
  const user = (module: string) => `from ${module} import load_settings\nshow(load_settings())\n`;
  const files = { "one.py": lib, "two.py": lib, "a.py": user("one"), "b.py": user("two") };
  expect(await usesOf(files, { "one.py": ["1", "2"], "two.py": ["1", "2"] })).toEqual([
    "load_settings (body changed) a.py:2",
    "load_settings (body changed) b.py:2",
  ]);
  const moved = await usesOf({ ...files, "two.py": "x = 1\n" }, { "one.py": "y = 2\n", "two.py": `x = 1\n${lib}` });
  expect(moved).toEqual([expect.stringContaining("load_settings (moved) a.py:2")]);
});

test("spacing counts where it nests a line or stands in a string", async () => {
  const lib = 'def join_rows(rows):\n    for row in rows:\n        add(row, ", ")\n    return rows\n';
  const files = { "lib.py": lib, "a.py": "from lib import join_rows\nshow(join_rows([]))\n" };
  const changed = ["join_rows (body changed) a.py:2"];
  expect(await usesOf(files, { "lib.py": ["    return", "        return"] })).toEqual(changed);
  expect(await usesOf(files, { "lib.py": ['", "', '","'] })).toEqual(changed);
  expect(await usesOf(files, { "lib.py": lib.replaceAll("    ", "  ") })).toEqual([]);
  expect(await usesOf(files, { "lib.py": ['row, ", "', "\n  row,\n  ', ',\n"] })).toEqual([]);
});

test("an indent counts in a config file where it gives a key another parent", async () => {
  const files = { "app.yaml": "mail:\n  host: a\n  port: 25\n", "a.js": 'get("mail.port");\n' };
  expect(await usesOf(files, { "app.yaml": ["  port", "port"] })).toEqual(["mail.port (key removed) a.js:1"]);
  expect(await usesOf(files, { "app.yaml": files["app.yaml"].replaceAll("  ", "    ") })).toEqual([]);
});

test.each([
  ["(order)", "(order, fee)", "signature changed"],
  ["    printInvoice(order);\n", "", "body changed"],
  ["total = 1;\n    return { total }", "sum = 1;\n    return { sum }", "body changed"],
])("%j to %j is more than logging or a variable's name", async (from, to, what) => {
  const files = {
    "a.js":
      "export class Till {\n  info(order) {\n    printInvoice(order);\n    const total = 1;\n    return { total };\n  }\n}\n",
    "b.js": 'import { Till } from "./a";\nshow(new Till().info(1));\n',
  };
  expect(await usesOf(files, { "a.js": [from, to] })).toEqual([`Till.info (${what}) b.js:2`]);
});

test("a common name in a Go package at the root is followed into other folders", async () => {
  const files = {
    "go.mod": "module example.com/shop\n",
    "shop.go": "package shop\n\nfunc Parse(text string) int { return 1 }\n",
    "cmd/main.go": 'package main\n\nimport "example.com/shop"\n\nvar n = shop.Parse("a") + 1\n',
  };
  expect(await usesOf(files, { "shop.go": ["return 1", "return 2"] })).toEqual(["Parse (body changed) cmd/main.go:5"]);
});
