import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lines, open } from "../../mcp-servers/repo/testing/open.js";
import { deviationFor } from "../../policies/index.js";
import { repoWithBranch, scratchFolder } from "../../testing/repo.js";
import { addDeviation } from "./deviation.js";
import { openMemory } from "./index.js";

function finding(title: string, path: string, fromLine: number, more = {}): any {
  const span = { path, fromLine, toLine: fromLine };
  const kind = { source: "model", category: "defect", severity: "high", symbol: title };
  return { ...span, ...kind, title, fingerprint: title, evidence: [{ ...span, quote: `line ${fromLine}` }], ...more };
}

async function setUp() {
  const repo = repoWithBranch({ old: lines(5) }, { a: lines(5), b: lines(80) });
  const home = scratchFolder();
  const memory = await openMemory(home, repo.dir);
  /** Remembers a review with these findings, by the model `m` unless another or none is named. */
  async function review(findings, { modelId = "m", status = "complete", source = {}, more = {} } = {}) {
    const change = await open({ repo: repo.dir, ...source });
    const files = change.files.map(({ path }) => ({
      path,
      status: "reviewed",
      readBy: modelId ? "model" : "programs",
    }));
    const provenance = { base: change.base.id, model: modelId, readerHash: modelId };
    const given: any = {
      status,
      findings,
      leads: [],
      unconfirmed: [],
      suppressed: [],
      coverage: { files },
      provenance,
      ...more,
    };
    const { since, late, findings: kept } = await memory.remember(given, change, source);
    const lists = Object.entries({ findings: kept, late, ...since }).filter(([, list]) => list!.length);
    return Object.fromEntries(lists.map(([name, list]) => [name, list!.map((each) => each.title ?? each).join()]));
  }
  return { repo, home, memory, review };
}

test("a finding is called fixed only if it was looked for and its code has changed", async () => {
  const { repo, review } = await setUp();
  const [inA, inB, rule] = [finding("A", "a", 2), finding("B", "b", 2), finding("R", "old", 1, { source: "rule" })];
  expect(await review([inA, inB, rule])).toEqual({ findings: "A,B,R" });
  repo.write({ a: "mended\n" });
  expect(await review([], { status: "incomplete" })).toEqual({ unchecked: "A,B,R" });
  expect(await review([], { source: { uncommitted: true } })).toEqual({});
  expect(await review([], { modelId: "" })).toEqual({ fixed: "R", unchecked: "A,B" });
  expect(await review([finding("N", "a", 1)])).toEqual({ findings: "N", new: "N", fixed: "A", dropped: "B" });
});

test("a failed repair is still open, and a fault that the base has taken in is not fixed", async () => {
  const { repo, review } = await setUp();
  const rule = { source: "rule", ruleId: "r", symbol: "f" };
  await review([finding("first", "b", 2, rule)]);
  for (const _commit of [1, 2, 3, 4, 5]) {
    repo.commit({});
    await review([], { source: { staged: true } });
  }
  expect(await review([finding("edited", "b", 2, rule)])).toEqual({ findings: "edited" });
  repo.git("branch", "-f", "main");
  repo.commit({ b: lines(81) });
  expect(await review([])).toEqual({ dropped: "edited" });
});

test("a new claim is set apart while the same model had passed all that it rests on", async () => {
  const { repo, review } = await setUp();
  const known = finding("K", "b", 10);
  await review([known]);
  repo.commit({ a: "edited\n", b: lines(80).replace("line 75\n", "") });
  const resting = (title, path) => {
    const claim = finding(title, "b", 2);
    return { ...claim, evidence: [...claim.evidence, { path, fromLine: 1, toLine: 1 }] };
  };
  const late = [finding("far from the edit", "b", 30), resting("on an unchanged file", "old")];
  const standing = [
    resting("on an edited file", "a"),
    finding("near a removed line", "b", 70),
    finding("reworded", "b", 11, { symbol: "K" }),
    finding("proved", "b", 40, { proof: {} }),
    finding("never read", "old", 1),
  ];
  const titles = (list) => list.map(({ title }) => title).join();
  for (const _again of [1, 2]) {
    expect(await review([...late, ...standing])).toMatchObject({ late: titles(late), findings: titles(standing) });
    await review([], { modelId: "" });
  }
  expect(await review(late, { modelId: "another" })).toMatchObject({ findings: titles(late) });
});

test.each([
  ["its callee", { "b.py": "def load():\n    return None\n" }, "findings"],
  ["its caller", { "c.py": "def main():\n    show(None)\n" }, "findings"],
  ["a setting that it reads", { "app.yaml": "width: 0\n" }, "findings"],
  ["a new caller", { "d.py": "def other():\n    show(None)\n" }, "findings"],
  ["other code", { "c.py": "def main():\n    show(1)\n    return None\n" }, "late"],
])("after an edit to %s, a claim that cites only unchanged lines is listed right", async (_, edit, list) => {
  const { repo, review } = await setUp();
  repo.commit({
    "a.py": 'def show(size):\n    return load().x * size / settings["width"]\n',
    "b.py": "def load():\n    return Box()\n",
    "c.py": "def main():\n    show(1)\n",
    "app.yaml": "width: 2\n",
  });
  await review([]);
  repo.commit(edit);
  expect(await review([finding("crash", "a.py", 2, { symbol: "show" })])).toMatchObject({ [list]: "crash" });
});

test.each([
  ["total", "findings"],
  ["label", "late"],
])("after an edit far above it in the method %s, a claim in Cart.total is listed right", async (method, list) => {
  const { repo, review } = await setUp();
  const filler = "        count += 1\n".repeat(30);
  const cart = (edited = "") => {
    const start = (name: string) => `    def ${name}(self):\n        items = ${name === edited ? "None" : "[]"}\n`;
    return `class Cart:\n${start("label")}${start("total")}${filler}        return len(items)\n`;
  };
  repo.commit({ "a.py": cart() });
  await review([]);
  repo.commit({ "a.py": cart(method) });
  expect(await review([finding("crash", "a.py", 36, { symbol: "Cart.total" })])).toMatchObject({ [list]: "crash" });
});

test("each branch has its last review, a clean hook leaves it, and worktrees share dismissals", async () => {
  const { repo, home, memory, review } = await setUp();
  await review([finding("A", "a", 2)]);
  await review([], { source: { staged: true } });
  const last = await memory.lastReview();
  expect([last?.review.findings.length, await last?.reviewed.read("a")]).toEqual([1, lines(5)]);
  await memory.dismiss(finding("A", "a", 2), "Meant");

  const other = join(scratchFolder(), "tree");
  repo.git("worktree", "add", "-q", other, "main");
  const there = await openMemory(home, other);
  expect(await there.lastReview()).toBeUndefined();
  expect(await there.dismissals()).toMatchObject([{ fingerprint: "A", category: "defect", severity: "high" }]);
  expect(await (await openMemory(home, scratchFolder())).dismissals()).toEqual([]);
});

test("a damaged review is named, and the next one replaces it", async () => {
  const { home, memory, review } = await setUp();
  await review([]);
  writeFileSync(join(home, "reviews", readdirSync(join(home, "reviews"))[0]!), '{"format":1,');
  await expect(memory.lastReview()).rejects.toThrow(/is damaged/);
  await review([finding("A", "a", 2)]);
  expect((await memory.lastReview())?.review.findings).toHaveLength(1);
});

test("the deviation for a model's finding covers no other, and nothing graver", async () => {
  const { repo, memory } = await setUp();
  const claim = finding("A", "a", 2);
  const deviations = [await addDeviation(repo.dir, await memory.dismiss(claim, "Meant"))];
  const covered = (more) => Boolean(deviationFor({ ...claim, ...more }, deviations, new Date()));
  const others = [{}, { fingerprint: "B" }, { severity: "critical" }, { category: "security" }];
  expect(others.map(covered)).toEqual([true, false, false, false]);
});

test("a finding that has outgrown its deviation gets another, once", async () => {
  const { repo, memory } = await setUp();
  for (const severity of ["medium", "high", "high"]) {
    await addDeviation(repo.dir, await memory.dismiss(finding("A", "a", 2, { severity }), "Meant"));
  }
  const { deviations } = JSON.parse(readFileSync(join(repo.dir, ".proofmark/deviations.json"), "utf8"));
  expect(deviations).toMatchObject([{ severity: "medium" }, { severity: "high" }]);
});

test("a run's finding is not fixed by a run that was asked for and did not take place", async () => {
  const { review } = await setUp();
  await review([finding("R", "a", 2, { source: "rule", ruleId: "run/test-fails", proof: {} })]);
  expect(await review([])).toEqual({ unchecked: "R" });
  expect(await review([], { more: { ranInFull: true } })).toEqual({ fixed: "R" });
});

test("a run's finding is fixed by its own run, whatever else was not run", async () => {
  const { review } = await setUp();
  const byTest = finding("T", "a", 2, {
    source: "rule",
    ruleId: "run/test-fails",
    symbol: "f",
    proof: { script: "Run t.py\nTest: one", runs: ["t.py::1", "t.py::2"] },
  });
  const byCall = finding("C", "a", 3, {
    source: "rule",
    ruleId: "run/call-breaks",
    symbol: "f",
    proof: { script: "f(1)", runs: ["a:router_get"] },
  });
  await review([byTest, byCall]);
  expect(await review([], { more: { ran: ["u.py::", "a:f"] } })).toEqual({ unchecked: "T,C" });
  expect(await review([], { more: { ran: ["a:router_get"] } })).toEqual({ unchecked: "T", fixed: "C" });
  expect(await review([], { more: { ran: ["t.py::", "t.py::1"], ranInFull: true } })).toEqual({ unchecked: "T" });
  expect(await review([], { more: { ran: ["t.py::", "t.py::1", "t.py::2"] } })).toEqual({ fixed: "T" });
});

test.each(["T", "edited"])("a finding waits for every test that it rested on, when it goes on as %s", async (next) => {
  const { review } = await setUp();
  const failing = (title, ...runs) =>
    finding(title, "a", 2, { source: "rule", ruleId: "run/test-fails", symbol: "f", proof: { runs } });
  const passing = (...passed) => review([], { more: { ran: ["t.py::", ...passed], ranInFull: true } });
  await review([failing("T", "t.py::1")]);
  await review([failing(next, "t.py::2")]);
  expect(await passing("t.py::2")).toEqual({ unchecked: next });
  expect(await passing("t.py::1")).toEqual({ unchecked: next });
  expect(await passing("t.py::1", "t.py::2")).toEqual({ fixed: next });
});

test("a missing linter holds back its own findings alone", async () => {
  const { review } = await setUp();
  await review(["Cppcheck", "Other"].map((tool) => finding(tool, "a", 2, { source: "analyzer", ruleId: tool, tool })));
  const unchecked = [{ source: "analyzer", tool: "Cppcheck", paths: ["a"] }];
  expect(await review([], { more: { unchecked } })).toEqual({ unchecked: "Cppcheck", fixed: "Other" });
});

test("a rule finds its fault again without the run that proved it, and a model may not", async () => {
  const { repo, review } = await setUp();
  await review([finding("R", "a", 2, { source: "rule", ruleId: "r", proof: {} }), finding("M", "a", 3, { proof: {} })]);
  repo.write({ a: "mended\n" });
  expect(await review([])).toEqual({ fixed: "R", unchecked: "M" });
  expect(await review([], { more: { ranInFull: true } })).toEqual({ fixed: "M" });
});

test("a finding is not fixed while its check passes over its file", async () => {
  const { review } = await setUp();
  const by = (source, ruleId, path = "a") => finding(ruleId, path, 2, { source, ruleId });
  await review([
    by("analyzer", "tool"),
    by("analyzer", "other file", "b"),
    by("rule", "one"),
    by("rule", "two"),
    by("analyzer", "build-error"),
  ]);
  const unchecked = [
    { source: "analyzer", paths: ["a"] },
    { source: "rule", ruleId: "one", paths: ["a"] },
  ];
  const more = { unchecked, build: { status: "passed" } };
  expect(await review([], { more })).toEqual({ unchecked: "tool,one", fixed: "other file,two,build-error" });
  expect(await review([])).toEqual({ fixed: "tool,one" });
});
