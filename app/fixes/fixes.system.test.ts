import { chmodSync, linkSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { openSnapshotChange } from "../../mcp-servers/repo/index.js";
import { operatorConfigSchema } from "../../policies/index.js";
import { proofmark } from "../../testing/cli.js";
import { createRepo, scratchFolder, writeFiles } from "../../testing/repo.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { applyFixes } from "./apply.js";
import { proposeFixes } from "./propose.js";

function fix(fromLine: number, quote: string, suggestion?: string, path = "a.txt"): any {
  const span = { path, fromLine, toLine: fromLine + quote.split("\n").length - 1 };
  const words = { title: "Bad", why: "Why.", fix: "How.", severity: "high", source: "model" };
  return {
    ...span,
    ...words,
    fingerprint: `${fromLine}`.padStart(16, "f"),
    suggestion,
    evidence: [{ ...span, quote }],
  };
}

async function apply(content: string | Buffer, ...fixes) {
  const root = scratchFolder();
  writeFiles(root, { "a.txt": content });
  const refused = (await applyFixes(root, fixes)).map((each) => each.refused);
  return { refused, bytes: readFileSync(join(root, "a.txt")) };
}

it.each([
  ["a\nb\nc\n", "é\nx\nb\nz\n"],
  ["\ufeffa\r\nb\r\nc\r\n", "\ufeffé\r\nx\r\nb\r\nz\r\n"],
  ["a\r\nb\nc", "é\r\nx\r\nb\nz"],
])("keeps the form of %j", async (before, after) => {
  const { bytes } = await apply(before, fix(1, "a", "é\nx"), fix(3, "c", "z"));
  expect(bytes.toString()).toBe(after);
});

it("deletes lines, keeps Latin-1 elsewhere, and refuses Latin-1 in the way", async () => {
  const { bytes, refused } = await apply(Buffer.from("é\nb\nc\n", "latin1"), fix(2, "b", ""), fix(1, "\ufffd", "x"));
  expect([bytes.toString("latin1"), refused]).toEqual(["é\nc\n", [undefined, "its lines are not UTF-8"]]);
});

it("refuses changed lines and rival fixes, and applies the rest", async () => {
  const fixes = [
    fix(1, "old", "x"),
    fix(2, "b", "y"),
    fix(2, "b", "y"),
    fix(2, "b\nc", "z"),
    fix(9, "", "x"),
    fix(3, "c"),
  ];
  const { bytes, refused } = await apply("a\nb\nc\n", ...fixes);
  expect(bytes.toString()).toBe("a\ny\nc\n");
  const [changed, rival] = [expect.stringContaining("has changed"), expect.stringContaining("same lines")];
  expect(refused).toEqual([changed, undefined, undefined, rival, changed, "it has no checked fix"]);
});

it("does not insert the same lines twice", async () => {
  expect((await apply("a\nnew\n", fix(1, "a", "a\nnew"))).refused).toEqual(["it is applied already"]);
});

it("follows lines that have moved, and tells equal ones apart by the reviewed version", async () => {
  const root = scratchFolder();
  const before = "top\nsame\nmid\nsame\nend\n";
  writeFiles(root, { "a.txt": `mine\n${before}` });
  const reviewed = { read: async () => before };
  const run = async (finding, options = { reviewed }) => (await applyFixes(root, [finding], options))[0]!.refused;
  expect(await run(fix(4, "same", "B"), {})).toMatch(/has changed/);
  expect(await run(fix(2, "same", ""))).toBeUndefined();
  expect(await run(fix(2, "same", ""))).toBe("it is applied already");
  expect(await run(fix(1, "top", "top\none"), {})).toBeUndefined();
  expect(await run(fix(4, "same", "import\nsame"))).toBeUndefined();
  expect(await run(fix(4, "same", "import\nsame"))).toBe("it is applied already");
  expect(readFileSync(join(root, "a.txt"), "utf8")).toBe("mine\ntop\none\nmid\nimport\nsame\nend\n");
});

it("applies a fix across files whole or not at all, and an edit that fixes share once", async () => {
  const root = scratchFolder();
  writeFiles(root, { "a.txt": "head\nf(a)\ng(a)\nh(a)\n", "b.txt": "f(1)\r\n" });
  const edit = (path, quote, replacement) => ({ path, fromLine: 1, toLine: 1, quote, replacement });
  const read = () => ["a.txt", "b.txt"].map((path) => readFileSync(join(root, path), "utf8"));
  const stale = { ...fix(2, "f(a)", "f(a, b)"), edits: [edit("b.txt", "f(2)", "f(2, 0)")] };
  expect(await applyFixes(root, [stale])).toMatchObject([{ refused: expect.stringContaining("b.txt has changed") }]);
  expect(read()).toEqual(["head\nf(a)\ng(a)\nh(a)\n", "f(1)\r\n"]);

  const imported = edit("a.txt", "head", "head\nimport b");
  const whole = { ...stale, edits: [edit("b.txt", "f(1)", "f(1, 0)"), imported] };
  const [second, third] = ["g", "h"].map((name, i) => ({
    ...fix(3 + i, `${name}(a)`, `${name}(b)`),
    edits: [imported],
  }));
  const outcomes = [...(await applyFixes(root, [whole, second])), ...(await applyFixes(root, [third]))];
  expect(outcomes.map(({ refused }) => refused)).toEqual([undefined, undefined, undefined]);
  expect(read()).toEqual(["head\nimport b\nf(a, b)\ng(b)\nh(b)\n", "f(1, 0)\r\n"]);
});

it("refuses a fix whose cause has been undone in another file", async () => {
  const root = scratchFolder();
  writeFiles(root, { "a.txt": "f(1)\n", "lib.txt": "def f(a)\n" });
  const finding = fix(1, "f(1)", "f(1, 2)");
  finding.evidence.push({ path: "lib.txt", fromLine: 1, toLine: 1, quote: "def f(a, b)" });
  expect((await applyFixes(root, [finding]))[0]!.refused).toMatch(/evidence in lib.txt has changed/);
});

it("keeps the mode, and never writes outside the tree or through a link", async () => {
  const top = scratchFolder();
  const root = join(top, "tree");
  writeFiles(top, { "out/a": "a\n", "tree/.git/config": "a\n" });
  symlinkSync("../out", join(root, "folder"));
  symlinkSync("../out/a", join(root, "soft"));
  linkSync(join(top, "out/a"), join(root, "hard"));
  chmodSync(join(root, "hard"), 0o751);
  const paths = ["../out/a", join(top, "out/a"), "folder/a", "soft", ".git/config", "gone", "hard"];
  const outcomes = await applyFixes(
    root,
    paths.map((path) => fix(1, "a", "b", path)),
  );
  expect(outcomes.filter(({ refused }) => !refused).map(({ finding }) => finding.path)).toEqual(["hard"]);
  const read = (path: string) => readFileSync(join(top, path), "utf8");
  expect(["out/a", "tree/.git/config", "tree/hard"].map(read)).toEqual(["a\n", "a\n", "b\n"]);
  expect(statSync(join(root, "hard")).mode & 0o777).toBe(0o751);
});

it("has the model write a missing patch, unless the file has moved on", async () => {
  const repo = createRepo();
  repo.commit({ "a.py": "def f(a):\n    return a < 0\n" });
  const tree = await openSnapshotChange(repo.dir);
  onTestFinished(() => tree.close());
  const code = "    return a <= 0";
  const model = scriptedModel(() => ({ why: "", cites: [2], fix: "", dispute: "", from: 2, to: 2, code }));
  const session: any = { model, trustModel: true, operator: operatorConfigSchema.parse({}) };
  const fixed = await proposeFixes(
    [fix(1, "stale", undefined, "a.py"), fix(2, "    return a < 0", undefined, "a.py")],
    tree,
    session,
  );
  expect([fixed.map(({ suggestion }) => suggestion), model.requests.length]).toEqual([[undefined, code], 1]);
});

it("`proofmark fix` lists, applies by number or fingerprint, and refuses a second time", async () => {
  const repo = createRepo();
  repo.commit({ "a.txt": "a\nb\nc\n", "sub/x": "" });
  const input = JSON.stringify({ findings: [fix(1, "a", "A"), fix(2, "b", "B"), fix(3, "c", "C"), fix(4, "d")] });
  repo.write({ "review.json": `\ufeff${input}` });
  const run = (...args: string[]) => proofmark(["fix", ...args], { cwd: join(repo.dir, "sub"), input });
  const text = () => readFileSync(join(repo.dir, "a.txt"), "utf8");

  expect((await run()).stdout).toContain("3 of 4 findings have a checked fix");
  expect(await run("1", "9")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('none is "9"') });
  expect(text()).toBe("a\nb\nc\n");
  expect((await run("../review.json", "1", "fffffffffffffff3")).exitCode).toBe(0);
  expect(text()).toBe("A\nb\nC\n");
  expect(await run("--all")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("applied already") });
  expect((await run("1")).exitCode).toBe(1);
  expect(text()).toBe("A\nB\nC\n");
  expect(await run("../a.txt")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("not valid JSON") });
});
