import { expect, test } from "vitest";
import { changeInMemory } from "../../../testing/change.js";
import { emptyReply, stated } from "../../../testing/reviewer.js";
import { scriptedModel } from "../../../testing/scripted-model.js";
import { checkCaseOf } from "../../model/testing/check-answer.js";
import { reviewChange } from "../../run.js";
import { wholeText } from "./claim.js";

const base = {
  "prices.py": "def format_price(cents):\n    return str(cents)\n\n\nSIGNS = {}\n",
  "stock.py":
    "def reserve(shelf, item):\n    if item not in shelf:\n        raise KeyError(item)\n    shelf.remove(item)\n",
  "checkout.py":
    "from stock import reserve\n\n\ndef place_order(shelf, item):\n    reserve(shelf, item)\n    return 'paid'\n",
};
const head = {
  "prices.py": "def format_price(cents):\n    return SIGNS[cents]\n\n\nSIGNS = {}\n",
  "stock.py": base["stock.py"].replace("raise KeyError(item)", "return False"),
};
const [inStock, inPrices, inCheckout] = [
  { file: "stock.py", from: 3, to: 3 },
  { file: "prices.py", from: 2, to: 2 },
  { file: "checkout.py", from: 5, to: 5 },
];

/** The model gives these lists of findings in turn, and stands by all that it is asked. */
async function reviewWith(lists: object[][], more = {}, files = head) {
  const { change, operator } = await changeInMemory(base, files, "Tidy the shop\n\nFix an index\n\nShow signs");
  let turn = 0;
  const model = scriptedModel(({ schema, messages }) =>
    schema.properties.findings && !checkCaseOf(messages)
      ? { ...emptyReply(schema), findings: lists[turn++] ?? [] }
      : emptyReply(schema),
  );
  const review = await reviewChange(change, { operator, model, trustModel: true, stages: { fixes: false }, ...more });
  return { ...review, requests: model.requests.filter(({ messages }) => !checkCaseOf(messages)) };
}
const places = ({ findings }) => findings.map(({ path, fromLine }) => `${path}:${fromLine}`);

test.each([
  ["asDescribed", "The code is not as it was."],
  ["What is wrong", "It fails when the shelf is empty."],
  ["…", "It fails when the shelf is empty."],
  ["A fault", "when it goes wrong"],
  ["Error handling", "Improves error handling with a flag."],
  ["Changed the return value", "The function now returns a boolean to its caller."],
  ["Tidy the shop", "This makes the code cleaner."],
  ["`parse_invoice` leaks its handle", "A failed `open_ledger` keeps the descriptor."],
])("%j is dropped, and if it was grave the change is not approved", async (title, why) => {
  expect(await reviewWith([[stated(inStock, { title, why, severity: "low" })]])).toMatchObject({
    findings: [],
    verdict: "approve",
  });
  expect(await reviewWith([[stated(inStock, { title, why })]])).toMatchObject({
    findings: [],
    verdict: "needs-human",
    notes: [expect.stringContaining("a grave claim was dropped")],
  });
});

test.each([
  ["Broken callers", "They wait for an exception, and charge the card.", "stock.py:3"],
  ["The discount is added to the price", "A discount of 10 on 100 gives 110.", "stock.py:3"],
  ["An empty shelf goes unnoticed", "Then `SIGNS` is read for nothing.", "stock.py:3"],
  ["Missing `release_lock`", "Others wait for ever.", "stock.py:3"],
  ["`format_price` is never called here", "Others wait for ever.", "stock.py:3"],
  ["`SIGNS` not set", "Others wait for ever.", "stock.py:3"],
  ["`format_price` never gets called", "Others wait for ever.", "stock.py:3"],
  ["`format_price` does not get called", "Others wait for ever.", "stock.py:3"],
  ["`format_price` never checks its key", "Any amount fails.", "prices.py:2"],
  ["`format_price` should check its key", "Any amount fails.", "prices.py:2"],
  ["`release_lock` never runs", "Others wait for ever.", "stock.py:3"],
  ["`release_lock` does not exist", "Others wait for ever.", "stock.py:3"],
  ["`format_price` never checks missing keys", "Any amount fails.", "prices.py:2"],
  ["`KeyError` is gone", "Nothing tells of the failure.", "stock.py:3"],
  ["Raises `LookupError` for a shelf", "That fails.", "stock.py:3"],
  ["`SIGNS` has the wrong key in `format_price`", "Any amount fails.", "prices.py:2"],
])("%j, said of stock.py, stands at its own lines", async (title, why, place) => {
  expect(places(await reviewWith([[stated(inStock, { title, why })]]))).toEqual([place]);
});

test.each([
  // Its names stand close by, but not on the lines.
  [3, "`math.floor` rounds debts the wrong way", "A debt of 1.5 gives 2.", 8],
  [6, "`surcharge` is read too early", "It may be stale.", 7],
  // It says which function it is about.
  [3, "The rate is applied twice", "The rate is applied again in the `total` function.", 8],
  [3, "`RATE` is a percentage", "It is taken for a factor in `total`.", 3],
  [3, "The `rate` is a percentage", "It is taken for a factor in `total`.", 3],
  [3, "abs(20) is too much in total", "Every sum given in `total` is wrong.", 3],
  [3, "PayPal's rate is applied twice", "The rate is applied again in the `total` function.", 8],
  // The lines of a function that it names, or that the change wrote, need hold none of its words.
  [6, "`total` loses precision", "Large sums drift.", 6],
  [8, "`weight` can be negative", "Then customers are paid.", 8],
])("a claim at line %i, %j, stands where its words point", async (from, title, why, line) => {
  const old = `import math\n\nRATE = 2\n\ndef total(order):\n    weight = order.weight\n    extra = order.surcharge\n    return extra\n`;
  const mended = old
    .replace("RATE = 2", "RATE = abs(20) or 'PayPal'")
    .replace("return extra", "return math.floor(RATE * extra)");
  const { change, operator } = await changeInMemory({ "fees.py": old }, { "fees.py": mended });
  const findings = [stated({ file: "fees.py", from, to: from }, { title, why })];
  const model = scriptedModel(({ schema }, call) => ({ ...emptyReply(schema), ...(!call && { findings }) }));
  const review = await reviewChange(change, { operator, model, trustModel: true, stages: { fixes: false } });
  expect(places(review)).toEqual([`fees.py:${line}`]);
});

test("a claim moves to where its names are now, and not to where they were removed", async () => {
  const files = { ...head, "prices.py": `${head["prices.py"]}\n\ndef label(cents):\n    return str(cents)\n` };
  const claim = stated(inStock, { title: "Needless `str(cents)` in a label", why: "It is slow." });
  expect(places(await reviewWith([[claim]], {}, files))).toEqual(["prices.py:9"]);
  const removal = stated(inStock, { title: "Removing `str(cents)` breaks prices", why: "They fail." });
  const kept = { ...head, "prices.py": `${head["prices.py"]}\n\ndef label(text):\n    return str(text)\n` };
  expect(places(await reviewWith([[removal]], {}, kept))).toEqual(["prices.py:2"]);
});

test("an unchanged line does not keep a claim on another function, just because its file fits", async () => {
  const words = { title: "An empty stock is not handled", why: "The `format_price` function does not allow for it." };
  const claim = stated({ file: "stock.py", from: 4, to: 4 }, words);
  expect(places(await reviewWith([[claim]]))).toEqual(["prices.py:2"]);
});

test("a changed line keeps a claim whose evidence shows the code that it names", async () => {
  const claim = stated(inStock, {
    title: "`format_price` does not expect a flag",
    why: "It fails.",
    evidence: [inPrices],
  });
  expect(places(await reviewWith([[claim]]))).toEqual(["stock.py:3"]);
});

test("a claim on a cause may name only its consumer, and only evidence that bears on it is kept", async () => {
  const claim = stated(inStock, {
    title: "`place_order` charges anyway",
    why: "It cannot tell.",
    evidence: [inPrices, inCheckout],
  });
  const { findings } = await reviewWith([[], [claim]]);
  expect(findings[0].evidence.map(({ path }) => path)).toEqual(["stock.py", "checkout.py"]);
});

test("a repeat is skipped, and a second in a row ends the list as it streams", async () => {
  const [first, other] = [stated(inStock), stated(inPrices, { title: "Wrong key", why: "No amount is in the table." })];
  expect(await reviewWith([[first, first, other]])).toMatchObject({ findings: [{}, {}], notes: [] });
  const looping = await reviewWith([[first, first, first, other]]);
  expect(looping).toMatchObject({
    findings: [{ path: "stock.py" }],
    notes: [expect.stringContaining("repeat itself")],
  });

  const { enough } = looping.requests[0];
  const start = (count) => `{"summary":"x","findings":${JSON.stringify(Array(count).fill(first)).slice(0, -1)}`;
  expect([start(2), start(3).slice(0, -1), start(3)].map(enough)).toEqual([false, false, true]);

  const { change, operator } = await changeInMemory(base, head);
  const model = scriptedModel(({ schema }) => emptyReply(schema));
  const complete = async (request) => ({
    ...(await model.complete(request)),
    ...(request.schema.properties.summary && { text: start(3), stopped: true }),
  });
  const stopped = await reviewChange(change, { operator, model: { ...model, complete }, trustModel: true });
  expect(stopped).toMatchObject({ status: "complete", verdict: "needs-human", findings: [{ path: "stock.py" }] });
});

test("the same words at two places are one finding", async () => {
  const words = { title: "Wrong result for cents", why: "An item fails." };
  const { findings } = await reviewWith([[stated(inStock, words), stated(inPrices, words)]]);
  expect(findings).toMatchObject([{ evidence: [{ path: "stock.py" }, { path: "prices.py", alike: true }] }]);
});

test.each([
  ["An item that is absent fails without a word.", 1],
  ["Nobody rounds the cents.", 2],
])("one title at two places, for the reason %j, makes %i", async (why, count) => {
  const first = stated(inStock, { title: "Missing check", why: "An absent item fails quietly." });
  expect((await reviewWith([[first, stated(inPrices, { title: first.title, why })]])).findings).toHaveLength(count);
});

test("a claim that restates a proven finding joins it, and another fault on its line does not", async () => {
  const files = { "app.yaml": "port: 1\nport: 2\n" };
  const at = { file: "app.yaml", from: 2 };
  const [proven] = (await reviewWith([], {}, files)).findings;
  const again = stated(at, { title: proven.title, why: "One of them is lost.", severity: proven.severity });
  const other = stated(at, { title: "Privileged number", why: "Binding fails unless root." });
  expect((await reviewWith([[again, other]], {}, files)).findings.map(({ source }) => source).sort()).toEqual([
    "model",
    "rule",
  ]);
});

test("a blank line that a restatement cites does not become evidence", async () => {
  const files = { "app.yaml": "port: 1\nport: 2\n\nhost: a\n" };
  const [proven] = (await reviewWith([], {}, files)).findings;
  const same = { title: proven.title, severity: proven.severity, evidence: [{ file: "app.yaml", from: 2, to: 2 }] };
  const { findings } = await reviewWith([[stated({ file: "app.yaml", from: 3 }, same)]], {}, files);
  expect(findings.map(({ evidence }) => evidence)).toEqual([proven.evidence]);
});

test("after a look-up a claim can be regraded with evidence, reworded or withdrawn", async () => {
  const first = [stated(inStock, { severity: "low" })];
  const regraded = await reviewWith([first, [{ id: 1, severity: "critical", evidence: [inCheckout] }]]);
  expect(regraded.findings).toMatchObject([
    { severity: "critical", scope: "repo", evidence: [{}, { path: "checkout.py" }] },
  ]);
  const words = { id: 1, title: "Sold-out orders are charged", why: "Nobody reads the flag.", severity: "low" };
  expect((await reviewWith([first, [stated(inStock, words)]])).findings).toMatchObject([{ title: words.title }]);
  expect((await reviewWith([first, [{ id: 1, severity: "withdrawn", evidence: [] }]])).findings).toEqual([]);
  expect(regraded.requests.at(-1).schema.properties.verdicts).toBeUndefined();
  // An id on another fault erases nothing.
  expect((await reviewWith([first, [stated(inPrices, words)]])).findings).toHaveLength(2);
});

test("a fault that predates the change is marked, but never on a line that the change wrote", async () => {
  const old = [
    stated({ file: "stock.py", from: 4 }, { old: true }),
    stated(inPrices, { title: "Wrong key", old: true }),
  ];
  expect(
    (await reviewWith([old])).findings.map(({ predates, why }) => [predates, why.includes("before the change")]),
  ).toEqual([
    [undefined, false],
    [true, true],
  ]);
});

test("a reason that only repeats the title is left out", async () => {
  const words = { title: "An absent item goes unnoticed", why: "An absent item goes unnoticed." };
  const whyAt = async (from) =>
    (await reviewWith([[stated({ file: "stock.py", from }, { ...words, old: true })]])).findings[0].why;
  expect([await whyAt(3), await whyAt(4)]).toEqual(["", "This was so before the change."]);
  const elsewhere = stated(inPrices, { ...words, why: "An absent item goes unnoticed by callers." });
  expect((await reviewWith([[stated(inStock, words), elsewhere]])).findings).toHaveLength(1);
});

test("a verdict is not asked in sight of how sure the model was", async () => {
  const { requests } = await reviewWith([
    [stated(inStock)],
    [stated(inPrices, { title: "Wrong key", why: "It fails." })],
  ]);
  const { messages, schema } = requests.at(-1);
  expect(schema.properties.verdicts).toBeDefined();
  expect(
    messages.filter(({ role }) => role === "assistant").map(({ content }) => content.match(/"id"|"sure"/g)),
  ).toEqual([['"id"'], ['"id"']]);
});

test("a range that is slightly off is trimmed, and the last turn is named", async () => {
  const { change, operator } = await changeInMemory(
    { ...base, ".proofmark/config.json": '{"limits":{"steps":1}}' },
    head,
  );
  const model = scriptedModel(({ schema }, call) => ({
    ...emptyReply(schema),
    ...(call
      ? { calls: [{ tool: "search", text: "shelf" }] }
      : { findings: [stated({ file: "prices.py", from: 7, to: 8 })] }),
  }));
  expect(places(await reviewChange(change, { operator, model, trustModel: true }))).toEqual(["prices.py:5"]);
  expect(model.requests.map(({ messages }) => messages.at(-1).content.includes("last turn"))).toEqual([
    false,
    false,
    true,
    false,
  ]);
});

test("a model that failed its check describes and suspects, and is asked for no verdict", async () => {
  const review = await reviewWith([[{ at: inStock, title: "Callers cannot tell" }]], { trustModel: false });
  expect(review).toMatchObject({
    findings: [],
    unconfirmed: [{ title: "Callers cannot tell" }],
    notes: [expect.stringContaining("use Qwen3.5-4B")],
  });
  expect(review.requests.map(({ schema }) => Object.keys(schema.properties).join())).toEqual([
    "summary,findings",
    "findings,calls",
  ]);
  expect(review.requests[0].messages.at(-1).content).toMatch(/^Description: Tidy the shop\nShow signs\n\n## /);
});

test.each([
  ['It fails. It reads req["id"] first', 400, 'It fails. It reads req["id"] first'],
  ["The handler crashes, since it reads req[", 400, "The handler crashes."],
  ["It fails on an empty list. It then reads `ite", 45, "It fails on an empty list."],
  ["The key is read before it is che", 32, "The key is read before it is."],
  ["The owner check uses != instead of ==", 160, "The owner check uses != instead of =="],
  ["Replace < with <=", 160, "Replace < with <="],
  ["The total needs +=, not =", 160, "The total needs +=, not ="],
  ["Anyone passes, since it tests role == ", 160, "Anyone passes."],
  ["The file is emptied, since it has mode=", 160, "The file is emptied."],
  ["It keeps the state, which is th", 31, "It keeps the state."],
])("%j is shown whole, or up to a place where it can end", (text, bound, shown) => {
  expect(wholeText(text, bound)).toBe(shown);
});
