import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { proofmark } from "../../testing/cli.js";
import { startModelServer } from "../../testing/model-server.js";
import { createRepo, repoWithBranch, scratchFolder } from "../../testing/repo.js";
import { reviewerReply } from "../../testing/reviewer.js";
import { startEditor } from "./testing/editor.js";

const caller = 'from lib import area\n\nprint("😀", area(1))\n';
const sound = { "lib.py": "def area(w):\n    return w\n", "my app/ü.py": caller };
const breaking = "def area(w, h):\n    return w * h\n";
const rule = "id: old-get\nlanguage: python\nrule: {pattern: get($A)}\nfix: fetch($A)\n";

async function edit(folder: string, flags = ["--no-model"]) {
  const home = scratchFolder();
  const editor = await startEditor(folder, home, flags);
  onTestFinished(editor.stop);
  return { ...editor, cli: (...args: string[]) => proofmark(args, { cwd: folder, env: { PROOFMARK_HOME: home } }) };
}

test("a save marks the broken caller in a file that is not open, and the repair clears it", async () => {
  const repo = createRepo();
  repo.commit({ ...sound, "other.py": caller });
  const link = join(scratchFolder(), "link");
  symlinkSync(repo.dir, link);
  const editor = await edit(link);
  await editor.save("lib.py", breaking);
  expect(editor.diagnostics("my app/ü.py")).toMatchObject([
    {
      ...{ severity: 1, source: "proofmark", code: "cross-file/broken-call", message: expect.stringContaining("`h`") },
      range: { start: { line: 2, character: 0 }, end: { line: 2, character: 20 } },
    },
  ]);
  const related = editor.diagnostics("other.py")[0].relatedInformation;
  expect(related.map(({ location, message }) => [location.uri, message])).toEqual(
    expect.arrayContaining([
      [editor.uri("lib.py"), expect.stringContaining("def area(w, h)")],
      [editor.uri("my app/ü.py"), 'print("😀", area(1))'],
      [editor.uri("other.py"), expect.stringContaining("Before, in lib.py: def area(w)")],
    ]),
  );
  await editor.save("lib.py", "def area(w, h=1):\n    return w * h\n");
  expect(editor.diagnostics("my app/ü.py")).toEqual([]);

  await editor.save("lib.py", breaking);
  repo.git("checkout", "-q", ".");
  await expect.poll(() => editor.diagnostics("my app/ü.py"), { timeout: 20_000 }).toEqual([]);
});

test("a fix follows unsaved edits, and is withheld once its line has changed", async () => {
  const repo = repoWithBranch({ ".proofmark/rules/team.yml": rule }, {});
  const editor = await edit(repo.dir);
  const text = "from api import fetch, get\r\n\r\nprint(fetch, get('é'))\r\n";
  await editor.save("a.py", text);
  await editor.type("a.py", `# new\r\n${text}`);
  const [fix] = await editor.actions("a.py", 4);
  const range = { start: { line: 3, character: 0 }, end: { line: 3, character: 22 } };
  expect(fix.edit.changes).toEqual({ [editor.uri("a.py")]: [{ range, newText: "print(fetch, fetch('é'))" }] });
  await editor.type("a.py", text.replace("é", "other"));
  expect((await editor.actions("a.py", 3)).filter(({ edit }) => edit)).toEqual([]);
});

test("a dismissal lasts, and the command line shares it", async () => {
  const editor = await edit(repoWithBranch(sound, {}).dir);
  await editor.save("lib.py", breaking);
  const dismiss = (await editor.actions("my app/ü.py", 3)).find(({ title }) => title.startsWith("Dismiss"));
  await editor.run(dismiss.command);
  await editor.save("lib.py", `${breaking}\n`);
  expect(editor.diagnostics("my app/ü.py")).toEqual([]);
  const { suppressed } = JSON.parse((await editor.cli("review", "--no-model", "--format", "json")).stdout);
  expect(suppressed).toMatchObject([{ waiver: { rationale: "it is not a fault" } }]);
  await expect(editor.run(dismiss.command)).rejects.toThrow("no longer open");
});

test("a review that cannot run does not look like a clean one", async () => {
  const editor = await edit(repoWithBranch({ ...sound, ".proofmark/config.json": "{" }, {}).dir);
  await editor.save("lib.py", breaking);
  await editor.save("lib.py", `${breaking}\n`);
  const message = expect.stringMatching(/incomplete: .*config\.json:1/);
  expect(editor.diagnostics("lib.py")).toMatchObject([{ code: "review-incomplete", message }]);
  expect(editor.messages).toEqual([message]);
});

test("the model reviews on command; its findings follow their code, and it writes a fix when asked", async () => {
  const claim = { path: "a.py", on: "rows[len(rows)]", title: "The index into `rows` is past the end" };
  const patch = { why: "", cites: [], fix: "", dispute: "", from: 3, to: 3, code: "    return rows[len(rows) - 1]" };
  const server = await startModelServer((request) =>
    JSON.stringify(request.schema).includes("dispute") ? patch : reviewerReply(request, [claim]),
  );
  onTestFinished(server.close);
  const repo = repoWithBranch(sound, {});
  const editor = await edit(repo.dir, ["--model-url", server.url, "--trust-model", "--no-run"]);
  const text = "def last(rows):\n    return rows[len(rows)]\n";
  await editor.save("a.py", text);
  expect(server.requests).toEqual([]);

  await editor.run({ command: "proofmark.review" });
  await expect.poll(() => editor.messages, { timeout: 30_000 }).toEqual(["Proofmark: 1 finding in 1 changed file"]);
  await editor.save("a.py", `# Rows\n${text}`);
  expect(editor.diagnostics("a.py")).toMatchObject([{ code: "model-defect", range: { start: { line: 2 } } }]);

  await editor.run((await editor.actions("a.py", 3))[0].command);
  await expect.poll(() => editor.edits, { timeout: 30_000 }).toHaveLength(1);
  expect(editor.edits[0].changes[editor.uri("a.py")]).toMatchObject([{ newText: patch.code }]);
  expect(readFileSync(join(repo.dir, "a.py"), "utf8")).toContain("rows[len(rows)]");
  await editor.save("a.py", `# Rows\ndef last(rows):\n${patch.code}\n`);
  expect(editor.diagnostics("a.py")).toEqual([]);
});
