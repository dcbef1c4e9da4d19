import { describe, expect, it } from "vitest";
import { contextOf, findingsOf, groundingOf, said } from "../testing/hits.js";

describe("duplicate keys", () => {
  it.each([
    ["a.yaml", "db:\n  port: 1\n", "db:\n  port: 1\n  port: 2\n", "3: The key `port` is also set on line 2"],
    ["a.yml", "a: 1\nport: 1\n", "port: 2\na: 1\nport: 1\n", "1: The key `port` is also set on line 3"],
    ["a.json", '{\n"a": 1\n}\n', '{\n"a": 2,\n"a": 1\n}\n', "2: The key `a` is also set on line 3"],
    ["a.properties", "a.b=1\n", "a.b=1\n\na.b : 2\n", "3: The key `a.b` is also set on line 1"],
    [".env.example", "A=1\n", "A=1\n# B\nexport A=2\n", "3: The key `A` is also set on line 1"],
    ["a.py", "x = {\n'a': 1,\n}\n", "x = {\n'a': 1,\n\"a\": 2,\n}\n", '3: Dictionary key literal `"a"` repeated'],
    ["a.ts", "f({\na: 1,\n});\n", "f({\na: 1,\n'a': 2,\n});\n", "3: Duplicate key 'a'"],
    ["a.rb", "f({\na: 1,\n})\n", "f({\na: 1,\na: 2,\n})\n", "3: The key `:a` is also set on line 2"],
    ["a.php", "<?php f([\n'a' => 1,\n]);", "<?php f([\n'a' => 1,\n'a' => 2]);", "3: The key `a` is also set on line 2"],
    ["en.json", "{}\n", '{\n"a": "Hi {{name}}",\n"a": "Bye"\n}\n', "3: The key `a` is also set on line 2"],
    ["ci.yml", "a: ${{ env.A }}\n", "a: ${{ env.A }}\na: 2\n", "2: The key `a` is also set on line 1"],
  ])("finds one in %s", async (path, base, head, title) => {
    expect(await said("duplicate-key", { [path]: base }, { [path]: head })).toEqual([title]);
  });

  it.each([
    ["a.yaml", "a:\n  k: 1\nb:\n  k: 1\n---\na: 2\n"],
    ["a.yaml", "{{ if x }}\na: 1\n{{ else }}\na: 2\n{{ end }}\n"],
    ["a.json", '{"//": "x", "//": "y", "b": [{"k": 1}, {"k": 2}]}'],
    ["a.properties", "a=1,\\\n a=2\n#---\na=3\n"],
    [".env", 'A="x\nA=y"\nPATH=/a\nPATH=$PATH:/b\n'],
    [
      "azure.yml",
      "v:\n  ${{ if a }}:\n    a: 1\n  ${{ else }}:\n    a: 2\n  ${{ if b }}:\n    b: 1\n  ${{ else }}:\n    b: 2\n",
    ],
    ["a.yaml", "#@ if data.values.big:\nsize: 9\n#@ else:\nsize: 1\n#@ end\n"],
    ["a.yaml", "# {% if big %}\nsize: 9\n# {% else %}\nsize: 1\n# {% endif %}\n"],
    ["a.yaml", '1: a\n"1": b\n!Ref x: 1\n!Sub x: 2\n'],
    ["a.json", '{\n//#if (big)\n"size": 9,\n//#else\n"size": 1,\n//#endif\n}\n'],
    ["a.properties", "<% if (big) { %>\nsize=9\n<% } else { %>\nsize=1\n<% } %>\n"],
    ["a.properties", "#if ($big)\nsize=9\n#else\nsize=1\n#end\n"],
    ["a.properties", "gr\ufffd\ufffde=1\ngr\ufffd\ufffde=2\n"],
    ["a.env", 'if [ -n "$CI" ]; then\n  SIZE=9\nelse\n  SIZE=1\nfi\n'],
    ["{{cookiecutter.name}}/.env", "SIZE=9\nSIZE=1\n"],
  ])("finds none in %s: %j", async (path, text) => {
    expect(await said("duplicate-key", {}, { [path]: text })).toEqual([]);
  });

  it("leaves an old one alone", async () => {
    expect(await said("duplicate-key", { "a.yml": "a: 1\na: 2\n" }, { "a.yml": "a: 1\na: 3\nb: 1\n" })).toEqual([]);
  });
});

describe("syntax errors", () => {
  it.each([
    ["a.ts", "export const a = 1;\n", "export const a = 1;\nexport const b = (2;\n", 2],
    ["a.py", "def f():\n    go()\n", "def f():\n    if a\n        go()\n", 2],
    ["A.java", "class A {}\n", "class A {\n  void f() { go() }\n}\n", 2],
    ["a.go", "package a\n", "package a\nfunc f() {\n\tgo1(1\n}\n", 3],
    ["a.php", "<?php\n", "<?php\n$a = go(1)\n$b = 2;\n", 2],
    ["a.kt", "val a = 1\n", 'val a = 1\nval b = go("a (b"\n', 2],
    ["a.rs", "fn a() {}\n", "fn a() {}\nfn b() { go(1; }\n", 2],
    ["a.cs", "class A {}\n", "class A {}\nclass B { void F() { Go(1; } }\n", 2],
    ["a.tsx", "go();\n", "go(<a style={{ color }} b={`${c}`} />);\ngo(;\n", 2],
    ["a.vue", "<script>\n</script>\n", "<script>\ngo(;\n</script>\n", 2],
    ["a.c", "int a;\n", "int a;\nvoid f() {\n", 2],
    ["a.json", "{}\n", '{\n"a": 1\n"b": 2\n}\n', 3],
    ["en.json", "{}\n", '{\n"a": "Hi {{name}}"\n"b": 2\n}\n', 3],
    ["a.yaml", "a: 1\n", "a: 1\nb: c: d\n", 2],
    ["a.yaml", "a: 1\n", 'a: "x\nb: "y"\n', 1],
    ["a.yaml", "a: 1\n", "a: 'x\nb: ''\n", 2],
    ["a.yaml", "a: 1\n", 'a: [1, 2\nb: [3, "]"] # ]\n', 2],
  ])("finds a new one in %s", async (path, base, head, fromLine) => {
    expect(await findingsOf("syntax-error", { [path]: base }, { [path]: head })).toMatchObject([{ fromLine }]);
    expect(await said("syntax-error", { [path]: head }, { [path]: `\n${head}` })).toEqual([]);
  });

  it.each([
    ["a.ts", "export type * from './b.js';\nexport interface A<in out T> { t: T }\n"],
    ["a.c", "API int CALL f(void) { EACH(x, y) { go(x); } }\n"],
    ["tsconfig.json", '{\n// why\n"a": 1,\n}\n'],
    ["a.yaml", '{{- include "x" . }}\na: {{ .b }}: c\n'],
    ["a.kt", 'val a = $$"""\n  1) set ${NAME:-x}\n"""\n'],
    ["a.kt", 'val a = $$"1) ${NAME:-x"\n'],
    ["a.kt", "class A {\n  val state: Flow<Int>\n    field = MutableFlow(1)\n}\n"],
    ["A.java", "import module java.base;\n\nvoid main() {\n  IO.println(1);\n}\n"],
    ["A.java", "class A extends B {\n  A(int n) {\n    check(n);\n    super(n);\n  }\n}\n"],
    [
      "a.php",
      "<?php\nclass A {\n  public private(set) string $a {\n    get => go($this->a);\n  }\n}\n$b = new A()->a |> trim(...);\n",
    ],
    ["a.cs", 'class A { string a = $$"""{ "b": ({{c}} """; extension(string s) { int N => 1; } }\n'],
    ["a.rs", 'fn a() { let b = cr#"1) "x""#; if let Some(c) = b && c > 1 {} }\n'],
    ["a.go", "package a\n\ntype A[T any] = []T\n\nvar b = new(1)\n"],
    ["a.py", 'type A[T = int] = list[T]\ntry:\n    a = t"{1}"\nexcept KeyError, OSError:\n    pass\n'],
    ["a.py", 'print "Jython"\n'],
    ["a.py", "%pip install numpy\n"],
    ["a.py", "import {{ package }}\n"],
    ["version.py", "VERSION = @PROJECT_VERSION@\n"],
    ["a.js", "// @flow\nexport const a = (b: number) => b;\n"],
    ["a.js", "export const a = b |> c(%);\n"],
    ["a.js", "---\n---\nvar pages = {{ site.pages | jsonify }};\n"],
    ["a.js", "export const a = <%= name %>;\n"],
    ["a.js", "if (done) return;\nmodule.exports = <a />;\n"],
    ["a.ts", 'import defer * as a from "a";\nawait using b = a.open();\n@tag export class C { accessor d = 1 }\n'],
    ["a.json", '{"a": 1}\n{"a": 2}\n'],
    ["a.json", '{"port": ${PORT}, "b": NaN}\n'],
    ["a.yaml", "name: {{ .Release.Name }}-db\n"],
    ["a.json", '{"port": {{port}}}\n'],
    ["renovate.json", "{ extends: ['base'] }\n"],
    ["a.yaml", 'a: "x\ny \\" z" # why\nb: 1\n'],
    ["a.yaml", "a: 'x\nit''s'\n"],
    ["a.yaml", 'k:\n  a: {x: [\n "[", [it\'s] # [\n]}\n'],
    ["a.yaml", "version: @project.version@\n"],
    ["a.yaml", "a: *defined-elsewhere\nb: !vault x\n"],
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

  it("reports one in a source folder that is named like fixtures", async () => {
    const head = { "src/light-fixture/a.js": conflict, "src/__fixtures__/a.js": conflict };
    const { findings } = await groundingOf(await contextOf({}, head));
    expect(findings).toMatchObject([{ ruleId: "conflict-marker", path: "src/light-fixture/a.js" }]);
  });

  it("allows one that is quoted", async () => {
    const head = { "a.md": `\`\`\`\n${conflict}\`\`\`\nTitle\n=======\n`, "a.test.js": `merge(\`\n${conflict}\`);\n` };
    expect(await said("conflict-marker", {}, head)).toEqual([]);
  });
});
