import { chmodSync, linkSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { openSnapshotChange } from "../mcp-servers/repo/index.js";
import { operatorConfigSchema } from "../policies/index.js";
import { proofmark } from "../testing/cli.js";
import { createRepo, scratchFolder, writeFiles } from "../testing/repo.js";
import { scriptedModel } from "../testing/scripted-model.js";
import { applyFixes } from "./apply-fixes.js";
import { proposeFixes } from "./propose-fixes.js";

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
  expect(await run("--all")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("has changed since") });
  expect(text()).toBe("A\nB\nC\n");
  expect(await run("../a.txt")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("not valid JSON") });
});
