import { expect, it, onTestFinished } from "vitest";
import { sandboxed } from "../../../mcp-servers/analyzers/outside/testing/context.js";
import { changeOf } from "../../../testing/change.js";
import { scriptedModel } from "../../../testing/scripted-model.js";
import { estimateTokens, ModelError } from "../../model/index.js";
import { connectTools } from "../../tools/index.js";
import { linesAround } from "./groups.js";
import { explainAndFix } from "./index.js";

const source =
  "def load(path):\n    file = open(path)\n    text = file.read()\n    return text\n\n\ndef other():\n    return 1\n";
const said = { why: "The file stays open.", cites: [2], fix: "Close it.", dispute: "", from: 0, to: 0, code: "" };
const patch = {
  from: 1,
  to: 4,
  code: "def load(path):\n    with open(path) as file:\n        text = file.read()\n    return text",
};

async function fix(script, flagged: [rule: string, line: number, severity?: string][] = [["R1", 2]], options = {}) {
  const { change, policy, operator } = await changeOf({}, { "a.py": source });
  const diagnostics = flagged.map(([value, line, severity = "ERROR"]) => ({
    ...{ message: `Leak ${value}`, code: { value }, severity },
    location: { path: "a.py", range: { start: { line } } },
  }));
  const reports = [{ name: "r", text: JSON.stringify({ diagnostics }) }];
  const tools = await connectTools(change, policy, { operator, reports });
  onTestFinished(() => tools.close());
  const before = (await tools.call<any>("findings")).data.findings.filter(({ source }) => source === "analyzer");
  const model = scriptedModel(script);
  const run = (findings) => explainAndFix(findings, { change, model, tools, ...options });
  const after = await run(before);
  return { before, after, run, model, prompts: model.requests.map(({ messages }) => messages.at(-1)!.content) };
}

it("explains, and widens the finding to just the lines that its patch changes", async () => {
  const { before, after, prompts, run, model } = await fix(() => ({ ...said, ...patch }));
  expect(after).toMatchObject([
    {
      ...{ fromLine: 2, toLine: 3, fingerprint: before[0].fingerprint, fix: "Close it.", reanalyzed: false },
      why: "The file stays open (line 2).",
      suggestion: "    with open(path) as file:\n        text = file.read()",
      evidence: [{ quote: "    file = open(path)\n    text = file.read()" }, before[0].evidence[0]],
    },
  ]);
  expect(prompts[0]).toContain("1 def load(path):");
  expect(prompts[0]).not.toContain("def other");
  expect(estimateTokens(prompts[0]!)).toBeLessThan(260);
  expect(await run(after)).toEqual(after);
  expect(model.requests).toHaveLength(1);
});

it("stops looking for the function around a finding when it is aborted", async () => {
  const { change, policy, operator } = await changeOf({}, { "a.py": source });
  const tools = await connectTools(change, policy, { operator });
  onTestFinished(() => tools.close());
  const place = { path: "a.py", fromLine: 2, toLine: 2 };
  await expect(linesAround([place], 8, tools, AbortSignal.abort(new Error("stop")))).rejects.toThrow("stop");
});

it("tells the model once why its patch was refused", async () => {
  const broken = { from: 2, to: 2, code: "    file = open(path" };
  const { after, prompts } = await fix((_, call) => (call ? patch : { ...said, ...broken }));
  expect(prompts[1]).toContain("it does not parse");
  expect(after[0]?.suggestion).toContain("with open");

  const stubborn = await fix((_, call) => (call ? { from: 8, to: 8, code: "    return 2" } : { ...said, ...broken }));
  expect(stubborn.prompts).toHaveLength(2);
  expect(stubborn.after[0]).toMatchObject({ fix: "Close it.", toLine: 2 });
  expect(stubborn.after[0]).not.toHaveProperty("suggestion");
});

it("records a dispute and changes nothing else", async () => {
  const { before, after } = await fix(() => ({ ...said, dispute: "It is closed on return." }));
  expect(after).toEqual([{ ...before[0], disputed: "It is closed on return." }]);
});

it.each([{ cites: [8] }, { cites: [] }, { why: "See line 40." }])("drops an explanation with %j", async (slip) => {
  const { before, after } = await fix(() => ({ ...said, ...slip }));
  expect(after).toEqual(before);
});

it("leaves out words that copy the prompt, and ends a cut text at a whole clause", async () => {
  const whole = "The file stays open after the call has returned and nothing is left that could close it";
  const why = `${whole}, ${"ever ".repeat(60)}`.slice(0, 240);
  const copied = { fix: "One short sentence on how to mend it.", dispute: "empty, unless the finding is false" };
  const { before, after } = await fix(() => ({ ...said, ...copied, why }));
  expect(after).toEqual([{ ...before[0], why: `${whole} (line 2).` }]);
});

it("keeps the rule's own advice where the model asks for no change", async () => {
  const { before, after } = await fix(() => ({ ...said, fix: "No change needed." }));
  expect(after[0].fix).toBe(before[0].fix);
});

it("asks once for a rule in a function, and only for the three most severe groups", async () => {
  const flagged: any = [
    ["R0", 2, "INFO"],
    ["R1", 2],
    ["R1", 3],
    ["R1", 8],
    ["R2", 3, "WARNING"],
  ];
  const { before, after, prompts } = await fix(() => said, flagged);
  expect(prompts.map((text) => /^Line .*/m.exec(text)?.[0])).toEqual([
    "Line 2, 3: Leak R1",
    "Line 8: Leak R1",
    "Line 3: Leak R2",
  ]);
  expect(after.map((each) => each.fingerprint)).toEqual(before.map((each) => each.fingerprint));
});

it("can leave out the context and the rule's text", async () => {
  const { prompts } = await fix(() => said, undefined, { withContext: false, withRuleText: false });
  expect(prompts[0]).toMatch(/\n\nLine 2: R1\n\na\.py\n2 {5}file = open\(path\)$/);
});

it("keeps a finding as it is after a bad reply, and goes on to the next", async () => {
  const script = ({ messages }) => (messages[0].content.includes("Leak R1") ? "Some words" : said);
  const { before, after } = await fix(script, [
    ["R1", 2],
    ["R2", 3, "WARNING"],
  ]);
  expect(after).toEqual([before[0], expect.objectContaining({ fix: "Close it." })]);

  const badRetry = await fix((_, call) => (call ? "Some words" : { ...said, from: 2, to: 2, code: "(" }));
  expect(badRetry.after).toMatchObject([{ fix: "Close it." }]);
});

it("lets it be known that the model is unavailable", async () => {
  const down = () => {
    throw new ModelError("unavailable", "it is down");
  };
  await expect(fix(down)).rejects.toThrow("it is down");
});

it("updates every caller of a changed signature in one fix, or none", async () => {
  const caller = "from prices import price\n\n\ndef total(line):\n    return price(line.cents)\n";
  const { change, policy, operator } = await changeOf(
    { "prices.py": "def price(cents):\n    return cents\n", "a.py": caller, "shop/b.py": caller },
    { "prices.py": "def price(cents, currency):\n    return cents, currency\n" },
  );
  const tools = await connectTools(change, policy, { operator });
  onTestFinished(() => tools.close());
  const { findings } = (await tools.call<any>("findings")).data;
  const code = "    return price(line.cents, line.currency)";
  const own = { from: 5, to: 5, code };
  const model = scriptedModel((_, call) =>
    call ? { ...own, also: [{ at: { file: "b.py", from: 5, to: 5 }, code }] } : { ...said, ...own, also: [] },
  );
  expect(await explainAndFix(findings, { change, model, tools })).toMatchObject([
    {
      ...{ path: "a.py", suggestion: code, checked: expect.arrayContaining(["calls fit", "finding gone"]) },
      edits: [{ path: "shop/b.py", fromLine: 5, toLine: 5, quote: "    return price(line.cents)", replacement: code }],
    },
  ]);
  expect(model.requests[1].messages.at(-1)!.content).toContain(
    "is still reported at `return price(line.cents)` in shop/b.py",
  );
});

it.runIf(sandboxed("python3"))("runs a finding's proof again, and refuses a patch that leaves the fault", async () => {
  const { change, policy, operator } = await changeOf(
    {
      "lib.py": "def share(n):\n    return 10 // (n + 1)\n",
      "use.py": "from lib import share\n\n\ndef first():\n    return share(0)\n",
    },
    { "lib.py": "def share(n):\n    return 10 // n\n" },
  );
  const tools = await connectTools(change, policy, { operator, run: true });
  onTestFinished(() => tools.close());
  const { findings } = (await tools.call<any>("run_change")).data;
  const model = scriptedModel((_, call) =>
    call
      ? { from: 2, to: 2, code: "    return 10 // (1 + n)" }
      : { ...said, from: 2, to: 2, code: "    return 20 // n" },
  );
  const [fixed] = await explainAndFix(findings.slice(0, 1), { change, model, tools });
  expect(model.requests[1].messages.at(-1)!.content).toContain("still shows it");
  expect(fixed).toMatchObject({ proof: expect.anything(), checked: expect.arrayContaining(["proof passes"]) });
});
