import { describe, expect, it } from "vitest";
import { changeOf } from "../../../testing/change.js";
import { contextFor, contextOf, findingsOf, groundingOf, said } from "../testing/hits.js";

describe("duplicate keys", () => {
  it.each([
    ["a.yaml", "db:\n  port: 1\n", "db:\n  port: 1\n  port: 2\n", "3: The key `port` is also set on line 2"],
    ["a.yml", "a: 1\nport: 1\n", "port: 2\na: 1\nport: 1\n", "1: The key `port` is also set on line 3"],
    ["a.json", '{\n"a": 1\n}\n', '{\n"a": 2,\n"a": 1\n}\n', "2: The key `a` is also set on line 3"],
    ["a.properties", "a.b=1\n", "a.b=1\n\na.b : 2\n", "3: The key `a.b` is also set on line 1"],
    [".env.example", "A=1\n", "A=1\n# B\nexport A=2\n", "3: The key `A` is also set on line 1"],
    ["a.py", "x = {\n'a': 1,\n}\n", "x = {\n'a': 1,\n\"a\": 2,\n}\n", "3: The key `a` is also set on line 2"],
    ["a.ts", "f({\na: 1,\n});\n", "f({\na: 1,\n'a': 2,\n});\n", "3: The key `a` is also set on line 2"],
  ])("finds one in %s", async (path, base, head, title) => {
    expect(await said("duplicate-key", { [path]: base }, { [path]: head })).toEqual([title]);
  });

  it.each([
    ["a.yaml", "a:\n  k: 1\nb:\n  k: 1\n---\na: 2\n"],
    ["a.yaml", "{{ if x }}\na: 1\n{{ else }}\na: 2\n{{ end }}\n"],
    ["a.json", '{"//": "x", "//": "y", "b": [{"k": 1}, {"k": 2}]}'],
    ["a.properties", "a=1,\\\n a=2\n#---\na=3\n"],
    [".env", 'A="x\nA=y"\nPATH=/a\nPATH=$PATH:/b\n'],
  ])("finds none in %s: %j", async (path, text) => {
    expect(await said("duplicate-key", {}, { [path]: text })).toEqual([]);
  });

  it("leaves an old one alone", async () => {
    expect(await said("duplicate-key", { "a.yml": "a: 1\na: 2\n" }, { "a.yml": "a: 1\na: 3\nb: 1\n" })).toEqual([]);
  });
});

describe("Helm variables", () => {
  const config = "src/main/resources/application.yaml";
  const deployment = "chart/templates/deployment.yaml";
  const base = {
    "chart/Chart.yaml": "name: shop\n",
    [deployment]: "env:\n  - name: DB_URL\n",
    [config]: "url: ${DB_URL}\nold: ${OLD}\n",
  };
  const head = { [config]: `${base[config]}queue: \${QUEUE}\nport: \${PORT:80}\n# \${NOTE}\nname: \${app.name}\n` };

  it("finds a new variable that the chart lacks", async () => {
    expect(await findingsOf("helm-variable", base, head)).toMatchObject([
      {
        fromLine: 3,
        title: "`QUEUE` has no default and the Helm chart does not supply it",
        evidence: [{}, { path: deployment }],
      },
    ]);
  });

  it("finds one that the chart stopped supplying", async () => {
    expect(await said("helm-variable", base, { [deployment]: "env:\n  # - name: DB_URL\n" })).toEqual([
      "1: `DB_URL` has no default and the Helm chart does not supply it",
    ]);
  });

  it("is silent without a chart, and unsure beside an outside secret", async () => {
    expect(await said("helm-variable", { [config]: "" }, head)).toEqual([]);
    const open = { ...base, [deployment]: `${base[deployment]}envFrom:\n  - secretRef:\n      name: shop\n` };
    expect(await groundingOf(await contextOf(open, head))).toMatchObject({
      findings: [],
      leads: [{ ruleId: "helm-variable" }],
    });
  });
});

describe("syntax errors", () => {
  it.each([
    ["a.ts", "export const a = 1;\n", "export const a = 1;\nexport const b = (2;\n", 2],
    ["a.py", "def f():\n    go()\n", "def f():\n    if a\n        go()\n", 2],
    ["A.java", "class A {}\n", "class A {\n  void f() { go() }\n}\n", 2],
    ["a.go", "package a\n", "package a\nfunc f() {\n\tgo1(1\n}\n", 3],
    ["a.c", "int a;\n", "int a;\nvoid f() {\n", 2],
    ["a.json", "{}\n", '{\n"a": 1\n"b": 2\n}\n', 3],
    ["a.yaml", "a: 1\n", "a: 1\nb: c: d\n", 2],
  ])("finds a new one in %s", async (path, base, head, fromLine) => {
    expect(await findingsOf("syntax-error", { [path]: base }, { [path]: head })).toMatchObject([{ fromLine }]);
    expect(await said("syntax-error", { [path]: head }, { [path]: `\n${head}` })).toEqual([]);
  });

  it.each([
    ["a.ts", "export type * from './b.js';\nexport interface A<in out T> { t: T }\n"],
    ["a.c", "API int CALL f(void) { EACH(x, y) { go(x); } }\n"],
    ["tsconfig.json", '{\n// why\n"a": 1,\n}\n'],
    ["a.yaml", '{{- include "x" . }}\na: {{ .b }}: c\n'],
  ])("accepts %s", async (path, text) => {
    expect(await said("syntax-error", {}, { [path]: text })).toEqual([]);
  });
});

describe("conflict markers", () => {
  const conflict = ["<<<<<<< HEAD", "a();", "=======", "b();", ">>>>>>> topic", ""].join("\n");

  it("reports a conflict once, and not as a syntax error", async () => {
    const { findings } = await groundingOf(await contextOf({}, { "a.js": `go();\n${conflict}` }));
    expect(findings).toMatchObject([{ ruleId: "conflict-marker", fromLine: 2, toLine: 6 }]);
  });

  it("allows one that is quoted", async () => {
    const head = { "a.md": `\`\`\`\n${conflict}\`\`\`\nTitle\n=======\n`, "a.test.js": `merge(\`\n${conflict}\`);\n` };
    expect(await said("conflict-marker", {}, head)).toEqual([]);
  });
});

describe("secrets", () => {
  const line = (tail: string) => `key = "${["ghp", `k3J9xQ2mV7pL4sT8wZ1nB6cY5dF0hR2gA${tail}`].join("_")}"\n`;

  // Snapshots in memory hand out masked text, so these need git.
  const found = async (base: Record<string, string>, head: Record<string, string>) =>
    (await groundingOf(await contextFor((await changeOf(base, head)).change))).findings;

  it("reports one without showing it", async () => {
    const findings = await found({}, { "a.py": line("9eU") });
    expect(findings).toMatchObject([{ severity: "critical", title: "A GitHub token is written into the repository" }]);
    expect(JSON.stringify(findings)).not.toContain("k3J9");
  });

  it("reports a replaced one but not a moved one", async () => {
    expect(await found({ "a.py": line("9eU") }, { "a.py": line("7iO") })).toHaveLength(1);
    expect(await found({ "a.py": line("9eU") }, { "a.py": "x = 1\n", "b.py": line("9eU") })).toEqual([]);
  });
});
