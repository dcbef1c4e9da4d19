import { describe, expect, test } from "vitest";
import { type Edits, edited } from "../../symbols/testing/edited.js";
import { staleLocks } from "./locks.js";

const json = (value: unknown) => JSON.stringify(value, null, 2);
const node = json({ dependencies: { left: "^1.2.0" } });

/** Each wants `left` from 1.2.0 on, and locks 1.4.0. */
const projects: Record<string, [manifest: string, text: string, lock: string]> = {
  "package-lock.json": [
    "package.json",
    node,
    json({ packages: { "": {}, "node_modules/left": { version: "1.4.0" } } }),
  ],
  "pnpm-lock.yaml": [
    "package.json",
    node,
    "importers:\n  .:\n    dependencies:\n      left:\n        specifier: ^1.2.0\n        version: 1.4.0\npackages:\n",
  ],
  "yarn.lock": ["package.json", node, '# yarn lockfile v1\n\nleft@^1.2.0:\n  version "1.4.0"\n'],
  "berry/yarn.lock": [
    "berry/package.json",
    node,
    '\n__metadata:\n  version: 8\n\n"app@workspace:.":\n  resolution: "app@workspace:."\n  dependencies:\n    left: "npm:^1.2.0"\n',
  ],
  "Cargo.lock": [
    "Cargo.toml",
    '[package]\nname = "app"\n[dependencies]\nleft = "1.2.0"\n',
    '[[package]]\nname = "app"\ndependencies = ["left"]\n[[package]]\nname = "left"\nversion = "1.4.0"\nsource = "x"\n',
  ],
  "go.sum": ["go.mod", "module app\n\nrequire (\n\ta.dev/left v1.2.0\n)\n", "a.dev/left v1.2.0/go.mod h1:x=\n"],
  "uv.lock": [
    "pyproject.toml",
    '[project]\nname = "app"\ndependencies = ["left >= 1.2.0, <2.01"]\n',
    '[[package]]\nname = "app"\nsource = { editable = "." }\n[package.metadata]\nrequires-dist = [{ name = "left", specifier = ">=1.2.0,<2.1" }]\n',
  ],
  "poetry.lock": [
    "pyproject.toml",
    '[tool.poetry.dependencies]\npython = "^3.9"\nleft = "^1.2.0"\n',
    '[[package]]\nname = "Left"\nversion = "1.4.0"\n',
  ],
  "composer.lock": [
    "composer.json",
    json({ require: { php: "^8", "acme/left": "^1.2.0" } }),
    json({ packages: [{ name: "acme/left", version: "v1.4.0" }] }),
  ],
};

const hitsOf = async (files: Record<string, string>, edits: Edits) => staleLocks((await edited(files, edits)).change);

describe.each(Object.entries(projects))("%s", (lock, [manifest, text, locked]) => {
  const files = { [manifest]: text, [lock]: locked };
  const line = text.split("\n").findIndex((one) => one.includes("left")) + 1;

  test("a new version or name that is not locked is found on its line", async () => {
    for (const edit of [
      ["1.2.0", "1.9.0"],
      ["left", "right"],
    ] as [string, string][])
      expect(await hitsOf(files, { [manifest]: edit })).toMatchObject([
        { path: manifest, fromLine: line, certainty: "certain" },
      ]);
  });

  test("the same with its lock file, or any other edit, is not", async () => {
    const updated = locked.replace(/1\.[24]\.0/g, "1.9.0");
    expect(await hitsOf(files, { [manifest]: ["1.2.0", "1.9.0"], [lock]: updated })).toEqual([]);
    expect(await hitsOf(files, { [manifest]: `${text}\n\n` })).toEqual([]);
  });

  test("a BOM and CRLF change nothing", async () => {
    const saved = (one: string) => `\uFEFF${one.replaceAll("\n", "\r\n")}`;
    const edit = { [manifest]: saved(text.replace("1.2.0", "1.9.0")) };
    expect(await hitsOf({ [manifest]: saved(text), [lock]: saved(locked) }, edit)).toHaveLength(1);
  });

  test("a manifest that the lock file does not cover is left alone", async () => {
    const inner = manifest.replace(/[^/]+$/, "tools/$&");
    const other = text.replace('"app"', '"tool"');
    expect(await hitsOf({ ...files, [inner]: other }, { [inner]: ["1.2.0", "1.9.0"] })).toEqual([]);
  });
});

const npm = { "package.json": node, "package-lock.json": projects["package-lock.json"]![2] };

test("what the syntax check reports of a JSON manifest is not said again", async () => {
  expect(await hitsOf(npm, { "package.json": "{[" })).toEqual([]);
});

test("a range that the locked version still fits, and a forced version, are in step", async () => {
  expect(await hitsOf(npm, { "package.json": ["1.2.0", "1.3.0"] })).toEqual([]);
  expect(
    await hitsOf(npm, { "package.json": json({ dependencies: { left: "^2" }, overrides: { left: "1.4.0" } }) }),
  ).toEqual([]);
});

test("a lock file that was stale before, or has a rival, gives a lead", async () => {
  const stale = { ...npm, "package.json": json({ dependencies: { left: "^1.2.0", up: "1" } }) };
  const bump: Edits = { "package.json": ["1.2.0", "2.0.0"] };
  expect(await hitsOf(stale, bump)).toMatchObject([{ certainty: "lead" }]);
  const both = await hitsOf({ ...npm, "yarn.lock": projects["yarn.lock"]![2] }, bump);
  expect(both.map(({ certainty }) => certainty)).toEqual(["lead", "lead"]);
});

test("an edit of the lock file alone is checked too", async () => {
  expect(await hitsOf(npm, { "package-lock.json": ["1.4.0", "1.1.0"] })).toMatchObject([
    { why: "`left` is wanted as `^1.2.0` but locked as `1.1.0`. `npm ci` stops with an error." },
  ]);
});

test("a locked pre-release fits its own range and its release's, and no later one", async () => {
  const files = { ...npm, "package-lock.json": npm["package-lock.json"].replace("1.4.0", "1.4.0-beta.2") };
  for (const [range, count] of [
    ["1.4.0-beta.2", 0],
    ["^1.4.0", 0],
    ["^1.5.0", 1],
  ] as const)
    expect(await hitsOf(files, { "package.json": ["^1.2.0", range] })).toHaveLength(count);
});

test.each([
  "// v1.9.0 leaks goroutines, stay on 1.8",
  "//b.dev/right v1.0.0",
  "exclude (\n\t// Broken (twice).\n\tb.dev/right v1.0.0\n)",
])("a comment in go.mod requires nothing: %s", async (added) => {
  const [, text, lock] = projects["go.sum"]!;
  expect(await hitsOf({ "go.mod": text, "go.sum": lock }, { "go.mod": `${text}${added}\n` })).toEqual([]);
});

const unparsed = async (files: Record<string, string>, edits: Edits) =>
  (await hitsOf(files, edits)).map(({ path, fromLine, rule }) => `${path}:${fromLine} ${rule.id}`);

test.each([
  ["Cargo.lock", "Cargo.toml", ["[dependencies]", "[dependencies"], 3],
  ["Cargo.lock", "Cargo.lock", ['"1.4.0"', "1.4.0"], 6],
  ["uv.lock", "pyproject.toml", ["[project]", "[project"], 1],
  ["package-lock.json", "package-lock.json", ['"": {},', '"": {}'], 4],
  ["package-lock.json", "package.json", ['"^1.2.0"', '"^1.2.0",'], 4],
  ["composer.lock", "composer.lock", ['"acme/left",', '"acme/left"'], 5],
  ["pnpm-lock.yaml", "pnpm-lock.yaml", ["version: 1.4.0", "version: 1.4.0: x"], 6],
] as const)("with %s, a %s that no longer parses is reported", async (lock, path, [from, to], line) => {
  const [manifest, text, locked] = projects[lock]!;
  const files = { [manifest]: text, [lock]: locked };
  expect(await unparsed(files, { [path]: [from, to] })).toEqual([`${path}:${line} syntax-error`]);
  const broken = files[path]!.replace(from, to);
  expect(await unparsed({ ...files, [path]: broken }, { [path]: `${broken}\n` })).toEqual([]);
});

test("a TOML manifest needs no lock file to be found broken, and a conflict is left to its own check", async () => {
  const files = { "pyproject.toml": "[project]\n", "package.json": node };
  const edits: Edits = { "pyproject.toml": "[project\n", "package.json": ['"^1.2.0"', '"^1.2.0",'] };
  expect(await unparsed(files, edits)).toEqual(["pyproject.toml:1 syntax-error"]);
  expect(await unparsed(npm, { "package-lock.json": `<<<<<<< HEAD\n${npm["package-lock.json"]}` })).toEqual([]);
});

test("a change to a workspace's lock file alone is checked against every member", async () => {
  const packages = { "": {}, a: {}, b: {}, "node_modules/left": { version: "1.4.0" } };
  const files = { "package.json": "{}", "a/package.json": node, "b/package.json": "{}", "apart/package.json": node };
  const hitsAfter = (edit) =>
    hitsOf({ ...files, "package-lock.json": json({ packages }) }, { "package-lock.json": edit });
  expect(await hitsAfter(["1.4.0", "1.0.0"])).toMatchObject([{ path: "a/package.json", certainty: "certain" }]);
  expect(await hitsAfter(["1.4.0", "1.5.0"])).toEqual([]);
  expect(await hitsAfter(['"1.4.0"', '"1.4.0",'])).toMatchObject([{ path: "package-lock.json" }]);
});

test.each(["poetry.lock", "composer.lock"])(
  "with %s, 1.4.0 is above 1 and above 1.3, and not above 1.5",
  async (lock) => {
    const [manifest, text, locked] = projects[lock]!;
    const hitsFor = (range: string) => hitsOf({ [manifest]: text, [lock]: locked }, { [manifest]: ["^1.2.0", range] });
    expect(await hitsFor(">1")).toEqual([]);
    expect(await hitsFor(">1.3")).toEqual([]);
    expect(await hitsFor(">1.5")).toHaveLength(1);
  },
);

test("Yarn 1 locks every name at the head of a block", async () => {
  const lock = '"left-cjs@npm:left@^1.2.0", left@^1.2.0, "@a/left@>= 1":\n  name left-cjs\n  version "1.4.0"\n';
  const hitsFor = (dependencies: object) =>
    hitsOf({ "package.json": "{}", "yarn.lock": lock }, { "package.json": json({ dependencies }) });
  expect(await hitsFor({ left: "^1.2.0", "@a/left": ">= 1" })).toEqual([]);
  expect(await hitsFor({ left: "^2.0.0" })).toMatchObject([{ why: expect.stringContaining("locked as `1.4.0`") }]);
});
