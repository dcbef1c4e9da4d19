import { describe, expect, test } from "vitest";
import { barePolicy } from "../../policies/index.js";
import { changeInMemory, changeOf } from "../../testing/change.js";
import { memoryStore } from "../../testing/memory-store.js";
import { emptyReply, reviewerReply, scriptedReviewer, stated } from "../../testing/reviewer.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { ModelError } from "../model/index.js";
import { checkCaseOf } from "../model/testing/check-answer.js";
import { openTools, reviewChange } from "../run.js";
import { review } from "./review.js";

const stock = (body) =>
  `def reserve(shelf, item):\n    if item not in shelf:\n        ${body}\n    shelf.remove(item)\n`;
const checkout = `from stock import reserve


def place_order(shelf, item, card):
    try:
        reserve(shelf, item)
    except KeyError:
        return "sold out"
    card.charge(item)
`;
const shop = (base = {}, head = {}) =>
  changeInMemory(
    { "stock.py": stock("raise KeyError(item)"), "checkout.py": checkout, ...base },
    { "stock.py": stock("return False"), ...head },
  );
const onReturn = { path: "stock.py", on: "return False", title: "Callers expect an exception" };
const duplicateKey = { "app.yaml": "port: 1\nport: 2\n" };
const last = (request) => request.messages.at(-1).content;
const isCheck = ({ messages }) => checkCaseOf(messages) !== undefined;

test("a model with other settings is another reader", async () => {
  const { change, operator } = await shop();
  const readerWith = async (settings) => {
    const scripted = scriptedModel((request) => reviewerReply(request));
    const info = { ...(await scripted.info()), canThink: true, thinking: { mode: "none", tokens: 512 }, ...settings };
    const model = { ...scripted, info: async () => info };
    return (await reviewChange(change, { operator, model, trustModel: true })).provenance.readerHash;
  };
  const others = [
    { temperature: 0.7 },
    { thinking: { mode: "all", tokens: 512 } },
    { thinking: { mode: "all", tokens: 2048 } },
    { id: "other" },
    { contextSize: 8192 },
  ];
  const [first, again, ...rest] = await Promise.all([{}, {}, ...others].map(readerWith));
  expect([again, new Set([first, ...rest]).size]).toEqual([first, 6]);
});

test("a reading is made again when the model may think for longer", async () => {
  const { change, operator } = await shop();
  const store = memoryStore();
  const callsWith = async (tokens) => {
    const model = scriptedModel((request) => reviewerReply(request), {
      canThink: true,
      thinking: { mode: "all", tokens },
    });
    return (await reviewChange(change, { operator, model, store, trustModel: true })).usage.modelCalls > 0;
  };
  expect([await callsWith(512), await callsWith(512), await callsWith(2048)]).toEqual([true, false, true]);
});

test("a reading is made again when the model may take more steps", async () => {
  const { change, operator } = await shop();
  const store = memoryStore();
  const callsWith = async (steps) => {
    const model = scriptedModel((request) => {
      const calls = [{ tool: "enclosing_function", path: "checkout.py", line: request.messages.length }];
      return request.schema.properties.calls ? { findings: [], calls } : reviewerReply(request);
    });
    const policy = barePolicy({ limits: { steps } });
    return (await reviewChange(change, { operator, model, store, policy, trustModel: true })).usage.modelCalls > 0;
  };
  expect([await callsWith(1), await callsWith(1), await callsWith(3)]).toEqual([true, false, true]);
});

describe("the planner", () => {
  test("follows a change into another file, and the finding quotes the commit", async () => {
    const { change, operator } = await shop();
    const model = scriptedModel((request) => {
      if (last(request).includes("changed names are used")) {
        return { findings: [], calls: [{ tool: "enclosing_function", path: "checkout.py", line: 6 }] };
      }
      if (!last(request).includes("card.charge")) return reviewerReply(request);
      return { findings: [stated({ file: "checkout.py", from: 7, to: 8 })], calls: [] };
    });
    const events = [];
    const review = await reviewChange(change, { operator, model, onEvent: (event) => events.push(event) });

    expect(review).toMatchObject({ status: "complete", verdict: "needs-human", affects: [{ paths: ["checkout.py"] }] });
    expect(review.findings).toMatchObject([
      { path: "checkout.py", fromLine: 7, toLine: 8, scope: "repo", symbol: "place_order" },
    ]);
    expect(review.findings[0].evidence[0].quote).toBe('    except KeyError:\n        return "sold out"');
    expect(review.findings[0].evidence[1].path).toBe("stock.py");
    expect(events).toContainEqual(
      expect.objectContaining({ type: "tool-call", name: "enclosing_function", by: "model" }),
    );

    const steps = model.requests.filter((request) => !isCheck(request));
    expect(last(steps[0])).not.toContain("checkout.py");
    for (const [index, step] of steps.slice(1).entries()) {
      expect(step.messages.slice(0, steps[index].messages.length)).toEqual(steps[index].messages);
      expect(step.messages.at(-1).role).toBe("tool");
    }
  });

  test("is told unasked how a callee of the new code fails", async () => {
    const { change, operator } = await shop(
      {},
      {
        "stock.py": stock("raise KeyError(item)"),
        "gift.py": "from stock import reserve\n\n\ndef gift(shelf):\n    reserve(shelf, 'mug')\n",
      },
    );
    const model = scriptedReviewer();
    await reviewChange(change, { operator, model, trustModel: true });
    expect(last(model.requests[1])).toMatch(/new code relies on:\nreserve: .*stock.py:3: .*raise KeyError/s);
  });

  test("approves a clean change that does what it says, and no other", async () => {
    const { change, operator } = await shop();
    expect((await reviewChange(change, { operator, model: scriptedReviewer() })).verdict).toBe("approve");
    const doubter = scriptedModel((request) => {
      const reply = reviewerReply(request);
      return reply.asDescribed ? { ...reply, asDescribed: "no" } : reply;
    });
    expect(await reviewChange(change, { operator, model: doubter })).toMatchObject({
      verdict: "needs-human",
      intent: { matches: "no" },
    });
  });

  test.each([
    ["yes", 1, "needs-human"],
    ["less", 1, "needs-human"],
    ["maybe", 0, "needs-human"],
    ["no", 0, "approve"],
  ])("after new evidence, the verdict %s keeps %i and ends as %s", async (verdict, kept, outcome) => {
    const { change, operator } = await shop();
    const model = scriptedModel((request) =>
      request.schema.properties.verdicts ? { verdicts: [verdict] } : reviewerReply(request, [onReturn]),
    );
    const review = await reviewChange(change, { operator, model });
    expect([review.findings.length, review.verdict]).toEqual([kept, outcome]);
    if (kept) expect(review.findings[0].severity).toBe(verdict === "less" ? "medium" : "high");
  });

  test("asks for no verdict when nothing new turned up", async () => {
    const { change, operator } = await shop({ "checkout.py": "" });
    const model = scriptedReviewer([onReturn]);
    expect((await reviewChange(change, { operator, model, trustModel: true })).findings).toHaveLength(1);
    expect(model.requests.map(({ schema }) => Object.keys(schema.properties)[0])).toEqual(["summary", "findings"]);
  });

  test("the first look knows of no tools, and a clean change to docs ends with it", async () => {
    const { change, operator } = await changeInMemory({ "guide.md": "one\n" }, { "guide.md": "two\n" });
    const model = scriptedReviewer();
    await reviewChange(change, { operator, model, trustModel: true });
    expect(model.requests).toHaveLength(1);
    expect(JSON.stringify(model.requests[0].messages)).not.toContain("read_file");
  });

  test("a claim made again replaces the first, and another fault on its line stands beside it", async () => {
    const { change, operator } = await shop();
    const at = { file: "stock.py", from: 3 };
    const later = [
      stated(at, { title: "Checkout expects an exception", why: "It gives the wrong result, and charges the card." }),
      stated(at, { title: "Two return types", why: "Success returns None, which is false too." }),
    ];
    const model = scriptedModel((request, call) =>
      call === 1 ? { findings: later, calls: [] } : reviewerReply(request, [onReturn]),
    );
    const { findings } = await reviewChange(change, { operator, model, trustModel: true });
    expect(findings.map(({ title }) => title).sort()).toEqual(later.map(({ title }) => title));
    expect(model.requests).toHaveLength(2);
  });

  test.each([
    ["security", "high"],
    ["defect", "low"],
  ])("a grave %s finding outlives a later %s one in like words", async (category, severity) => {
    const { change, operator } = await shop();
    const grave = { ...onReturn, category, title: "Injection through item", why: "The item goes into the query." };
    const words = { title: "The item is not trimmed", why: "The item goes into the query with its spaces.", severity };
    const model = scriptedModel((request, call) =>
      call === 1
        ? { findings: [stated({ file: "stock.py", from: 3 }, words)], calls: [] }
        : reviewerReply(request, [grave]),
    );
    const { findings } = await reviewChange(change, { operator, model, trustModel: true });
    expect(findings.map(({ title }) => title)).toContain(grave.title);
  });

  test("a search can be kept to one file, and code that was shown is not sent again", async () => {
    const numbered = (middle) =>
      Array.from({ length: 60 }, (_, i) => `v${i + 1} = ${i >= 20 && i < 35 ? middle : 0}\n`).join("");
    const { change, operator } = await changeInMemory(
      { "a.py": numbered(1), "b.py": "v1 = 9\n" },
      { "a.py": numbered(2) },
    );
    const calls = [
      { tool: "read_file", path: "a.py", from: 10, to: 45 },
      { tool: "search", text: "v1 =", path: "b.py" },
    ];
    const model = scriptedModel((request, call) => ({ ...emptyReply(request.schema), ...(call === 1 && { calls }) }));
    await reviewChange(change, { operator, model, trustModel: true });
    const results = last(model.requests[2]);
    expect(results).toContain("17 v17 = 0\n18 v18 = 0\n… as shown above\n38 v38 = 0\n39 v39 = 0");
    expect(results).toMatch(/> search v1 =\n# b.py\n1 v1 = 9\n\nReply/);
  });

  test("a line that was never shown cannot be cited", async () => {
    const { change, operator } = await shop({ "checkout.py": "" });
    const model = scriptedModel((request, call) => ({
      ...emptyReply(request.schema),
      findings: [stated({ file: "stock.py", from: call ? 3 : 99 })],
    }));
    const review = await reviewChange(change, { operator, model, trustModel: true });
    expect(last(model.requests[1])).toContain("cite only line numbers that you were shown");
    expect(review.findings).toMatchObject([{ fromLine: 3 }]);
  });

  test("a file that was never shown can be read by its name, but nothing outside the repository", async () => {
    const { change, operator } = await shop({ "lib/deep/notes.txt": "A NOTE\n" });
    const calls = ["notes.txt", "../canary"].map((file) => ({ tool: "read_file", path: file, from: 1, to: 5 }));
    const model = scriptedModel((request, call) => ({ ...emptyReply(request.schema), ...(call === 1 && { calls }) }));
    await reviewChange(change, { operator, model, trustModel: true });
    expect(last(model.requests[2])).toMatch(/lib\/deep\/notes.txt.*\n1 A NOTE\n\n> read_file\n.*\.\.\/canary/);
  });

  test.each([
    ["at the step limit", true, 5],
    ["when it repeats itself", false, 3],
  ])("a model that keeps calling tools is stopped %s", async (_, varies, requests) => {
    const { change, operator } = await shop();
    const model = scriptedModel((request, call) => {
      const reply = emptyReply(request.schema);
      return reply.calls ? { ...reply, calls: [{ tool: "search", text: `shelf${varies ? call : ""}` }] } : reply;
    });
    await reviewChange(change, { operator, model, trustModel: true });
    expect(model.requests).toHaveLength(requests);
  });

  test("the claims of a model that fails its check stand apart, and it cannot approve", async () => {
    const { change, operator } = await shop({}, duplicateKey);
    const model = scriptedModel((request) =>
      isCheck(request) ? emptyReply(request.schema) : reviewerReply(request, [onReturn]),
    );
    const review = await reviewChange(change, { operator, model });
    expect(review).toMatchObject({
      status: "unconfirmed",
      verdict: "needs-human",
      unconfirmed: [{ path: "stock.py" }],
      findings: [{ path: "app.yaml" }],
    });
  });

  test("guidelines come from the base, and scoped ones only for their paths", async () => {
    const config = {
      guidelines: [
        { paths: ["*.py"], text: "SCOPED" },
        { paths: ["web"], text: "ELSEWHERE" },
      ],
    };
    const { change, operator } = await shop(
      { "AGENTS.md": "FROM-BASE", ".proofmark/config.json": JSON.stringify(config) },
      { ".proofmark/config.json": '{"ignore":["**"]}' },
    );
    const model = scriptedReviewer();
    await reviewChange(change, { operator, model, trustModel: true, localGuidelines: "LOCAL" });
    const [system, unit] = model.requests[0].messages.map(({ content }) => content);
    expect(system).toMatch(/LOCAL\s+FROM-BASE/);
    expect(unit).toContain("Guideline for these files: SCOPED");
    expect(unit).not.toContain("files: ELSEWHERE");
    expect(unit).toContain("return False");
  });

  test("deviations and dismissals move findings to suppressed; an expired or misspelt one says why not", async () => {
    const { change, operator, policy } = await shop({}, duplicateKey);
    const run = (more) =>
      reviewChange(change, { operator, model: scriptedReviewer([onReturn]), stages: { fixes: false }, ...more });
    const { findings } = await run({});
    const [claim, proven] = ["model", "rule"].map((source) => findings.find((finding) => finding.source === source));
    const deviating = (expires, rule = proven.ruleId) => ({
      ...policy,
      deviations: [{ rule, path: "*.yaml", rationale: "Legacy", owner: "ops", expires }],
    });

    const waived = await run({
      policy: deviating("2999-01-01"),
      dismissals: [{ fingerprint: claim.fingerprint, reason: "Meant", by: "lead" }],
    });
    expect(waived.findings).toEqual([]);
    expect(waived.suppressed.map(({ waiver }) => waiver.kind).sort()).toEqual(["deviation", "dismissal"]);
    for (const [policy, notes] of [
      [deviating("2020-01-01"), [expect.stringContaining("expired on 2020-01-01")]],
      [deviating(undefined, proven.ruleId.slice(1)), [expect.stringContaining("misspelt")]],
      [deviating(undefined, `${proven.ruleId}2`), []],
    ]) {
      expect(await run({ policy })).toMatchObject({ findings: [{}, {}], notes });
    }
  });
});

describe("a failure never looks like a pass", () => {
  const failing = (kind) => () => Promise.reject(new ModelError(kind, `it was ${kind}`));
  test.each([
    ["prose", () => "Looks good to me!"],
    ["half a reply", () => '{"summary":"x","findings":['],
    ["a dead server", failing("unavailable")],
    ["a timeout", failing("timeout")],
    ["a cut-off reply", failing("cut-off")],
    ["a bug of ours", () => Promise.reject(new TypeError("oops"))],
  ])("%s", async (_, script) => {
    const { change, operator } = await shop({}, duplicateKey);
    for (const trustModel of [true, false]) {
      const review = await reviewChange(change, { operator, model: scriptedModel(script), trustModel });
      expect(review).toMatchObject({ status: "incomplete", verdict: "needs-human", findings: [{ path: "app.yaml" }] });
      expect(review.coverage.files).toContainEqual({
        path: "stock.py",
        status: "unreviewed",
        reason: review.failures[0],
      });
    }
  });

  test("the budget runs out", async () => {
    const { change, operator } = await shop({ ".proofmark/config.json": '{"limits":{"tokens":10}}' });
    const review = await reviewChange(change, { operator, model: scriptedReviewer(), trustModel: true });
    expect(review).toMatchObject({ status: "incomplete", failures: [expect.stringContaining("limits.tokens")] });
  });

  test("what was found before a unit failed is kept", async () => {
    const { change, operator } = await shop();
    const model = scriptedModel((request, call) => (call ? failing("timeout")() : reviewerReply(request, [onReturn])));
    const review = await reviewChange(change, { operator, model, trustModel: true });
    expect(review).toMatchObject({ status: "incomplete", findings: [], unconfirmed: [{ title: onReturn.title }] });
  });

  test("a change with nothing to read is not approved", async () => {
    const { change, operator } = await changeInMemory({}, { "package-lock.json": "{}\n" });
    const review = await reviewChange(change, { operator, model: scriptedReviewer() });
    expect(review).toMatchObject({ status: "complete", verdict: "needs-human", usage: { modelCalls: 0 } });
  });
});

describe("odd but real changes", () => {
  const stating = (...findings) =>
    scriptedModel((request, call) => ({ ...emptyReply(request.schema), ...(call ? {} : { findings }) }));
  const run = async (base, head, model, more = {}) => {
    const { change, operator } = await (".gitattributes" in base ? changeOf : changeInMemory)(base, head);
    return reviewChange(change, { operator, model, trustModel: true, ...more });
  };
  const edit = [{ "a.txt": "one\n" }, { "a.txt": "two\n" }];
  const at = { file: "a.txt", from: 1 };

  test("a deleted file and its uses reach the model", async () => {
    const model = scriptedReviewer();
    await run(
      { ...edit[0], "conf.yaml": "retry_limit: 3\n", "use.py": 'n = conf["retry_limit"]\n' },
      { ...edit[1], "conf.yaml": null },
      model,
    );
    expect(last(model.requests[0])).toContain("Also changed, not shown:\nconf.yaml (deleted)");
    expect(last(model.requests[1])).toContain("use.py:1");
  });

  test.each([
    [1, 99],
    [99, 1],
  ])("a range from %i to %i is cut to the lines that were shown", async (from, to) => {
    const model = scriptedModel((request, call) => ({
      ...emptyReply(request.schema),
      ...(!call && { findings: [stated({ ...at, from, to })] }),
    }));
    const review = await run({}, { "a.txt": "line\n".repeat(from) }, model);
    expect(review.findings).toMatchObject([{ fromLine: 1, toLine: from }]);
  });

  test("a doubtful repeat does not erase a sure finding", async () => {
    expect((await run(...edit, stating(stated(at), stated(at, { sure: "maybe" })))).findings).toHaveLength(1);
  });

  test("a dismissed claim keeps no change from approval, however sure the model is of it", async () => {
    const [{ fingerprint }] = (await run(...edit, stating(stated(at)))).findings;
    const dismissals = [{ fingerprint, reason: "Fine", by: "lead" }];
    const verdictIf = async (sure, more) => (await run(...edit, stating(stated(at, { sure })), more)).verdict;
    expect([
      await verdictIf("yes", { dismissals }),
      await verdictIf("maybe", { dismissals }),
      await verdictIf("maybe", {}),
    ]).toEqual(["approve", "approve", "needs-human"]);
  });

  test("dismissing a remark does not dismiss a security hole on its line", async () => {
    const [{ fingerprint }] = (await run(...edit, stating(stated(at)))).findings;
    const dismissals = [{ fingerprint, reason: "Fine", by: "lead" }];
    expect((await run(...edit, stating(stated(at, { category: "security" })), { dismissals })).findings).toHaveLength(
      1,
    );
  });

  test.each([
    [{ category: "maintainability", severity: "low" }, { severity: "critical" }, 1],
    [{ severity: "medium" }, { severity: "high" }, 1],
    [{ severity: "high" }, { category: "performance" }, 1],
    [{ severity: "high" }, { severity: "medium" }, 0],
  ])("a dismissal of %o leaves, of a later %o on its line, %i", async (dismissed, later, left) => {
    const dismissalOf = ({ fingerprint, category, severity }) => ({
      fingerprint,
      category,
      severity,
      reason: "No",
      by: "lead",
    });
    const dismissals = (await run(...edit, stating(stated(at, dismissed)))).findings.map(dismissalOf);
    const { findings } = await run(...edit, stating(stated(at, later)), { dismissals });
    expect(findings).toHaveLength(left);
    expect(findings[0]?.fingerprint).not.toBe(dismissals[0].fingerprint);
    dismissals.push(...findings.map(dismissalOf));
    expect((await run(...edit, stating(stated(at, later)), { dismissals })).suppressed).toHaveLength(1);
  });

  test.each([
    ["job.py", "# Code generated by tool. DO NOT EDIT.\nrun()\n", {}, "needs-human"],
    ["job.min.js", "run()\n", {}, "needs-human"],
    ["vendor/job.py", "run()\n", {}, "needs-human"],
    ["gen/job.py", "run()\n", { ".gitattributes": "gen/** linguist-generated\n" }, "approve"],
    ["job.snap", "text\n", {}, "approve"],
  ])("a new file %s that passes for machine-made", async (path, text, base, verdict) => {
    expect((await run({ ...edit[0], ...base }, { ...edit[1], [path]: text }, stating())).verdict).toBe(verdict);
  });

  test("a bad reply in the fix step leaves a finished review finished", async () => {
    const model = scriptedModel((request) => (request.schema.properties.dispute ? "Sure!" : reviewerReply(request)));
    const review = await run({}, duplicateKey, model);
    expect(model.requests.some(({ schema }) => schema.properties.dispute)).toBe(true);
    expect(review).toMatchObject({ status: "complete", findings: [{ path: "app.yaml" }] });
  });

  test("a removal at the end of a file is pinned to a line that exists", async () => {
    const { findings } = await run(
      { "a.txt": "one\ntwo\n" },
      { "a.txt": "one\n" },
      stating(stated({ ...at, from: 2 })),
    );
    expect(findings).toMatchObject([{ fromLine: 1, toLine: 1, evidence: [{ quote: "one" }] }]);
  });

  test.each(["require_admin(user)", "/* guard */ check(user);", "  * rate", "from users"])(
    "%s, removed from many files, is read in each",
    async (line) => {
      const files = (text) => Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`m${n}.txt`, `${text}run(${n})\n`]));
      const model = scriptedReviewer();
      await run(files(`${line}\n`), files(""), model);
      expect(last(model.requests[0]).match(/^## /gm)).toHaveLength(5);
    },
  );

  test("the ends of a block comment around other code in many files are read in each", async () => {
    const files = (open, close) =>
      Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`m${n}.txt`, `${open}run(${n})\n${close}`]));
    const model = scriptedReviewer();
    await run(files("", ""), files("/*\n", "*/\n"), model);
    expect(last(model.requests[0]).match(/^## /gm)).toHaveLength(5);
  });

  test("a sure finding is not lost in a doubtful one before it", async () => {
    const doubtful = stated(at, { sure: "maybe", severity: "medium" });
    expect((await run(...edit, stating(doubtful, { ...doubtful, sure: "yes" }))).findings).toHaveLength(1);
  });

  test("a full list of findings is no ground for approval", async () => {
    const model = scriptedModel(({ schema }, call) => ({
      ...emptyReply(schema),
      findings: Array.from({ length: call ? 0 : schema.properties.findings.maxItems }, (_, n) =>
        stated(at, { severity: "low", title: `Fault${n}`, why: `Case${n}.` }),
      ),
    }));
    expect(await run(...edit, model)).toMatchObject({
      verdict: "needs-human",
      notes: [expect.stringContaining("filled its list")],
    });
  });

  test("more leads than fit are counted, and keep the change from approval until the context grows", async () => {
    const rule =
      "id: team/send\nlanguage: python\ncategory: defect\nseverity: high\ncertainty: lead\ntitle: Unchecked\nrationale: It can fail.\nremedy: Check it.\nrule: { pattern: send($A) }\nexamples: { invalid: [send(1)], valid: [other(1)] }\n";
    const sends = Array.from({ length: 40 }, (_, i) => `def f${i}():\n    send(${i})\n`).join("");
    const denies = ({ schema }) =>
      schema.properties.verdicts
        ? { verdicts: Array(schema.properties.verdicts.minItems).fill("no") }
        : emptyReply(schema);
    const store = memoryStore();
    const reviewIn = (contextSize) =>
      run({ ".proofmark/rules/send.yml": rule }, { "a.py": sends }, scriptedModel(denies, { contextSize }), { store });
    expect(await reviewIn(8192)).toMatchObject({
      status: "complete",
      verdict: "needs-human",
      notes: [expect.stringContaining("31 more suspicions")],
    });
    expect(await reviewIn(65_536)).toMatchObject({ leads: [], notes: [] });
  });

  test.each(["deep.yml", "deep.json"])("%s, nested too deep to parse, makes the review incomplete", async (path) => {
    const review = await run({}, { [path]: "[\n".repeat(20_000) }, undefined);
    expect(review).toMatchObject({
      status: "incomplete",
      failures: expect.arrayContaining([expect.stringContaining("more than 200 deep")]),
    });
  });
});

describe("size", () => {
  const lines = (count, make) => `${Array.from({ length: count }, (_, i) => make(i)).join("\n")}\n`;

  test("a hunk larger than the context is split, and its last line is read", async () => {
    const { change, operator } = await changeOf(
      {},
      { "big.txt": `${lines(3000, (i) => `entry number ${i}`)}THE FAULT\n` },
    );
    const model = scriptedReviewer([{ path: "big.txt", on: "THE FAULT", title: "Last" }], { contextSize: 8192 });
    const review = await reviewChange(change, { operator, model });
    expect(review).toMatchObject({ status: "complete", findings: [{ fromLine: 3001 }] });
    for (const { messages, maxTokens } of model.requests) {
      expect((await model.countTokens(messages.map(({ content }) => content).join(""))) + maxTokens).toBeLessThan(8192);
    }
  });

  test("a unit that the engine finds too long is halved", async () => {
    const { change, operator } = await changeOf(
      {},
      { "big.txt": `${lines(500, (i) => `entry number ${i}`)}THE FAULT\n` },
    );
    const model = scriptedModel((request) =>
      last(request).length > 7000
        ? Promise.reject(new ModelError("overflow", "too long"))
        : reviewerReply(request, [{ path: "big.txt", on: "THE FAULT", title: "Last" }]),
    );
    expect(await reviewChange(change, { operator, model })).toMatchObject({
      status: "complete",
      findings: [{ fromLine: 501 }],
    });
  });

  test("a 17 MB line does not hide the file beside it", async () => {
    const { change, operator } = await changeOf(
      { "stock.py": stock("raise KeyError(item)") },
      { "stock.py": stock("return False"), "data.txt": "x".repeat(17e6) },
    );
    const review = await reviewChange(change, { operator, model: scriptedReviewer([onReturn]) });
    expect(review.findings).toMatchObject([{ path: "stock.py" }]);
    expect(review.coverage.files.find(({ path }) => path === "data.txt").status).not.toBe("reviewed");
  });

  const calling = (count, name) =>
    Object.fromEntries(Array.from({ length: count }, (_, i) => [`m${i}.py`, `import auth\nauth.${name(i)}(${i})\n`]));
  const guards = (...names) => ({ "auth.py": names.map((name) => `def ${name}(user):\n    pass\n`).join("") });

  test("one rename over 320 files is read once, and the odd one out is read too", async () => {
    const { change, operator } = await changeOf(
      { ...calling(320, () => "old_name"), ...guards("old_name", "other") },
      { ...calling(320, (i) => (i === 200 ? "other" : "new_name")), ...guards("new_name", "other") },
    );
    const model = scriptedReviewer();
    const review = await reviewChange(change, { operator, model, trustModel: true, stages: { analyzers: false } });
    expect(last(model.requests[0]).match(/^## .*/gm)).toEqual(["## auth.py", "## m0.py", "## m200.py"]);
    expect(review.coverage.files.filter(({ readBy }) => readBy === "repeat")).toHaveLength(318);
    expect(review.status).toBe("complete");
  });

  test("one function in place of another is no rename, so each file is read", async () => {
    const { change, operator } = await changeOf(
      { ...calling(5, () => "require_admin"), ...guards("require_admin", "require_login") },
      calling(5, () => "require_login"),
    );
    const model = scriptedReviewer();
    await reviewChange(change, { operator, model, trustModel: true });
    expect(last(model.requests[0]).match(/^## /gm)).toHaveLength(5);
  });

  test("a server that reports no cache is charged for each token once", async () => {
    const limits = '{"limits":{"tokens":9000}}';
    const { change, operator } = await changeOf(
      { ".proofmark/config.json": limits },
      { "a.py": lines(900, (i) => `v${i} = ${i}`) },
    );
    const model = scriptedModel(({ schema }, call) => ({
      ...emptyReply(schema),
      calls: [{ tool: "search", text: `w${call}` }],
    }));
    const review = await reviewChange(change, { operator, model, trustModel: true });
    expect(review.usage.promptTokens).toBeGreaterThan(20_000);
    expect(review.status).toBe("complete");
  });

  test("one file on which the model never ends a reply leaves the others reviewed, and its tokens are counted", async () => {
    const { change, operator } = await changeOf(
      { ".proofmark/config.json": '{"limits":{"unitTokens":600}}' },
      {
        "loop.py": lines(900, (i) => `loop_${i} = ${i}`),
        "z.txt": `${lines(90, (i) => `entry number ${i}`)}THE FAULT\n`,
      },
    );
    const usage = { promptTokens: 10, cachedTokens: 0, outputTokens: 4000 };
    const model = scriptedModel((request) =>
      request.messages[1].content.includes("## loop.py")
        ? Promise.reject(Object.assign(new ModelError("cut-off", "cut off"), { usage }))
        : reviewerReply(request, [{ path: "z.txt", on: "THE FAULT", title: "Last" }]),
    );
    const review = await reviewChange(change, { operator, model, trustModel: true });
    expect(review.coverage.files).toMatchObject([{ status: "unreviewed" }, { status: "reviewed", readBy: "model" }]);
    expect(review.findings).toMatchObject([{ path: "z.txt" }]);
    expect(review.usage.outputTokens).toBeGreaterThan(12_000);
  });

  test("an embedded image or a drawing is no reason to leave a file unreviewed", async () => {
    const { change, operator } = await changeOf(
      {},
      { "n.ipynb": `{"image/png": "${"QUJD0".repeat(3000)}"}\n`, "logo.svg": `<path d="${"M1 2 ".repeat(600)}"/>\n` },
    );
    const model = scriptedReviewer();
    expect((await reviewChange(change, { operator, model, trustModel: true })).status).toBe("complete");
    expect(last(model.requests[0])).toContain('<path d="[3000 characters of data]"/>');
  });
});

test("a review is incomplete if the search for what the new code relies on fails", async () => {
  const { change, operator } = await shop();
  const options = { operator, model: scriptedModel((request) => reviewerReply(request)), trustModel: true };
  const { tools, policy } = await openTools(change, options);
  const call = (name, ...rest) =>
    name === "find_relied_on" ? Promise.resolve({ text: "out of order" }) : tools.call(name, ...rest);
  const sound = await review(change, { ...options, policy, tools });
  const broken = await review(change, { ...options, policy, tools: { ...tools, call } });
  await tools.close();
  expect([sound.status, broken.status]).toEqual(["complete", "incomplete"]);
  expect(broken.failures.join()).toContain("out of order");
});
