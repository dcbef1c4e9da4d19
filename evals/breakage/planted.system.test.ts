import { expect, it, onTestFinished } from "vitest";
import { createRepo } from "../../testing/repo.js";
import { breakageCases, openCase } from "../index.js";

const casesOf = async (dir: string, family: string) =>
  (await breakageCases({ repos: [dir], kinds: [family, `${family}-twin`] as any, seed: 1, log() {} })).cases;

it("a wiring case edits the side that gives a name, and its twin edits both", async () => {
  const repo = createRepo();
  repo.commit({
    "api.go": 'package a\nfunc f() {\n\tr.Get("/orders/{id}/receipt", show)\n\tos.Getenv("MAIL_HOST")\n}\n',
    "web.ts": "fetch(`/api/orders/${id}/receipt`);\n",
    "compose.yml": "environment:\n  MAIL_HOST: mail\n",
    "migrations/1.sql": "CREATE TABLE users (\n  nick_name text\n);\n",
    "store.py": 'run("SELECT nick_name FROM users")\n',
  });
  const cases = await casesOf(repo.dir, "wiring");
  const told = cases.map(({ variant, files, broken }) =>
    [variant, ...Object.keys(files).sort(), ...broken.map(({ path, fromLine }) => `breaks ${path}:${fromLine}`)].join(
      " ",
    ),
  );
  expect(told).toEqual([
    "route api.go breaks web.ts:1",
    "variable api.go breaks compose.yml:2",
    "column migrations/9999_tidy.sql breaks store.py:1",
    "table migrations/9999_tidy.sql breaks store.py:1",
    "route api.go web.ts",
    "variable api.go compose.yml",
    "column migrations/9999_tidy.sql store.py",
    "table migrations/9999_tidy.sql store.py",
  ]);
  expect(cases[4]!.files["web.ts"]).toContain("/receiptMain`");
});

it("an omission is a real commit without its lock file or its new file", async () => {
  const repo = createRepo();
  const wants = (version: string) => ({
    "go.mod": `require a.dev/left ${version}\n`,
    "go.sum": `a.dev/left ${version} h1\n`,
  });
  repo.commit({ ...wants("v1.0.0"), "main.ts": "run();\n" });
  repo.commit(wants("v1.1.0"));
  repo.commit({ "main.ts": 'import { run } from "./runner.js";\nrun();\n', "runner.ts": "export function run() {}\n" });
  const seen = [];
  for (const item of await casesOf(repo.dir, "omission")) {
    const change = await openCase(item);
    onTestFinished(() => change.close());
    seen.push(`${item.kind} ${item.sites[0]!.path}: ${change.files.map(({ path }) => path).join(" ")}`);
  }
  expect(seen).toEqual([
    "omission go.mod: go.mod",
    "omission main.ts: main.ts",
    "omission-twin go.mod: go.mod go.sum",
    "omission-twin main.ts: main.ts runner.ts",
  ]);
});

it("a reference case changes one caller alone, in a way that the compiler faults", async () => {
  const repo = createRepo();
  const pair = (name: string) => ({
    [`${name}.ts`]: `export function ${name}(items: string[], size: number) {\n  return items.length + size;\n}\n`,
    [`use_${name}.ts`]: `import { ${name} } from "./${name}.js";\nexport const n = ${name}([], 2);\n`,
  });
  repo.commit(Object.assign({}, ...["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"].map(pair)));
  const faulty = (await casesOf(repo.dir, "reference")).filter(({ kind }) => kind === "reference");
  expect(faulty.map(({ variant }) => variant).sort()).toEqual([
    "parameter-added",
    "parameter-removed",
    "parameters-reordered",
    "renamed",
  ]);
  for (const { files, sites } of faulty) {
    expect(Object.keys(files)).toEqual([expect.stringMatching(/^use_/)]);
    expect(sites.at(-1)).toMatchObject({ path: Object.keys(files)[0], fromLine: 2 });
  }
});
