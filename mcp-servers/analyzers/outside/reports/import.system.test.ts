import { describe, expect, it } from "vitest";
import { scratchFolder, writeFiles } from "../../../../testing/repo.js";
import { InputError } from "../../../../util/index.js";
import { groundOutside, places } from "../testing/context.js";
import { parseReport } from "./parse.js";

const file = "app/src/my é.java";
const base = { [file]: "a\nb\n", "app/Old.java": "old\n" };
const head = { [file]: "a\nb\nc\n" };
const imported = (...reports: (string | object)[]) => groundOutside(base, head, { reports });

const at = (uri: string, startLine?: number, artifact = {}) => ({
  physicalLocation: { artifactLocation: { uri, ...artifact }, ...(startLine && { region: { startLine } }) },
});
const result = (location, more = {}) => ({ ruleId: "R1", message: { text: "Bad" }, locations: [location], ...more });
const sarif = (results, run = {}) => ({
  version: "2.1.0",
  runs: [{ tool: { driver: { name: "tool" } }, results, ...run }],
});
const coverity = (checkerName: string, line: number, events: object[] = []) => ({
  checkerName,
  mergeKey: "same",
  mainEventFilePathname: `/ci/${file}`,
  mainEventLineNumber: line,
  checkerProperties: { impact: "High", cweCategory: "none" },
  events: [{ main: true, eventDescription: "Bad", events }],
});
const rdjson = (line: number) => ({
  message: "Bad",
  code: { value: "R1" },
  severity: "ERROR",
  location: { path: file, range: { start: { line } } },
});
const formats = {
  sarif: JSON.stringify(sarif([3, 1].map((line) => result(at(file, line), { level: "error" }))), null, 1),
  coverity: JSON.stringify({ issues: [coverity("R1", 3), coverity("R1", 1)] }, null, 1),
  rdjson: JSON.stringify({ diagnostics: [rdjson(3), rdjson(1)] }),
  rdjsonl: `${JSON.stringify(rdjson(3))}\n\n${JSON.stringify(rdjson(1))}\n`,
  cppcheck: `<?xml version="1.0"?>\n<results version="2"><cppcheck version="2"/><errors>${[3, 1].map((line) => `<error id="R1" severity="error" msg="Bad"><location file="${file}" line="${line}"/></error>`).join("\n")}</errors></results>`,
  checkstyle: `<checkstyle><file name="${file}">${[3, 1].map((line) => `<error line="${line}" severity="error" message="Bad" source="R1"/>`).join("\n")}</file></checkstyle>`,
};

describe("an imported report", () => {
  it.each(Object.entries(formats))("in %s is split into new and old, with a BOM and CRLF too", async (_, text) => {
    const { findings, preExisting, failures } = await imported(text);
    expect(findings).toMatchObject([{ path: file, fromLine: 3, title: "Bad", severity: "high", source: "analyzer" }]);
    expect(places(preExisting)).toEqual([`${file}:1 R1`]);
    expect(failures).toEqual([]);
    const saved = `\ufeff\r\n${text.replaceAll("\n", "\r\n")}\r\n`;
    expect(parseReport({ name: "r", text: saved })).toEqual(parseReport({ name: "r", text }));
  });

  it("finds the file however its path is spelled", async () => {
    const uris = [
      `./${file}`,
      "src/my é.java",
      "../src/my é.java",
      `/builds/team/${file}`,
      "file:///builds/app/src/my%20%C3%A9.java",
      "app/src/my%20%C3%A9.java",
      "app\\src\\my é.java",
      "C:\\Work\\APP\\Src\\my é.java",
      "file:///C:/work/app/src/my%20%C3%A9.java",
    ];
    const { findings } = await imported(...uris.map((uri, n) => sarif([result(at(uri, 3), { ruleId: `R${n}` })])));
    expect(places(findings).sort()).toEqual(uris.map((_, n) => `${file}:3 R${n}`));
  });

  it("follows SARIF's indexes, base ids and stored messages", async () => {
    const rule = {
      id: "X",
      messageStrings: { m: { text: "{0} leaks {{here}}" } },
      fullDescription: { text: "Why." },
      help: { text: "How." },
      properties: { "security-severity": "9.1" },
    };
    const location = { physicalLocation: { artifactLocation: { index: 0 }, region: { charOffset: 4 } } };
    const { findings } = await imported(
      sarif([{ ruleIndex: 0, message: { id: "m", arguments: ["fd"] }, locations: [location] }], {
        tool: { driver: { name: "t", rules: [rule] } },
        artifacts: [{ location: { uri: "my%20%C3%A9.java", uriBaseId: "SRC" } }],
        originalUriBaseIds: { SRC: { uri: "src/", uriBaseId: "TOP" }, TOP: { uri: "file:///x/app/" } },
      }),
    );
    expect(findings).toMatchObject([
      {
        path: file,
        fromLine: 3,
        ruleId: "X",
        title: "fd leaks {here}",
        why: "Why.",
        fix: "How.",
        severity: "critical",
      },
    ]);
  });

  it("finds a rule in an extension that is named, not counted, and takes null for a missing list", () => {
    const rules = (id: string, level: string) => [{ id, defaultConfiguration: { level }, properties: null }];
    const tool = { driver: { rules: rules("A", "note") }, extensions: [{ name: "pack", rules: rules("B", "error") }] };
    const results = [
      { rule: { id: "B", index: 0, toolComponent: { name: "pack" } }, relatedLocations: null },
      { ruleId: "A/md5", ruleIndex: 0, codeFlows: null },
    ];
    const { diagnostics } = parseReport({
      name: "r",
      text: JSON.stringify(sarif(results, { tool, invocations: null })),
    });
    expect(diagnostics.map(({ ruleId, severity }) => `${ruleId} ${severity}`)).toEqual(["B high", "A/md5 low"]);
  });

  it.each([{ charOffset: 20 }, { byteOffset: 32 }])("counts %j in a file with CRLF and accents", async (region) => {
    const location = { physicalLocation: { artifactLocation: { uri: "a.txt" }, region } };
    const text = `${"ééé\r\n".repeat(4)}x\r\n${"y\r\n".repeat(9)}`;
    const { findings } = await groundOutside(base, { "a.txt": text }, { reports: [sarif([result(location)])] });
    expect(places(findings)).toEqual(["a.txt:5 R1"]);
  });

  it("reads rdjson as protocol buffers may write it", async () => {
    const related = { ...rdjson(1), relatedLocations: [{ location: rdjson(3).location }] };
    const { findings, failures } = await imported(related, { severity: "ERROR", source: { name: "clean" } });
    expect([places(findings), failures]).toEqual([[`${file}:1 R1`], []]);
  });

  it.each([101, 100_000])("is refused when nested %i deep", (depth) => {
    for (const text of [
      `<checkstyle>${"<a>".repeat(depth)}${"</a>".repeat(depth)}</checkstyle>`,
      `{"issues":[${'{"checkerName":"A","events":['.repeat(depth)}${"]}".repeat(depth)}]}`,
    ]) {
      expect(() => parseReport({ name: "r", text })).toThrow(
        "cannot read the report r: it is nested more than 100 levels",
      );
    }
  });

  it("tells namesakes apart by the report's other paths, and fails where it cannot", async () => {
    const twins = { "a/x.c": "1\n", "b/x.c": "1\n", "b/only.c": "1\n" };
    const ground = (...results) => groundOutside(twins, { "b/x.c": "2\n" }, { reports: [sarif(results)] });
    expect(places((await ground(result(at("x.c", 1)), result(at("only.c", 1)))).findings)).toEqual(["b/x.c:1 R1"]);
    expect((await ground(result(at("x.c", 1)))).failures).toEqual([
      "report names a path that fits several files: x.c:1.",
    ]);
  });

  it.each([["run.sh"], ["run.sh", "tools/run.sh"]])(
    "lets no clean file outvote a changed one: %s %s",
    async (...paths) => {
      const scripts = { "run.sh": "1\n", "tools/run.sh": "1\n", "tools/env.sh": "1\n" };
      const report = `<checkstyle><file name="run.sh"><error line="1" severity="error" message="Bad" source="R1"/></file><file name="env.sh"/></checkstyle>`;
      const edits = Object.fromEntries(paths.map((path) => [path, path === "run.sh" ? "2\n" : "1\n2\n"]));
      const { failures } = await groundOutside(scripts, edits, { reports: [report] });
      expect(failures).toEqual(["report names a path that fits several files: run.sh:1."]);
    },
  );

  it("drops nothing: no region, no file, a missing file, a suppression", async () => {
    const { findings, preExisting, notes } = await imported(
      sarif([
        result(at(file), { ruleId: "whole" }),
        result(at("app/Old.java"), { ruleId: "old" }),
        result(at("/usr/include/x.h", 9), { ruleId: "system" }),
        { ruleId: "nowhere", message: { text: "Project-wide" } },
        result(at(file, 3), { ruleId: "hushed", suppressions: [{ kind: "inSource" }] }),
        result(at(file, 3), { ruleId: "live", suppressions: [{ status: "rejected" }] }),
        result(at(file, 3), { ruleId: "passed", kind: "pass" }),
      ]),
    );
    expect(places(findings).sort()).toEqual([`${file}:3 live`, `${file}:3 whole`]);
    expect(preExisting.map(({ ruleId }) => ruleId).sort()).toEqual(["hushed", "nowhere", "old", "system"]);
    expect(notes).toHaveLength(2);
  });

  it("reports an old line when a step towards it is new, or the line before it was removed", async () => {
    const { findings } = await imported({ issues: [coverity("PATH", 1, [{ filePathname: file, lineNumber: 3 }])] });
    expect(places(findings)).toEqual([`${file}:1 PATH`]);
    const removed = await groundOutside(base, { [file]: "b\n" }, { reports: [rdjson(1)] });
    expect(places(removed.findings)).toEqual([`${file}:1 R1`]);
  });

  it.each([
    ["null results", sarif(null)],
    ["an unsuccessful invocation", sarif([], { invocations: [{ executionSuccessful: false }] })],
    ["no run", { version: "2.1.0", runs: [] }],
    ["a line that head lacks", rdjson(90)],
    ["another project's files", sarif([result(at("other/project.c", 1))])],
    ["a Checkstyle exception", `<checkstyle><file name="${file}"><exception>Boom</exception></file></checkstyle>`],
    [
      "a file that cppcheck gave up on",
      `<results><errors><error id="syntaxError" msg="x"><location file="${file}" line="1"/></error></errors></results>`,
    ],
  ])("with %s is a failure", async (_, report) => {
    expect((await imported(report)).failures).toHaveLength(1);
  });

  it.each([
    ["", "empty"],
    ["hello", "not SARIF"],
    ["{}", "not SARIF"],
    ['{"issues":[{"key":"sonar"}]}', "issues[0].checkerName"],
    ['{"version":"1.0.0","runs":[]}', "only SARIF 2.1.0"],
    ["<testsuite/>", "not SARIF"],
    [formats.cppcheck.slice(0, -20), "cannot read"],
    [formats.sarif.slice(0, -20), "JSON"],
    [Buffer.from(formats.sarif, "utf16le").toString(), "not UTF-8"],
  ])("that cannot be read is refused (%#)", (text, cause) => {
    expect(() => parseReport({ name: "r.json", text })).toThrow(InputError);
    expect(() => parseReport({ name: "r.json", text })).toThrow(cause);
  });

  it("takes MISRA's category as the severity, and the operator's text as the rationale", async () => {
    const folder = scratchFolder();
    writeFiles(folder, {
      "misra.txt": "\ufeffAppendix A\r\n\r\nRule 15.5\r\nRequired\r\nLicensed\r\nwords.\r\nRule 1.1\r\nOther.\r\n",
      "more.json": '{"r1": "Our text."}',
    });
    const ids = [
      "MISRA C-2012 Rule 9.1",
      "misra-c2012-14.4",
      "MISRA C-2012 Rule 15.5",
      "MISRA C-2012 Directive 4.9",
      "R1",
    ];
    const { findings } = await groundOutside(base, head, {
      reports: [{ issues: ids.map((id) => coverity(id, 3)) }],
      operator: { analyzers: { ruleTexts: [`${folder}/misra.txt`, `${folder}/more.json`] } },
    });
    expect(Object.fromEntries(findings.map((each) => [each.ruleId, [each.severity, each.why]]))).toEqual({
      "misra-c2012-9.1": ["critical", expect.stringContaining("rule 9.1 (mandatory)")],
      "misra-c2012-14.4": ["high", expect.stringContaining("Boolean")],
      "misra-c2012-15.5": ["high", "MISRA C:2012 rule 15.5 (required): Licensed words."],
      "misra-c2012-dir-4.9": ["low", expect.stringContaining("directive 4.9")],
      R1: ["high", "Our text."],
    });
  });

  it("never takes an unusual level for a remark", () => {
    const errors = ["FATAL", " Error ", "severe", "info"].map((level) => `<error severity="${level}"/>`);
    const { diagnostics } = parseReport({
      name: "r",
      text: `<checkstyle><file>${errors.join("")}</file></checkstyle>`,
    });
    expect(diagnostics.map(({ severity }) => severity)).toEqual(["critical", "high", "medium", "low"]);
  });

  it("has secrets masked in its messages", async () => {
    const token = `ghp_${"aB3xK9mQ2wZ7".repeat(3)}`;
    const grounding = await imported({ ...rdjson(3), message: `Found ${token}` });
    expect(grounding.findings).toHaveLength(1);
    expect(JSON.stringify(grounding)).not.toContain(token);
  });
});
