import { expect, it } from "vitest";
import type { Rule } from "../../policies/index.js";
import { InputError } from "../../util/index.js";
import { ground, runChecks } from "./ground.js";
import { analyzerTools } from "./index.js";
import { contextOf } from "./testing/hits.js";
import type { Check, Hit } from "./types.js";

const rule: Rule = {
  id: "team/a",
  title: "A",
  category: "defect",
  severity: "medium",
  certainty: "certain",
  rationale: "Why.",
  remedy: "Fix.",
};
const hit = (line: number, more: Partial<Hit> = {}): Hit => ({
  rule,
  path: "a.js",
  fromLine: line,
  toLine: line,
  ...more,
});
const checkOf = (run: Check["run"]): Check => ({ name: "trial", rules: () => [], run });
const code = "function pay() {\n  send(1);\n  send(1);\n}\n";

async function grounded(hits: Hit[], config = {}, text = code) {
  const base = { ".proofmark/config.json": JSON.stringify(config), "b.js": "other();\n" };
  return (await runChecks(await contextOf(base, { "a.js": text }), [checkOf(async () => ({ hits }))])).grounding;
}

it("quotes a finding's own lines first and names its function and scope", async () => {
  const { findings } = await grounded([hit(2, { evidence: [{ path: "b.js", fromLine: 1, toLine: 1 }] }), hit(3)]);
  expect(findings.map(({ symbol, scope, evidence }) => [symbol, scope, evidence.map(({ quote }) => quote)])).toEqual([
    ["pay", "repo", ["  send(1);", "other();"]],
    ["pay", "diff", ["  send(1);"]],
  ]);
});

it("caps a long quote but keeps the finding's range", async () => {
  const [finding] = (await grounded([hit(1, { toLine: 40 })], {}, "go();\n".repeat(40))).findings;
  expect([finding.toLine, finding.evidence[0].toLine, finding.evidence[0].quote.split("\n").length]).toEqual([
    40, 12, 12,
  ]);
});

it("tells identical lines apart, and keeps their fingerprints when the code shifts", async () => {
  const prints = async (hits: Hit[], text: string) =>
    (await grounded(hits, {}, text)).findings.map((f) => f.fingerprint);
  const first = await prints([hit(3), hit(2)], code);
  expect(new Set(first).size).toBe(2);
  expect(await prints([hit(4), hit(5)], `\n\n${code}`)).toEqual(first);
});

it("merges duplicates, the certain one winning, and keeps leads apart", async () => {
  const { findings, leads } = await grounded([
    hit(2, { certainty: "lead" }),
    hit(2),
    hit(2),
    hit(3, { certainty: "lead" }),
  ]);
  expect([findings.map((f) => f.fromLine), leads.map((f) => f.fromLine)]).toEqual([[2], [3]]);
});

it.each([
  [{ rules: { "team/*": "off" } }, []],
  [{ rules: { "TEAM/A": "critical", "team/**": "off" } }, ["critical"]],
  [{ ignore: ["*.js"] }, []],
  [{ rules: { other: "off" } }, ["medium"]],
])("applies the config %j", async (config, severities) => {
  expect((await grounded([hit(2)], config)).findings.map((f) => f.severity)).toEqual(severities);
});

it.each([
  ["js/encoded-twise", "js/encoded-twice", true],
  ["encoded-twice", "js/encoded-twice", true],
  ["c/null-check-after-use", "null-check-after-use", true],
  ["ShellCheck.SC2086", "SC2086", true],
  ["JS/Encoded-Twice", "js/encoded-twice", false],
  ["go/encoded-twice", "js/encoded-twice", false],
  ["js/encoded-twic*", "js/encoded-twice", false],
  ["vendor-rule-101", "vendor-rule-102", false],
])("a setting for %s beside a hit of %s seems misspelt: %s", async (key, id, isNoted) => {
  const { notes } = await grounded([hit(2, { rule: { ...rule, id } })], { rules: { [key]: "critical" } });
  expect(notes).toEqual(
    isNoted ? [`The config names the rule ${key}, which does not cover ${id}. Is it misspelt?`] : [],
  );
});

it("keeps only the analyzer's finding when both say the same, unless ours is graver", async () => {
  const own = hit(2, { rule: { ...rule, cwe: 89 } });
  const outside = (severity: Rule["severity"]) =>
    hit(2, { source: "analyzer", rule: { ...rule, id: "S608", cwe: 89, severity } });
  const ids = async (hits: Hit[]) => (await grounded(hits)).findings.map(({ ruleId }) => ruleId);
  expect(await ids([own, outside("high")])).toEqual(["S608"]);
  expect(await ids([own, outside("low")])).toEqual(["team/a", "S608"]);
});

it("turns a crash into a failure and keeps the other checks' findings", async () => {
  const checks = [
    checkOf(() => {
      throw new Error("boom");
    }),
    checkOf(async () => ({ hits: [hit(2)] })),
  ];
  const { grounding } = await runChecks(await contextOf({}, { "a.js": code }), checks);
  expect(grounding).toMatchObject({ failures: ["The trial check failed: boom"], findings: [{ fromLine: 2 }] });
});

it("lets bad input through", async () => {
  const check = checkOf(() => Promise.reject(new InputError("bad")));
  await expect(runChecks(await contextOf({}, { "a.js": code }), [check])).rejects.toThrow(InputError);
});

async function toolsOf(base: Record<string, string>, head: Record<string, string>) {
  const tools = analyzerTools(await contextOf(base, head));
  return async (name: string, args = {}) => {
    const tool = tools.find((each) => each.name === name)!;
    const { text, data } = await tool.run(args, new AbortController().signal);
    return { text, data: tool.output.parse(data) as any };
  };
}

it("serves findings by path and explains their rules", async () => {
  const call = await toolsOf({}, { "a.js": "debugger;\n", "b.js": "go();\ndebugger;\n" });
  expect((await call("findings")).data.findings).toHaveLength(2);
  expect((await call("findings", { path: "b.js" })).text).toBe(
    "b.js:2 proven js/debugger: A debugger statement was left in",
  );
  expect((await call("explain_rule", { id: "python/eval" })).data.rule).toMatchObject({ cwe: 95 });
  await expect(call("explain_rule", { id: "nope" })).rejects.toThrow('there is no rule "nope"');
});

it("reports a broken team rule as an input error and as a failure", async () => {
  const { data } = await (await toolsOf({ ".proofmark/rules/a.yml": "id: [" }, { "a.js": code }))("findings");
  expect(data.inputError).toMatch(/^\.proofmark\/rules\/a\.yml:1: not valid YAML/);
  expect(data.failures).toEqual([data.inputError]);
});

const flawed = "<?php\nuse App\\Unused;\n";
const titlesOf = ({ findings }) => findings.map(({ path, title }) => `${path}: ${title}`);

it("checks a file that moves into an ignored folder, and not one that was there", async () => {
  const steps = Array.from({ length: 20 }, (_, index) => `step(${index});\n`).join("");
  const base = { ".proofmark/config.json": '{"ignore":["old"]}', "a.php": `<?php\n${steps}`, "old/b.php": "<?php\n" };
  const context = await contextOf(base, { "a.php": null, "old/a.php": flawed + steps, "old/b.php": flawed });
  expect(titlesOf(await ground(context))).toEqual(["old/a.php: `Unused` is imported but not used"]);
});

it("checks a short file that holds a long encoded constant", async () => {
  const grounding = await ground(await contextOf({}, { "a.php": `${flawed}echo "${"iVBO+w0/".repeat(4000)}";\n` }));
  expect([titlesOf(grounding), grounding.notes]).toEqual([["a.php: `Unused` is imported but not used"], []]);
});

it("names a changed source file that is too dense to parse, and no bundle, test or deleted file", async () => {
  const dense = "go(1, 2); ".repeat(3000);
  const head = { "a.php": flawed + dense, "lib.js": dense, "tests/b.php": flawed + dense, "gone.rb": null };
  const { notes, failures, unchecked } = await ground(
    await contextOf({ "gone.rb": dense.replaceAll("go", "stop") }, head),
  );
  expect(unchecked).toEqual([{ paths: ["a.php"], source: "rule" }]);
  expect([notes, failures]).toEqual([[expect.stringMatching(/^Too large or dense to parse.*: a\.php\.$/)], []]);
});
