import { expect, test } from "vitest";
import { openChange } from "../../mcp-servers/repo/index.js";
import { loadPolicy, operatorConfigSchema } from "../../policies/index.js";
import { installed } from "../../testing/installed.js";
import { memoryStore } from "../../testing/memory-store.js";
import { createRepo } from "../../testing/repo.js";
import { emptyReply, reviewerReply, stated } from "../../testing/reviewer.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { reviewChange } from "../run.js";
import { review } from "./review.js";
import { wasSought } from "./sought.js";

const fee = (sign) => `def fee(total: int):\n    return 0 if total ${sign} 5000 else 490\n`;

function reviewer(base, head) {
  const repo = createRepo();
  repo.commit(base, "Start");
  repo.git("checkout", "-q", "-b", "topic");
  repo.write(head);
  const store = memoryStore();
  const run = async (model?) => {
    const change = await openChange({ repo: repo.dir });
    const options = {
      operator: operatorConfigSchema.parse({}),
      model,
      store,
      trustModel: true,
      run: true,
      stages: { fixes: false },
    };
    return reviewChange(change, options).finally(() => change.close());
  };
  return { repo, run };
}

test.runIf(installed("bwrap"))(
  "a difference is a fact, until a trusted model faults it; committing asks nothing again",
  async () => {
    const { repo, run } = reviewer({ "fee.py": fee(">=") }, { "fee.py": fee(">") });
    expect(await run()).toMatchObject({
      findings: [],
      behaviour: [{ call: "fee(5000)" }],
      ranInFull: true,
      ran: ["fee.py:fee"],
    });

    const claim = { path: "fee.py", on: "total >", title: "An order at the limit pays", run: 1 };
    const model = scriptedModel((request) => reviewerReply(request, [claim]));
    const { findings } = await run(model);
    expect(findings).toMatchObject([
      { title: claim.title, source: "model", proof: { script: expect.stringContaining("fee(5000)") } },
    ]);
    expect(model.requests.find(({ schema }) => schema.properties.summary).messages[1].content).toMatch(
      /1\. fee\(5000\) returned 0/,
    );

    const asked = model.requests.length;
    repo.commit({}, "Tidy the fee");
    expect((await run(model)).findings).toEqual(findings);
    expect(model.requests).toHaveLength(asked);
  },
);

test.runIf(installed("bwrap"))("a claim carries the script that reached its lines", async () => {
  const { run } = reviewer({ "a.txt": "a\n" }, { "fee.py": fee(">") });
  const script = {
    tool: "run_script",
    path: "fee.py",
    fromLine: 2,
    toLine: 2,
    script: "from fee import fee\nprint(fee(5000))",
  };
  const model = scriptedModel(({ schema }) => ({
    ...emptyReply(schema),
    ...(schema.properties.summary && { findings: [stated({ file: "fee.py", from: 2 })] }),
    ...(schema.properties.findings && { calls: [script] }),
  }));
  expect((await run(model)).findings).toMatchObject([
    {
      source: "model",
      proof: { script: expect.stringContaining(script.script), after: expect.stringContaining("490") },
    },
  ]);
});

test("a run that fails does not count as one", async () => {
  const { repo } = reviewer({ "fee.py": fee(">=") }, { "fee.py": fee(">") });
  const change = await openChange({ repo: repo.dir });
  const tools = { canRun: true, offered: [], call: async () => ({ text: "no sandbox", isError: true }) };
  const options = { tools, policy: await loadPolicy(change.policyFiles), stages: { analyzers: false } };
  const { notes, ranInFull } = await review(change, options).finally(() => change.close());
  expect([notes, ranInFull]).toEqual([["No code was run: no sandbox"], undefined]);
});

test.each([
  ["are all made", { calls: [] }, { data: { reached: true } }, true],
  ["are cut short", { calls: [] }, { data: { reached: true, cutShort: "no call finished" } }, false],
  ["end in an error", { calls: [] }, { text: "no sandbox", isError: true }, false],
  ["come in the wrong form", "Try 5000.", { data: { reached: false } }, false],
])("whether a claim on a run is sought, if the model's calls %s", async (_, suggestion, result, sought) => {
  const { repo } = reviewer({ "fee.py": fee(">=") }, { "fee.py": fee(">") });
  const change = await openChange({ repo: repo.dir });
  const open = [{ path: "fee.py", symbol: "fee", changed: true, code: { short: "", long: "" }, sample: "fee(total)" }];
  const runs = ["fee.py:fee"];
  const results = {
    run_change: { data: { behaviour: [], findings: [], notes: [], open, ran: runs } },
    run_calls: result,
  };
  const tools = { canRun: true, offered: [], call: async (name) => results[name] ?? { text: "", isError: true } };
  const model = scriptedModel((request) =>
    Object.keys(request.schema.properties).join() === "calls" ? suggestion : reviewerReply(request, []),
  );
  const policy = await loadPolicy(change.policyFiles);
  const options = { tools, model, trustModel: true, policy, stages: { analyzers: false, context: "diff" } };
  const done = await review(change, options).finally(() => change.close());
  const proven = { path: "fee.py", proof: { script: "fee(5000)", after: "490", runs } };
  expect([done.status, done.ranInFull]).toEqual(["complete", true]);
  expect(wasSought({ path: "fee.py", source: "model", proof: [] }, done)).toBe(sought);
  const reverted = { path: "fee.py", proof: ["fee.py:reverted"] };
  expect(wasSought({ ...reverted, source: "model" }, done)).toBe(true);
  expect(wasSought({ ...reverted, source: "rule", ruleId: "run/call-breaks" }, done)).toBe(true);
  expect(wasSought({ ...proven, source: "model" }, done)).toBe(sought);
  // The programs' own calls found this one, and they were all made.
  expect(wasSought({ ...proven, source: "rule", ruleId: "run/call-breaks" }, done)).toBe(true);
});
