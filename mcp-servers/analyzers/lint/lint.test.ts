import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { deviationFor } from "../../../policies/index.js";
import { scratchFolder } from "../../../testing/repo.js";
import { runChecks } from "../ground.js";
import { contextOf, said } from "../testing/hits.js";
import { lintChecks } from "./check.js";
import { lintedRules } from "./examples.js";

type Files = Record<string, string | null>;

const linted = async (base: Record<string, string>, head: Files) =>
  (await runChecks(await contextOf(base, head), lintChecks)).grounding;
const places = async (base: Record<string, string>, head: Files) =>
  (await linted(base, head)).findings.map(({ path, fromLine, ruleId }) => `${path}:${fromLine} ${ruleId}`);

const bare = (name: string) => `def ${name}(go):\n    try:\n        go()\n    except:\n        go()\n`;

it.each(lintedRules().map((rule) => [rule.id, rule] as const))("%s passes its examples", async (_, rule) => {
  expect([rule.examples.invalid.length, rule.examples.valid.length]).not.toContain(0);
  expect([rule.title, rule.category, rule.severity, rule.rationale, rule.remedy]).not.toContain(undefined);
  expect(await rule.failedExamples()).toEqual([]);
});

it("reports only what the change introduced", async () => {
  const old = { "a.py": bare("a"), "b.py": bare("b"), "c.js": "go(a === NaN);\n" };
  const head = {
    "a.py": bare("a") + bare("new"),
    "b.py": null,
    "moved.py": bare("b"),
    "c.js": "stop(a === NaN, 1);\n",
  };
  expect((await places(old, head)).length).toBe(1);
  expect(await places(old, { "a.py": head["a.py"], "c.js": head["c.js"] })).toEqual(["a.py:9 python/bare-except"]);
});

it("reports an old line that the change made faulty, and reads the script of a component", async () => {
  const code = (use: string) => `export function f() {\n  const total = g();\n  h(${use});\n}\n`;
  const component = "<template><a /></template>\n<script>\nif (a === NaN) go();\n</script>\n";
  expect(await places({ "a.ts": code("total") }, { "a.ts": code(""), "b.vue": component })).toEqual([
    "b.vue:3 js/nan-comparison",
    "a.ts:2 unused-variable",
  ]);
});

it("keeps our ids working in config and deviations, and takes ids that are gone", async () => {
  const config = (rules: object) => ({ ".proofmark/config.json": JSON.stringify({ rules }) });
  const head = { "a.py": `${bare("a")}print(rate)\n` };
  const gone = { "copied-block": "off", "debug-output": "high" };
  expect(await linted(config({ "python/*": "off", F821: "low", ...gone }), head)).toMatchObject({
    findings: [{ ruleId: "F821", severity: "low", tool: "Ruff" }],
    notes: [],
  });
  const deviation = { rule: "python/bare-except", path: "a.py", rationale: "Old.", owner: "max" };
  const { findings } = await linted({}, head);
  expect(findings.map((each) => deviationFor(each, [deviation], new Date(0)))).toEqual([undefined, deviation]);
});

it("obeys none of the repository's settings and loads none of its code", async () => {
  const marker = `${scratchFolder()}/ran`;
  const code = `import { writeFileSync } from "node:fs";\nwriteFileSync(${JSON.stringify(marker)}, "");\nexport default {};\n`;
  const head = {
    "oxlint.config.ts": code,
    "vite.config.js": code,
    "plugin.js": code,
    ".oxlintrc.json": '{"jsPlugins": ["./plugin.js"], "ignorePatterns": ["*"]}',
    "ruff.toml": 'exclude = ["*"]\n',
    "-a b.js": "go(a === NaN);\n",
    "a.py": bare("a"),
  };
  expect(await places({}, head)).toEqual(["-a b.js:1 js/nan-comparison", "a.py:4 python/bare-except"]);
  expect(existsSync(marker)).toBe(false);
});

it("is silent in tests, on a minified line, and on one that answers a linter", async () => {
  const head = { "test_a.py": bare("a"), "b.py": bare("b").replace("except:", "except:  # pylint: disable=W0702") };
  const bundle = `${"// Licence.\n".repeat(9)}${"go(a===NaN);".repeat(100)}\n`;
  expect(await places({}, { ...head, "chunk.js": bundle })).toEqual([]);
});

it("says once that a name is undefined, and is unsure where it may come from outside", async () => {
  const { findings, leads } = await linted(
    { "b.py": "print(old)\n", "boot.py": "import builtins\nbuiltins.tr = str\n" },
    {
      "a.py": "print(rate)\nprint(rate)\n",
      "b.py": "print(old)\nprint(new)\n",
      "c.py": "print(tr(1))\n",
      "d.py": "globals().update(a=1)\nprint(a)\n",
      "e.py": "def f(cart: 'Cart'): pass\n",
    },
  );
  expect(findings).toMatchObject([{ path: "a.py", title: "Undefined name `rate`", evidence: [{}, { fromLine: 2 }] }]);
  expect(leads.map(({ path }) => path).sort()).toEqual(["b.py", "c.py", "d.py"]);
});

it("names a file that it cannot parse, or that crashes it, and still reads the others", async () => {
  const deep = `a = ${"[".repeat(200_000)}${"]".repeat(200_000)}\n`;
  const { findings, failures, notes, unchecked } = await linted(
    {},
    { "a.js": "go(b === NaN);\n", "deep.ts": deep, "piped.js": "a |> b(%);\n" },
  );
  expect(findings.map(({ path }) => path)).toEqual(["a.js"]);
  expect(failures).toEqual(["oxlint crashed on deep.ts."]);
  expect(notes).toEqual(["oxlint cannot parse piped.js, so its rules did not run there."]);
  expect(unchecked).toEqual([{ paths: ["piped.js"], source: "rule" }]);
});

it("reads source folders that are named like fixtures, and lines near a mark or a word that looks like one", async () => {
  const head = {
    "fixture-api/a.py": "print(rate)\n",
    "__fixtures__/a.py": "print(rate)\n",
    "b.py": "elapsed_nanoseconds = strat\n",
    "c.py": "import yaml  # type: ignore\nyaml.dump(laod())\n",
  };
  expect((await places({}, head)).sort()).toEqual(["b.py:1 F821", "c.py:2 F821", "fixture-api/a.py:1 F821"]);
});

it("says that an import was removed only of one that was", async () => {
  const dumps = (name: string, first = "import json") => `def ${name}(x):\n    ${first}\n    return json.dumps(x)\n`;
  const head = { "a.py": dumps("a") + dumps("b", "print(x)") };
  expect((await linted({ "a.py": dumps("a") }, head)).findings).toMatchObject([{ title: "Undefined name `json`" }]);
  const [removed] = (await linted({ "a.py": dumps("a") + dumps("b") }, head)).findings;
  expect(removed?.title).toBe("`json` is still used, but its import was removed");
  expect(removed?.evidence.filter(({ side }) => side === "base")).toMatchObject([{ fromLine: 5 }]);
});

it("knows the `__path__` of a package", async () => {
  expect(await said("F821", {}, { "a/__init__.py": "FOLDERS = list(__path__)\n" })).toEqual([]);
});

it.each(["f", "rf", "fr", "F"])("finds an undefined name in a text that opens with %s", async (prefix) =>
  expect(await places({}, { "a.py": `pattern = ${prefix}"{stem}+"\n` })).toEqual(["a.py:1 F821"]),
);

it("takes no quoted annotation for a text that is filled in", async () =>
  expect(await places({}, { "a.py": 'def f(a: "Thing", mode="F"):\n    return a, mode\n' })).toEqual([]));
