import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { loadPolicy, operatorConfigSchema } from "../../policies/index.js";
import { changeOf } from "../../testing/change.js";
import { findProgram } from "../../testing/installed.js";
import { memoryStore } from "../../testing/memory-store.js";
import { type Files, scratchFolder, writeFiles } from "../../testing/repo.js";
import { sandboxed } from "../analyzers/outside/testing/context.js";
import { openChange } from "../repo/index.js";
import { createSymbols } from "../symbols/index.js";
import { runTools } from "./index.js";
import { Pair } from "./pair.js";
import { newFailures } from "./project-tests.js";
import { ranAgain, testId } from "./ran.js";
import { sentenceOf } from "./sentence.js";
import { CannotRun, Workshop } from "./workshop.js";

vi.setConfig({ testTimeout: 120_000 });

/** `edits` replace text in base's files, or add or delete a file. */
async function server(
  base: Files,
  edits: Record<string, [string, string] | string | null>,
  { operator = {}, store }: any = {},
) {
  const head = Object.entries(edits).map(([path, edit]) => [
    path,
    Array.isArray(edit) ? String(base[path]).replace(...edit) : edit,
  ]);
  const { change, repo } = await changeOf(base, Object.fromEntries(head));
  const settings = operatorConfigSchema.parse({ runs: { seconds: 300, callSeconds: 0.4 }, ...operator });
  const context = {
    change,
    policy: await loadPolicy(change.policyFiles),
    operator: settings,
    symbols: createSymbols(change),
    store,
  };
  const tools = runTools(context);
  const call = (name: string, args = {}): Promise<any> => {
    const tool = tools.find((each) => each.name === name)!;
    return tool.run(tool.input.parse(args), new AbortController().signal);
  };
  const run = async () => {
    const { data } = await call("run_change");
    return { ...data, lines: data.behaviour.map(sentenceOf) };
  };
  return { repo, call, run };
}

const python = describe.runIf(sandboxed("python3"));
const node = describe.runIf(sandboxed("node"));

python("Python", () => {
  it("gives a stand-in to a parameter that is named like a built-in or a helper", async () => {
    const names = ["property", "license", "fail"];
    const code = names.map((name) => `def drop_${name}(${name}):\n    ${name}.check()\n    ${name}.drop()\n`).join("");
    const { lines } = await (await server({ "a.py": code }, { "a.py": code.replace(/.*check.*\n/g, "") })).run();
    expect(lines).toEqual(
      names.map((name) => `drop_${name}(some_${name}) called some_${name}.check(), and now does not.`),
    );
  });

  it("finds a boundary, an altered argument, and what a stand-in is no longer asked", async () => {
    const code = `from framework import audit, route
LIMIT = 5000
def fee(cents):
    return 0 if cents >= LIMIT else 490
def smallest(values: list[int]):
    return sorted(values)[0]
@route("/orders")
def cancel(order):
    audit.require_owner(order)
    order.cancel()
`;
    const changed = code
      .replace(">=", ">")
      .replace("return sorted(values)", "values.sort()\n    return values")
      .replace("    audit.require_owner(order)\n", "");
    const { lines, findings } = await (await server({ "shop.py": code }, { "shop.py": changed })).run();
    expect(lines).toEqual([
      "fee(5000) returned 0, and now returns 490.",
      expect.stringMatching(
        /^smallest\(\[(\d+), (\d+)\]\) left argument 1 as \[\1, \2\], and now leaves it as \[\2, \1\]\.$/,
      ),
      "cancel(order) called audit.require_owner(‹order›), and now does not.",
    ]);
    expect(findings).toEqual([]);
  });

  it("holds back a stand-in that is only asked in another way", async () => {
    const code = "from orm import db\ndef a(user):\n    db.find(user_id=user.id)\ndef b():\n    db.connect(pool=1)\n";
    const changed = code.replace("user_id=user.id", "user=user").replace("=1", "=20");
    const { behaviour } = await (await server({ "a.py": code }, { "a.py": changed })).run();
    expect(behaviour.map(({ after, faint }) => [after, faint])).toEqual([
      ["calls db.find(user=‹user›)", true],
      ["calls db.connect(pool=20)", undefined],
    ]);
  });

  it("blames no made-up answer of a helper that takes over some work", async () => {
    const code = 'from text import between\ndef tag(page):\n    return page.body.cut("<", ">")\n';
    const edit: [string, string] = ['page.body.cut("<", ">")', 'between(page.body, "<", ">") or None'];
    const { behaviour } = await (await server({ "a.py": code }, { "a.py": edit })).run();
    expect(behaviour.filter(({ faint }) => !faint)).toEqual([]);
  });

  it("holds back a key that is renamed along with its data file", async () => {
    const code = 'from words import say\ndef a():\n    say("hello")\ndef b():\n    say("later")\n';
    const { run } = await server(
      { "a.py": code, "en.json": '{"hello": "Hi"}\n' },
      { "a.py": code.replace("hello", "greeting").replace("later", "never"), "en.json": ["hello", "greeting"] },
    );
    expect((await run()).behaviour.map(({ faint }) => faint)).toEqual([true, undefined]);
  });

  it("calls a deleted method that the class now inherits, and no other", async () => {
    const kept = "class Price:\n    def tax(self):\n        return 19\nclass Book(Price):\n    pages = 1\n";
    const gone = "    def tax(self):\n        return 7\n    def unused(self):\n        return 1\n";
    const { lines, open } = await (await server({ "a.py": kept + gone }, { "a.py": kept })).run();
    expect(lines).toEqual([expect.stringMatching(/Book.*\.tax\(\) returned 7, and now returns 19\.$/)]);
    expect(open).toEqual([]);
  });

  it("shows a model the way to a change, and a constant that changed, in place of comments", async () => {
    const filler = Array.from({ length: 150 }, (_, index) => `    step_number_${index} = ${index}\n`).join("");
    const code = `RATE = 2 + 2
class Other:
    def load(self):
        return "other"
class Job:
    def load(self):
        return "own"
    def run(self, key):
        """Long words."""
        # More words.
        row = self.load()
        if (
            key != row
        ):
            return None
${filler.replace(/^ /gm, "     ")}        return RATE
`;
    const [{ code: shown }] = (await (await server({ "a.py": code }, { "a.py": ["2 + 2", "2 * 2"] })).run()).open;
    expect(shown.short).toMatch(/^-RATE = 2 \+ 2\n\+RATE = 2 \* 2\n\n# In class Job\n +def load/);
    expect(shown.short).toMatch(/row = self.load\(\)\n +if \(\n +key != row\n +\):\n +return None\n…/);
    expect(shown.long).not.toMatch(/words|other|…/);
  });

  it("loads the modules that an import names after a backslash or a semicolon", async () => {
    const code =
      "from . import one, \\\n    two as b; from . import three  # the rest\ndef total():\n    return one.N + b.N + three.N\n";
    const parts = { "p/__init__.py": "", "p/one.py": "N = 1\n", "p/two.py": "N = 20\n", "p/three.py": "N = 300\n" };
    const { lines } = await (await server({ ...parts, "p/a.py": code }, { "p/a.py": ["+ b", "- b"] })).run();
    expect(lines).toEqual(["total() returned 321, and now returns 281."]);
  });

  it("stands in for a name that a framework supplies", async () => {
    const code = "def page(number: int):\n    logger.debug(number)\n    return 10 * number if number > 7 else 0\n";
    const { lines } = await (await server({ "a.py": code }, { "a.py": [">", ">="] })).run();
    expect(lines).toEqual(["page(7) returned 0, and now returns 70."]);
  });

  it("is silent on a rewrite, on a moved parameter, and on time, chance and order", async () => {
    const code = (body: string[]) => `import random, time\n${body.join("\n")}\n`;
    const before = [
      "def span(low: int, high: int):\n    return high - low",
      "def roll():\n    return random.randint(1, 1000)",
      "def age():\n    return time.time() // 60",
      "def first():\n    return list({'ab', 'cd', 'ef', 'gh', 'ij', 'kl'})",
    ];
    const after = [
      "def span(high: int, low: int):\n    return -(low - high)",
      "def roll():\n    return 1 + int(random.random() * 1000)",
      "def age():\n    return time.time() // 61",
      "def first():\n    return list({'ab', 'cd', 'ef', 'gh', 'ij', 'kl'})[::-1]",
    ];
    const { lines, open } = await (await server({ "a.py": code(before) }, { "a.py": code(after) })).run();
    expect(lines).toEqual([]);
    expect(open.map(({ reached }) => reached)).toEqual([true, true, true, true]);
  });

  it("compares long collections by their length, and not by the order of their keys", async () => {
    const code = (keys: string, count: number) =>
      `def table():\n    return {key: 0 for key in ${keys}}\ndef pages():\n    return [0] * ${count}\n`;
    const { lines } = await (
      await server({ "a.py": code("range(40)", 50) }, { "a.py": code("reversed(range(40))", 51) })
    ).run();
    expect(lines).toEqual([expect.stringMatching(/^pages\(\) returned .* 50 in all.*now returns .* 51 in all/)]);
  });

  it("makes a finding of a real caller's crash, and checks patches against its proof", async () => {
    const code = "def mean(values):\n    return sum(values) / max(len(values), 1)\n";
    const caller = "from stats import mean\ndef report():\n    return mean([])\n";
    const { run, call } = await server(
      { "stats.py": code, "report.py": caller },
      { "stats.py": ["max(len(values), 1)", "len(values)"] },
    );
    const [{ proof, ...finding }, ...others] = (await run()).findings;
    expect(others).toEqual([]);
    expect(finding).toMatchObject({
      ruleId: "run/call-breaks",
      path: "stats.py",
      fromLine: 2,
      evidence: [{}, { path: "report.py", fromLine: 3 }],
    });
    expect(proof).toEqual({
      script: "# In stats.py\nmean([])",
      before: "returned 0.0",
      after: "raises ZeroDivisionError: division by zero",
      runs: ["stats.py:mean"],
    });
    const fault = async (text: string) => (await call("run_proof", { proof, files: { "stats.py": text } })).data.fault;
    expect(await fault(code)).toBe("gone");
    expect(await fault("def mean(values):\n    return sum(values[:]) / len(values)\n")).toBe("remains");
  });

  it("checks a patch to a renamed file against the file that it was", async () => {
    const code = (step: number) => `"""Counts up, a step at a time."""\ndef after(x):\n    return x + ${step}\n`;
    const { call } = await server({ "old.py": code(1) }, { "old.py": null, "new.py": code(2) });
    const proof = { script: "# In new.py\nafter(1)", before: "returned 2", after: "returns 3" };
    const fault = async (step) => (await call("run_proof", { proof, files: { "new.py": code(step) } })).data.fault;
    expect([await fault(1), await fault(999)]).toEqual(["gone", undefined]);
  });

  it("blames no change for a variable that the sandbox lacks, nor for an error that the caller catches", async () => {
    const code = "import os\ndef host(name):\n    return name\ndef port(text):\n    return 80\n";
    const caller =
      'from net import *\ndef a():\n    return host("x")\ndef b():\n    try:\n        return port("x")\n    except ValueError:\n        return 80\n';
    const changed = code.replace("return name", 'return name + os.environ["DOMAIN"]').replace("80", "int(text)");
    const { findings, lines } = await (await server({ "net.py": code, "use.py": caller }, { "net.py": changed })).run();
    expect(lines.join()).toContain("ValueError");
    expect(findings).toEqual([]);
  });

  it("uses the project's virtual environment, and lets no secret out", async () => {
    const code = 'import rates\nPASSWORD = "q7Lp2xVz9KmT4bWs"\ndef quote():\n    return rates.VAT, PASSWORD[::-1]\n';
    const { repo, run } = await server(
      { "a.py": code, ".gitignore": ".venv\n" },
      { "a.py": ["rates.VAT", "rates.VAT + 1"] },
    );
    execFileSync("python3", ["-m", "venv", "--without-pip", join(repo.dir, ".venv")]);
    const [version] = readdirSync(join(repo.dir, ".venv/lib"));
    repo.write({ [`.venv/lib/${version}/site-packages/rates.py`]: "VAT = 19\n" });
    const [line] = (await run()).lines;
    expect(line).toMatch(/^quote\(\) returned \(19, .*, and now returns \(20, /);
    expect(line).not.toContain("sWb4TmK9");
  });

  it("names in a script's proof the runs of a caller and of its changed callee", async () => {
    const code = "def rate():\n    return 1\ndef total():\n    return rate()\n";
    const { call } = await server({ "a.py": code }, { "a.py": ["1", "2"] });
    const { data } = await call("run_script", { path: "a.py", fromLine: 4, toLine: 4, script: "total()" });
    expect(data.proof.runs).toEqual(["a.py:total", "a.py:rate"]);
  });

  it("compares a stand-in as the value that it is given", async () => {
    const { call } = await server(
      { "b.py": "" },
      { "a.py": "def order(n):\n    return n < 5, n <= 5, n >= 5, n > 5\n" },
    );
    const { data } = await call("run_script", {
      path: "a.py",
      fromLine: 2,
      toLine: 2,
      script: "# given n = 5\norder(n)",
    });
    expect(data.proof.after).toBe("returns (False, True, True, False)");
  });

  it("counts a script only if it is sound and ran the cited lines", async () => {
    const code = "def half(n):\n    if n < 0:\n        return (0\n            + 1)\n    return n // 2\n";
    const { call } = await server({ "b.py": "" }, { "a.py": code });
    const test = (script: string) => call("run_script", { path: "a.py", fromLine: 4, toLine: 4, script });
    expect((await test("n = -1\nprint(half(n))")).data.proof).toEqual({
      script: "# In a.py\nn = -1\nprint(half(n))",
      after: "prints: 1",
      runs: [],
    });
    for (const script of ["half(4)", "half(-1) + 'a'", "half(-1", "print('it fails')"]) {
      expect(await test(script)).toMatchObject({
        text: expect.stringContaining("settles nothing"),
        data: { proof: undefined },
      });
    }
  });
});

node("JavaScript and TypeScript", () => {
  it("calls functions, methods, components and handlers", async () => {
    const code = `import { db } from "not-installed";
import { useState } from "react";
import { LIMIT } from "./limits.js";
await db.connect();
export class Cart {
  constructor(private cents: number) {}
  isFree(): boolean { return this.cents >= 100 * LIMIT }
}
export const Badge = ({ count }: Props) => {
  const [mark] = useState("+");
  return <b>{count > 9 ? 9 + mark : count}</b>;
};
db.router.get("/orders", async (request, response) => {
  if (request.role !== "admin") return "denied";
  return "listed";
});
`;
    const changed = code
      .replace(">= 100", "> 100")
      .replace("count > 9", "count > 10")
      .replace(/ {2}if \(request.*\n/, "");
    const { lines } = await (
      await server({ "a.tsx": code, "limits.ts": "export const LIMIT = 1;\n" }, { "a.tsx": changed })
    ).run();
    expect(lines).toEqual([
      "new Cart(100).isFree() returned true, and now returns false.",
      'Badge({"count": 10}) returned <b>9+</b>, and now returns <b>10</b>.',
      expect.stringMatching(/^db_router_get_orders\(.*\) .*returned "denied", and now returns "listed"\.$/),
    ]);
  });

  it("runs a closure with its real variables, and stands in for a name that the page supplies", async () => {
    const code =
      "(function () {\n  var unit = 7;\n  function width(n) {\n    $('p').hide();\n    return n > 3 ? unit : 0;\n  }\n})();\n";
    const { lines } = await (await server({ "a.js": code }, { "a.js": ["n > 3", "n >= 3"] })).run();
    expect(lines).toEqual(["width(3) returned 0, and now returns 7."]);
  });

  it("calls a function in a class's field, wrapped or not, with a stand-in as `this`", async () => {
    const code = `import { batched } from "missing";
export class Pad {
  press = (n: number) => { this.focus(); return n > 3 };
  turn = batched((n: number) => { this.focus(); return n > 8 });
  leave = batched(() => this.blur());
  attach() { window.on("wheel", this.turn) }
}
`;
    const { lines, open } = await (await server({ "a.ts": code }, { "a.ts": code.replaceAll("n >", "n >=") })).run();
    expect(lines).toEqual([
      "press(3) returned false, and now returns true.",
      "turn(8) returned false, and now returns true.",
    ]);
    expect(open).toEqual([]);
  });

  it("takes a stand-in that `new` made for an instance of that class alone", async () => {
    const code = 'import { Cat, Dog } from "missing";\nexport const barks = (pet) => pet instanceof Dog;\n';
    const { call } = await server({ "a.ts": code }, { "a.ts": ["of Dog", "of Dog || pet instanceof Cat"] });
    const request = { path: "a.ts", symbol: "barks", calls: [{ call: "barks(new Cat())" }] };
    expect((await call("run_calls", request)).text).toBe("barks(new Cat()) returned false, and now returns true.");
  });

  it("compares long buffers by their length", async () => {
    const base = { "a.js": "function key() {\n  return Buffer.alloc(32);\n}\n" };
    const { lines } = await (await server(base, { "a.js": ["32", "64"] })).run();
    expect(lines).toEqual([expect.stringMatching(/^key\(\) returned .* 32 in all.*now returns .* 64 in all/)]);
  });

  const priced = {
    "a.js": 'const { vat } = require("rates");\nfunction gross() {\n  return 100 + vat;\n}\n',
    ".gitignore": "node_modules/\n",
  };
  const rates = { "node_modules/rates/index.js": "exports.vat = 19;" };

  it("uses the operator's packages, but no folder that the change brings", async () => {
    const outside = scratchFolder();
    writeFiles(outside, rates);
    const operator = { sandbox: { mounts: [join(outside, "node_modules")] } };
    const mounted = await server(priced, { "a.js": ["100 +", "100 -"] }, { operator });
    expect((await mounted.run()).lines).toEqual(["gross() returned 119, and now returns 81."]);

    const linked = await server(priced, { "a.js": ["100 +", "100 -"], node_modules: "" });
    linked.repo.write({ node_modules: null });
    symlinkSync(join(outside, "node_modules"), join(linked.repo.dir, "node_modules"));
    expect((await linked.run()).lines.join()).not.toContain("119");
  });

  it("gives each project the mount that is named after it, and all of them the top's", async () => {
    const outside = scratchFolder();
    writeFiles(outside, {
      "web/node_modules/rates/index.js": "exports.vat = 7;",
      "api/node_modules/rates/index.js": "exports.vat = 19;",
      "node_modules/prices/index.js": "exports.amount = 100;",
    });
    const mounts = ["web", "api", "."].map((folder) => join(outside, folder, "node_modules"));
    const code = priced["a.js"].replace("100 +", 'require("prices").amount +');
    const base = { "api/a.js": code, "web/a.js": code };
    const edits = { "api/a.js": [" + ", " - "], "web/a.js": [" + ", " - "] };
    expect((await (await server(base, edits, { operator: { sandbox: { mounts } } })).run()).lines).toEqual([
      "gross() returned 119, and now returns 81.",
      "gross() returned 107, and now returns 93.",
    ]);
  });

  it("loads a module that another spreads into its exports", async () => {
    const base = {
      "price.js": "exports.price = () => 7;\n",
      "index.js": 'module.exports = { ...require("./price") };\n',
      "a.js": 'const shop = require("./index");\nfunction total() {\n  return shop.price() + 1;\n}\n',
    };
    const { lines } = await (await server(base, { "a.js": ["+ 1", "- 1"] })).run();
    expect(lines).toEqual(["total() returned 8, and now returns 6."]);
  });

  it("stores a run, so that a repeat needs no sandbox", async () => {
    const store = memoryStore();
    const { repo, run } = await server(priced, { "a.js": ["100 +", "100 -"] }, { store });
    repo.write(rates);
    expect((await run()).lines).toEqual(["gross() returned 119, and now returns 81."]);
    repo.write({ "node_modules/rates/index.js": "exports.vat = 0;" });
    expect((await run()).lines).toEqual(["gross() returned 119, and now returns 81."]);
    expect(store.entries.size).toBe(1);
  });

  it("says that the time ended a search, and stores nothing", async () => {
    const store = memoryStore();
    // The clock jumps past the calls' half of the time during the first batch.
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, "now");
    onTestFinished(() => clock.mockRestore());
    const run = Pair.prototype.run;
    const slow = vi.spyOn(Pair.prototype, "run").mockImplementation(function (inputs) {
      clock.mockImplementation(() => now() + 160_000);
      return run.call(this, inputs);
    });
    onTestFinished(() => slow.mockRestore());
    const code = "export const f = (n) => n + 1;\nexport const g = (n) => n + 1;\n";
    const changed = { "a.mjs": code.replaceAll("n + 1", "(n + 1)") };
    const { notes } = await (await server({ "a.mjs": code }, changed, { store })).run();
    expect(notes).toEqual(["Not run: more calls of f, g (the time for runs was used up)."]);
    expect(store.entries.size).toBe(0);
  });

  it("says why a model's calls were not begun", async () => {
    const request = { path: "a.mjs", symbol: "f", calls: [{ call: "f(1)" }] };
    const { call } = await server({ "a.mjs": "export const f = (n) => n + 1;\n" }, { "a.mjs": ["+", "-"] });
    const left = vi.spyOn(Workshop.prototype, "secondsLeft", "get").mockReturnValue(0);
    onTestFinished(() => left.mockRestore());
    expect(await call("run_calls", request)).toEqual({
      text: "The run cannot tell: the time for runs was used up.",
      data: { reached: false, cutShort: "the time for runs was used up" },
    });
  });

  it.each([[[]], [[{ call: "f(1)" }]]])(
    "says that it left out a call that it cannot read, beside %j",
    async (others) => {
      const { call } = await server({ "a.mjs": "export const f = (n) => n + 1;\n" }, { "a.mjs": ["+", "-"] });
      const { data } = await call("run_calls", {
        path: "a.mjs",
        symbol: "f",
        calls: [{ call: "String(f(1))" }, ...others],
      });
      expect(data).toMatchObject({
        reached: others.length > 0,
        cutShort: "a call was not a plain call of the function",
      });
    },
  );

  it("says why a caller's calls were not begun, and does not store that there is no sandbox", async () => {
    const store = memoryStore();
    const code = "export const f = (n) => n + 1;\nexport const g = (n) => f(n) * 2;\n";
    const { call } = await server({ "a.mjs": code }, { "a.mjs": ["+", "-"] }, { store });
    const request = { path: "a.mjs", symbol: "g", calls: [{ call: "g(1)" }] };
    onTestFinished(() => void vi.restoreAllMocks());
    vi.spyOn(Workshop.prototype, "sandbox").mockRejectedValueOnce(new CannotRun("there is no sandbox"));
    await expect(call("run_calls", request)).rejects.toThrow("there is no sandbox");
    expect(store.entries.size).toBe(0);
    vi.spyOn(Workshop.prototype, "withStage").mockRejectedValueOnce(new CannotRun("Node is not installed"));
    expect((await call("run_calls", request)).text).toBe("The run cannot tell: Node is not installed.");
  });

  it("gives an imported stand-in the answer that a model names", async () => {
    const code = 'import { load } from "missing";\nexport const total = () => load().length + 1;\n';
    const { call } = await server({ "a.ts": code }, { "a.ts": ["+ 1", "- 1"] });
    const { text } = await call("run_calls", {
      path: "a.ts",
      symbol: "total",
      calls: [{ call: "total()", answers: { "load()": "[7]" } }],
    });
    expect(text).toMatch(/^total\(\) with .*load\(\) = \[7\] returned 2, and now returns 0\.$/);
  });

  it("takes set-up only where it is allowed", async () => {
    const code = "let open = false;\nexport function door() {\n  return open ? 1 : 0;\n}\n";
    const { call } = await server({ "a.mjs": code }, { "a.mjs": ["? 1", "? 2"] });
    const request = { path: "a.mjs", symbol: "door", calls: [{ setup: "open = true;", call: "door()" }] };
    expect((await call("run_calls", request)).text).toBe("No difference was found.");
    expect((await call("run_calls", { ...request, free: true })).text).toBe(
      "open = true; door() returned 1, and now returns 2.",
    );
  });
});

describe.runIf(sandboxed("python3", "node")).each([
  {
    path: "a.py",
    wrap: (body: string) => `def work():\n    ${body}\n`,
    loop: "while True: pass",
    hog: "return len([bytearray(10**9) for _ in range(100)])",
    write: (file: string) => `return open("${file}", "w").write("x")`,
  },
  {
    path: "a.js",
    wrap: (body: string) => `function work() {\n  ${body}\n}\n`,
    loop: "while (true) {}",
    hog: "return Array.from({ length: 1000 }, () => Buffer.alloc(1e7, 1)).length",
    write: (file: string) => `return require("fs").writeFileSync("${file}", "x")`,
  },
])("$path is contained", ({ path, wrap, loop, hog, write }) => {
  const after = async (body: string, operator = {}) =>
    (await (await server({ [path]: wrap("return 1") }, { [path]: wrap(body) }, { operator })).run()).lines.join();

  it("in an endless loop", async () => {
    expect(await after(loop)).toBe("work() returned 1, and now does not finish.");
  });

  it("when it takes all memory", async () => {
    const operator = { runs: { seconds: 300, callSeconds: 40 }, sandbox: { memoryMegabytes: 400 } };
    expect(await after(hog, operator)).toMatch(/now raises .*(memory|allocation)/i);
  });

  it("when it writes outside its copy", async () => {
    const file = join(scratchFolder(), "marker");
    expect(await after(write(file))).toMatch(/now raises .*no such file/i);
    expect(existsSync(file)).toBe(false);
  });
});

describe.runIf(sandboxed("python3", "node"))("calls that wait", () => {
  // A dozen waits of full length would use up the time.
  const operator = { runs: { seconds: 30, callSeconds: 3 } };
  const endedEarly = "Not run: more calls of edit (calls that waited were ended early).";

  it.each([
    [
      "a.py",
      'import subprocess\ndef edit(n: int):\n    if n != 77:\n        subprocess.run(["sleep", "9"])\n    return n > 77\n',
    ],
    ["a.py", "import queue\ndef edit(n: int):\n    if n != 77:\n        queue.Queue().get()\n    return n > 77\n"],
    [
      "a.js",
      'function edit(n) {\n  if (n !== 77) require("child_process").spawnSync("sleep", ["9"]);\n  return n > 77;\n}\n',
    ],
  ])("leave time for the input that shows a difference: %s %#", async (path, code) => {
    const store = memoryStore();
    const { lines, notes, ran } = await (
      await server({ [path]: code }, { [path]: [">", ">="] }, { operator, store })
    ).run();
    expect(lines.join().toLowerCase()).toBe("edit(77) returned false, and now returns true.");
    expect([notes, ran, store.entries.size]).toEqual([[endedEarly], [], 1]);
  });

  it.each([
    [
      "a.py",
      'import subprocess\ndef edit(n: int):\n    subprocess.run(["sleep", {1: "0", 77: "0.1"}.get(n, "9")])\n    return n > 77\n',
    ],
    [
      "a.js",
      'function edit(n) {\n  require("child_process").spawnSync("sleep", [{ 1: "0", 77: "0.1" }[n] ?? "9"]);\n  return n > 77;\n}\n',
    ],
  ])("do not pass for a whole run where a short wait hides a difference: %s", async (path, code) => {
    const { call } = await server(
      { [path]: code },
      { [path]: [">", ">="] },
      { operator: { runs: { callSeconds: 1 } } },
    );
    const calls = [1, 2, 77].map((n) => ({ call: `edit(${n})` }));
    expect((await call("run_calls", { path, symbol: "edit", calls })).text).toBe(
      "The run cannot tell: calls that waited were ended early.",
    );
  });

  it("are not mistaken for work at the same line", async () => {
    const store = `import queue, time
def fetch(n):
    if n == 1:
        return
    if n != 77:
        queue.Queue().get()
    end = time.thread_time() + 0.06
    while time.thread_time() < end:
        pass
`;
    const code = "import store\ndef edit(n: int):\n    store.fetch(n)\n    return n > 77\n";
    const { call } = await server({ "a.py": code, "store.py": store }, { "a.py": [">", ">="] }, { operator });
    // The first call returns, or else a stand-in for the store would show the difference.
    const calls = [1, 2, 77].map((n) => ({ call: `edit(${n})` }));
    expect((await call("run_calls", { path: "a.py", symbol: "edit", calls })).text).toBe(
      "edit(77) returned False, and now returns True.",
    );
  });

  it.each([
    'execSync("exec sleep 9", null)',
    'execSync("exec sleep 9", () => {})',
    'execFileSync("sleep", ["9"], null)',
  ])("have a limit where Node reads no options: %s", async (wait) => {
    const code = `function edit(n) {\n  if (n !== 1) require("child_process").${wait};\n  return n > 77;\n}\n`;
    const { call } = await server({ "a.js": code }, { "a.js": ["> 77", ">= 77"] });
    const calls = [1, 2, 3].map((n) => ({ call: `edit(${n})` }));
    const { data } = await call("run_calls", { path: "a.js", symbol: "edit", calls });
    expect(data.cutShort).toBe("calls that waited were ended early");
  });

  it("still fail on arguments that Node refuses", async () => {
    const wrong = ['"x"', '["x"], "utf8"', '["x"], null', '{ timeout: "9000" }', '{ killSignal: "STOP" }'];
    const code = (lists: string[]) =>
      lists.map(
        (list, n) => `function f${n}() {\n  return require("child_process").spawnSync("true", ${list}).status;\n}\n`,
      );
    const [base, head] = [wrong.map(() => '["x"]'), wrong].map((lists) => ({ "a.js": code(lists).join("") }));
    const { lines } = await (await server(base, head, { operator })).run();
    expect(lines).toEqual(wrong.map(() => expect.stringMatching(/returned 0, and now raises (Type|Range)Error/)));
  });

  it("are told if none finishes", async () => {
    const code = "import queue\ndef take(n: int):\n    return queue.Queue().get() + n\n";
    const { notes, ran } = await (await server({ "a.py": code }, { "a.py": ["+", "-"] })).run();
    expect([notes, ran]).toEqual([["Not run: more calls of take (no call finished)."], []]);
  });
});

it.runIf(sandboxed("python3"))("counts the callers beyond the limit, if they had something to show", async () => {
  const callers = [..."abcde"].map((name) => `def ${name}():\n    return rate()\n`);
  const base = { "a.py": `def rate():\n    return 1\n${callers.join("")}` };
  const after = async (value: string) => (await server(base, { "a.py": ["1", value] })).run();
  expect(await after("2")).toMatchObject({
    notes: ["Not run: 2 more callers (too many)."],
    ran: ["a.py:rate", "a.py:a", "a.py:b", "a.py:c"],
  });
  expect(await after("(1)")).toMatchObject({ notes: [], ran: ["rate", ..."abcde"].map((name) => `a.py:${name}`) });
});

describe("the project's tests", () => {
  const ownPackages = fileURLToPath(new URL("../../node_modules", import.meta.url));
  const source = { "sum.mjs": "export const sum = (a, b) => a + b;\n", "package.json": "{}" };
  const cases = (from: string) =>
    `import { test } from "${from}";\nimport assert from "node:assert";\nimport { sum } from "./sum.mjs";\ntest("adds", () => assert.equal(sum(1, 2), 3));\ntest("was broken", () => assert.equal(sum(0, 0), 1));\n`;

  it.runIf(sandboxed("node", "pytest", "go")).each([
    ["node", { ...source, "sum.test.mjs": cases("node:test") }, "sum.mjs", "adds"],
    ["vitest", { ...source, "sum.test.mjs": cases("vitest") }, "sum.mjs", "adds"],
    [
      "pytest",
      {
        "calc.py": "def add(a, b):\n    return a + b\n",
        "tests/test_calc.py":
          "from calc import add\ndef test_adds():\n    assert add(1, 2) == 3\ndef test_broken():\n    assert add(0, 0) == 1\n",
      },
      "calc.py",
      "test_adds",
    ],
    [
      "go",
      {
        "go.mod": "module calc\n\ngo 1.18\n",
        "calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
        "calc_test.go":
          'package calc\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Error("wrong sum")\n\t}\n}\n',
      },
      "calc.go",
      "TestAdds",
    ],
  ])("%s: one that newly fails is a finding", async (_, base, path, name) => {
    // A developer's machine has compiled the standard library before.
    if (path.endsWith(".go")) execFileSync("go", ["build", "testing", "testing/internal/testdeps"]);
    const operator = { sandbox: { mounts: [realpathSync(ownPackages)] } };
    const { findings, notes } = await (await server(base, { [path]: ["a + b", "a - b"] }, { operator })).run();
    expect(notes).toEqual([]);
    expect(findings).toMatchObject([
      { ruleId: "run/test-fails", path, title: `The test ${name} passed, and now fails`, proof: { before: "passed" } },
    ]);
  });

  it.runIf(sandboxed("node"))("tests of one name in two suites are told apart", async () => {
    const suite = (name, sum) =>
      `describe("${name}", () => { it("works", () => assert.equal(sum(1, 2), ${sum})); });\n`;
    const top = cases("node:test")
      .replace("{ test }", "{ describe, it }")
      .replace(/^test.*\n/gm, "");
    const base = { ...source, "sum.test.mjs": top + suite("sound", 3) + suite("broken", 4) };
    const titles = async (sum) =>
      (await (await server(base, { "sum.mjs": ["a + b", sum] })).run()).findings.map(({ title }) => title);
    expect(await titles("b + a")).toEqual([]);
    expect(await titles("a - b")).toEqual(["The test sound works passed, and now fails"]);
  });

  it.runIf(sandboxed("pytest"))("a test fails with its subtests", async () => {
    const tests = `import unittest
from calc import add
class TestAdd(unittest.TestCase):
    def test_each(self):
        for b in range(3):
            with self.subTest("a - b", b=b):
                self.assertEqual(add(0, b), b)
`;
    const base = { "calc.py": "def add(a, b):\n    return a + b\n", "test_calc.py": tests };
    const { findings } = await (await server(base, { "calc.py": ["a + b", "a - b"] })).run();
    expect(findings).toMatchObject([
      {
        title: "The test TestAdd::test_each passed, and now fails",
        why: "In test_calc.py: AssertionError: -1 != 1",
      },
    ]);
  });

  it.runIf(sandboxed("node"))("a test fails with the hook that comes before it", async () => {
    const tests = `import { beforeAll, describe, expect, it } from "vitest";
import { sum } from "./sum.mjs";
describe("sum", () => {
  beforeAll(() => void expect(sum(1, 2)).toBe(3));
  it("adds", () => {});
});
it("passes", () => {});
it.skip("is off", () => {});
`;
    const operator = { sandbox: { mounts: [realpathSync(ownPackages)] } };
    const base = { ...source, "sum.test.mjs": tests };
    const { findings } = await (await server(base, { "sum.mjs": ["a + b", "a - b"] }, { operator })).run();
    expect(findings).toMatchObject([{ title: "The test sum adds passed, and now fails" }]);
  });

  it.runIf(sandboxed("pytest"))("a case's name may hold a dash", async () => {
    const tests = `import pytest\nfrom calc import add\n@pytest.mark.parametrize("text", ["1 - 2", "1 - 3"])\ndef test_add(text):\n    assert add(1, 1) == int(text[-1])\n`;
    const base = { "calc.py": "def add(a, b):\n    return a + b\n", "test_calc.py": tests };
    const titles = async (sum) =>
      (await (await server(base, { "calc.py": ["a + b", sum] })).run()).findings.map(({ title }) => title);
    expect(await titles("b + a")).toEqual([]);
    expect(await titles("a - b")).toEqual(["The test test_add[1 - 2] passed, and now fails"]);
  });

  it.runIf(sandboxed("node"))("a file's only test that is turned off has not run again", async () => {
    const base = { ...source, "sum.test.mjs": cases("node:test").replace(/test\("was broken.*/, "") };
    const edits = { "sum.mjs": ["a + b", "a - b"], "sum.test.mjs": ['test("adds"', '// test("adds"'] };
    const { notes, ran } = await (await server(base, edits)).run();
    expect(notes).toEqual([]);
    expect(ranAgain(testId("sum.test.mjs", "adds"), ran, true)).toBe(false);
  });

  it.runIf(sandboxed("pytest"))("a proof passes only when each of its tests does, in every file", async () => {
    const tests = (first: number, second: number) =>
      `from calc import add\ndef test_one():\n    assert add(${first}, 1) == ${first + 1}\ndef test_two():\n    assert add(${second}, 1) == ${second + 1}\ndef test_broken():\n    assert add(0, 0) == 1\n`;
    const calc = (value: string) => `def add(a, b):\n    return ${value}\n`;
    const base = { "calc.py": calc("a + b"), "test_a.py": tests(1, 2), "test_b.py": tests(1, 3) };
    const { run, call } = await server(base, { "calc.py": calc("a - b") });
    const [{ proof }] = (await run()).findings;
    expect(proof.runs).toHaveLength(4);
    const fault = async (files) => (await call("run_proof", { proof, files })).data.fault;
    expect(await fault({ "calc.py": calc("min(a + b, 2)") })).toBe("remains");
    expect(await fault({ "calc.py": calc("min(a + b, 3)") })).toBe("remains");
    expect(await fault({ "calc.py": calc("b + a") })).toBe("gone");
    const renamed = tests(1, 3).replace("test_two", "two");
    expect(await fault({ "calc.py": calc("b + a"), "test_b.py": renamed })).toBeUndefined();
  });

  const adding = {
    "calc.py": "def add(a, b):\n    return a + b\n",
    "test_calc.py": "from calc import add\ndef test_add():\n    assert add(1, 1) == 2\n",
  };

  it.runIf(sandboxed("pytest"))("a file that loads again is not mended while its tests fail", async () => {
    const { run, call } = await server(adding, { "calc.py": ["add", "plus"] });
    const [{ proof }] = (await run()).findings;
    const fault = async (text) => (await call("run_proof", { proof, files: { "calc.py": text } })).data.fault;
    expect(await fault("add = None\n")).toBeUndefined();
    expect(await fault(adding["calc.py"])).toBe("gone");
  });

  it.each([{}, { "sums.py": adding["calc.py"] }])("one whose module is gone has not run again: %j", async (moved) => {
    const { ran } = await (await server(adding, { "calc.py": null, ...moved })).run();
    expect(ranAgain(testId("test_calc.py", "test_add"), ran, true)).toBe(false);
  });

  it.runIf(sandboxed("node"))("one that cannot run keeps no other from running", async () => {
    const base = { ...source, "a/test/sum.mjs": cases("mocha"), "sum.test.mjs": cases("node:test") };
    const { findings, notes } = await (await server(base, { "sum.mjs": ["a + b", "a - b"] })).run();
    expect(findings).toMatchObject([{ title: "The test adds passed, and now fails" }]);
    expect(notes).toEqual(["Not run: a/test/sum.mjs (no installed test runner takes it)."]);
  });

  it.runIf(sandboxed("node")).each([
    [2, "sum.test.mjs on base, though it fails on head"],
    [3, "sum.test.mjs a second time, though it newly fails"],
  ])("a failure is told when run %i has no time", async (late, what) => {
    const base = { ...source, "sum.test.mjs": cases("node:test") };
    const { change } = await changeOf(base, { "sum.mjs": "export const sum = (a, b) => a - b;\n" });
    const workshop = new Workshop({ change, operator: operatorConfigSchema.parse({}) });
    const real = await workshop.sandbox(new AbortController().signal);
    let runs = 0;
    const sandbox = async (job) => (++runs < late ? real(job) : { stdout: "", stderr: "", stopped: "ran out of time" });
    const testing = { project: await workshop.project(), sandbox };
    expect(await newFailures([{ path: "sum.test.mjs", names: [] }], workshop.context, testing)).toEqual({
      found: [],
      notRun: [[what, "it ran out of time"]],
      ran: [testId("sum.test.mjs", "sum.test.mjs")],
    });
  });

  it.runIf(sandboxed("node"))("a test that needs the network is told, though the others ran", async () => {
    const tests = `${cases("node:test")}test("calls", () => { throw new Error("ENOTFOUND") });\n`;
    const { notes } = await (
      await server({ ...source, "sum.test.mjs": tests }, { "sum.mjs": ["a + b", "b + a"] })
    ).run();
    expect(notes).toEqual([expect.stringMatching(/^Not run: part of sum.test.mjs .*ENOTFOUND/)]);
  });

  it.runIf(sandboxed("node"))("a fetch that newly fails makes a note, and no finding", async () => {
    const base = { ...source, "sum.test.mjs": cases("node:test").replace(/test\("was broken.*/, "") };
    const edits = { "sum.mjs": ["a + b", '{ throw new TypeError("fetch failed") }'] };
    const { findings, notes } = await (await server(base, edits)).run();
    expect(findings).toEqual([]);
    expect(notes).toEqual([expect.stringMatching(/^Not run: sum.test.mjs .*fetch failed/)]);
  });

  it.runIf(sandboxed("go"))(
    "a Go test that needs the network is told, behind a log line and in a subtest",
    async () => {
      const test = 't.Run("/a/b", func(t *testing.T) { t.Log("begun"); if Fault() != "" { t.Fatal(Fault()) } })';
      const base = {
        "go.mod": "module calc\n\ngo 1.18\n",
        "calc.go": 'package calc\n\nfunc Fault() string { return "" }\n',
        "calc_test.go": `package calc\n\nimport "testing"\n\nfunc TestFault(t *testing.T) { ${test} }\n`,
      };
      const { findings, notes } = await (await server(base, { "calc.go": ['""', '"dial tcp"'] })).run();
      expect(findings).toEqual([]);
      expect(notes).toEqual([expect.stringMatching(/^Not run: calc_test.go .*dial tcp/)]);
    },
  );

  it.runIf(sandboxed("pytest"))("a file in which nothing passes on either side is told", async () => {
    const base = { ...adding, "test_calc.py": `${adding["test_calc.py"]}raise RuntimeError("no settings")\n` };
    const { notes } = await (await server(base, { "calc.py": ["a + b", "a - b"] })).run();
    expect(notes).toEqual(["Not run: test_calc.py (it fails on base too: RuntimeError: no settings)."]);
  });

  it.runIf(sandboxed("node"))("a package's own runner comes before the top's", async () => {
    const [api, top] = [scratchFolder(), scratchFolder()];
    const report = { testResults: [{ assertionResults: [{ fullName: "adds", status: "passed" }] }] };
    writeFiles(top, { "node_modules/vitest/package.json": "{}" });
    writeFiles(api, {
      "api/node_modules/jest/package.json": "{}",
      "api/node_modules/jest/bin/jest.js": `console.log('${JSON.stringify(report)}');`,
    });
    const operator = { sandbox: { mounts: [join(top, "node_modules"), join(api, "api/node_modules")] } };
    const base = { "api/sum.mjs": source["sum.mjs"], "api/package.json": "{}", "api/sum.test.mjs": cases("jest") };
    const { ran } = await (await server(base, { "api/sum.mjs": ["a + b", "b + a"] }, { operator })).run();
    expect(ran).toContain(testId("api/sum.test.mjs", "adds"));
  });

  it.runIf(sandboxed("node"))("a package that is both committed and mounted is no obstacle", async () => {
    const outside = scratchFolder();
    const packages = { "node_modules/rates/index.js": "" };
    writeFiles(outside, packages);
    const operator = { sandbox: { mounts: [join(outside, "node_modules")] } };
    const base = { ...source, ...packages, "sum.test.mjs": cases("node:test") };
    const { findings } = await (await server(base, { "sum.mjs": ["a + b", "a - b"] }, { operator })).run();
    expect(findings).toMatchObject([{ title: "The test adds passed, and now fails" }]);
  });

  it.runIf(sandboxed("node"))("those beyond the limit are counted", async () => {
    const tests = Object.fromEntries([..."abcdefg"].map((name) => [`test/${name}.mjs`, cases("mocha")]));
    const { notes } = await (await server({ ...source, ...tests }, { "sum.mjs": ["a + b", "a - b"] })).run();
    expect(notes.at(-1)).toBe("Not run: 2 more test files (too many).");
  });

  it.runIf(sandboxed("node"))("a package that is not installed makes a note, and no finding", async () => {
    const base = { ...source, "sum.test.mjs": cases("node:test") };
    const { findings, notes } = await (
      await server(base, { "sum.mjs": ["export", 'import "added-package";\nexport'] })
    ).run();
    expect(findings).toEqual([]);
    expect(notes).toEqual([expect.stringMatching(/^Not run: sum.test.mjs .*added-package/)]);
  });
});

it("runs nothing without a sandbox, and says so", async () => {
  const marker = join(scratchFolder(), "marker");
  const { run } = await server(
    { "a.js": "function f() { return 1 }\n" },
    { "a.js": `require("fs").writeFileSync("${marker}", "");\nfunction f() { return 2 }\n` },
  );
  const programs = scratchFolder();
  symlinkSync(findProgram("git")!, join(programs, "git"));
  vi.stubEnv("PATH", programs);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await run()).notes).toEqual(["No code was run: there is no sandbox: bubblewrap (bwrap) is not installed."]);
  expect(existsSync(marker)).toBe(false);
});

it("keeps a stored run of some paths from answering for other paths, or after an edit outside them", async () => {
  const files = (value: number) => ({ "a.txt": `a${value}\n`, "b.txt": `b${value}\n` });
  const { repo, policy, operator } = await changeOf(files(1), files(2));
  const store = memoryStore();
  const answer = async (source: object, result: string) => {
    const change = await openChange({ repo: repo.dir, base: "main", ...source });
    onTestFinished(() => change.close());
    const workshop = new Workshop({ change, policy, operator, symbols: createSymbols(change), store } as never);
    return workshop.stored("change", async () => result);
  };
  await answer({ head: "topic", paths: ["a.txt"] }, "part");
  expect(await answer({ head: "topic" }, "whole")).toBe("whole");
  expect(await answer({ head: "topic", paths: ["a.txt"] }, "again")).toBe("part");

  repo.write(files(3));
  await answer({ uncommitted: true, paths: ["a.txt"] }, "before");
  repo.write({ "b.txt": "b4\n" });
  expect(await answer({ uncommitted: true, paths: ["a.txt"] }, "after")).toBe("after");
});

it.runIf(sandboxed("python3"))(
  "does not count a function as run once its calls have used up the restarts",
  async () => {
    const code =
      "import ctypes\ndef half(n: int):\n    rest = n // 2\n    if n > 3:\n        ctypes.string_at(0)\n    return rest\n";
    const { call } = await server({ "a.py": code }, { "a.py": ["n // 2", "n >> 1"] });
    const calls = [1, 4, 5, 6, 7, 2].map((n) => ({ call: `half(${n})` }));
    const { data } = await call("run_calls", { path: "a.py", symbol: "half", calls });
    expect(data.cutShort).toBe("its calls kept ending the process");
  },
);
