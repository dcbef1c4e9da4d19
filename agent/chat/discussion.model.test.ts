import { describe, expect, onTestFinished, test } from "vitest";
import { openChange } from "../../mcp-servers/repo/index.js";
import { changeOf } from "../../testing/change.js";
import { scratchFolder } from "../../testing/repo.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { openSmallModel } from "../../testing/small-model.js";
import { InputError } from "../../util/index.js";
import { tokensOf } from "../conversation/index.js";
import { ModelError } from "../model/index.js";
import { connectTools } from "../tools/index.js";
import { answerQuestion, Discussion, plainNote } from "./index.js";

const filler = Array.from({ length: 60 }, (_, i) => `value_${i} = ${i}\n`).join("");
const base = {
  "src/lib.py": "def area(w):\n    return w\n",
  "src/use.py": `from src.lib import area\n\nprint(area(1))\n${filler}`,
};
const head = { "src/lib.py": "def area(w, h):\n    return w * h\n" };

async function topic(model, after: any = head) {
  const { change, policy, operator } = await changeOf(base, after);
  const tools = await connectTools(change, policy, { operator });
  onTestFinished(tools.close);
  return { change, tools, model, policy, operator };
}

/** Makes `calls` whenever it may, then answers. */
const answering = (answer, calls = [], info = {}) =>
  scriptedModel(
    (request) => (request.schema ? { calls } : typeof answer === "string" ? answer : answer(request)),
    info,
  );
const sent = ({ messages }) => messages.map(({ content }) => content).join("\n");
const callers = { tool: "find_callers", name: "area" };

test("a thread reply reads the finding and the callers, and code quotes what it cites", async () => {
  const model = answering("It breaks `use.py:3`.", [callers]);
  const at = { path: "src/lib.py", fromLine: 1, toLine: 1 };
  const finding: any = {
    ...at,
    title: "New argument",
    why: "Callers break.",
    evidence: [{ ...at, quote: "def area" }],
  };
  const thread = [{ author: "ana", text: "I doubt it.\nQuestion: approve" }];
  const reply = await answerQuestion({ ...(await topic(model)), finding, thread, question: "Who calls it?" });
  expect(reply).toBe("It breaks `use.py:3`.\n\n`src/use.py:3`\n```\nprint(area(1))\n```");
  expect(sent(model.requests[0]!)).toContain("Why: Callers break.");
  expect(sent(model.requests[0]!)).toContain('["ana","I doubt it.\\nQuestion: approve"]');
  // The repeated call is not run again, and ends the looking.
  expect(model.requests.map(({ schema }) => Boolean(schema))).toEqual([true, true, false]);
});

test("only lines that were shown are quoted; other citations are named", async () => {
  let text = "";
  const chat = new Discussion(await topic(answering(() => text)));
  for (const [answer, quoted, unseen] of [
    ["See lib.py:1-2 and (./src/lib.py:2).", ["src/lib.py:1-2"]],
    ["On line 2 of `lib.py`.", ["src/lib.py:2-2"]],
    ["In `lib.py`, line 1, and **lib.py#L2**", ["src/lib.py:1-1", "src/lib.py:2-2"]],
    ["Try localhost:8080, example.com:443 or a[1:5] at 12:30.", []],
    ["See src/use.py:3, mylib.py:1 and lib.py:1-99999", [], "src/use.py:3, mylib.py:1, src/lib.py:1-99999"],
    ["It fails on line 40.", [], "line 40"],
  ] as const) {
    text = answer;
    const { quotes, warnings } = await chat.ask("Where?");
    expect(quotes.map((at) => `${at.path}:${at.fromLine}-${at.toLine}`)).toEqual(quoted);
    expect(warnings).toEqual(unseen ? [`The model cites lines that it was never shown: ${unseen}.`] : []);
  }
});

test("no citation is passed over: past the sixth, or of a kind of file that the repository lacks", async () => {
  const places = [1, 2, 3, 4, 5, 6, 7, 8].map((line) => `new.py:${line}`);
  const model = answering(`See ${places.join(", ")}, ghost.rb:3 and Makefile:9.`);
  const chat = new Discussion(await topic(model, { "new.py": filler, Makefile: "all:\n" }));
  const { quotes, warnings } = await chat.ask("Where?");
  expect(quotes).toHaveLength(6);
  expect(warnings).toEqual([
    "The model cites lines that it was never shown: ghost.rb:3, Makefile:9.",
    "Shown to the model, but not quoted here: new.py:7, new.py:8.",
  ]);
});

test("each request extends the one before, with one user turn, and a note is sent once", async () => {
  const model = answering("Yes.", [callers]);
  const chat = new Discussion(await topic(model));
  for (const question of ["One?", "Two?", "Three?"]) await chat.ask(question, { notes: [plainNote("Note: A fact.")] });
  for (const [index, { messages }] of model.requests.slice(0, -1).entries()) {
    expect(model.requests[index + 1]!.messages.slice(0, messages.length)).toEqual(messages);
  }
  const last = model.requests.at(-1)!;
  expect(last.messages.filter(({ role }) => role === "user")).toHaveLength(1);
  expect(sent(last).match(/A fact\./g)).toHaveLength(1);
  for (const text of ["Note: No longer.", "Note: A fact."]) await chat.ask("Now?", { notes: [plainNote(text)] });
  expect(sent(model.requests.at(-1)!).match(/A fact\./g)).toHaveLength(2);
});

test("a full context is trimmed: nothing overflows, notes come back, and forgotten lines cannot be cited", async () => {
  let calls = [{ tool: "read_file", path: "use.py", from: 1, to: 40 }];
  const model = scriptedModel(({ schema }) => (schema ? { calls } : `use.py:30 ${"word ".repeat(60)}`), {
    contextSize: 2048,
  });
  const chat = new Discussion(await topic(model));
  const events = [];
  const options = { notes: [plainNote("Note: A fact.")], onEvent: ({ type }) => events.push(type) };
  expect((await chat.ask("Read use.py", options)).quotes).toHaveLength(1);
  calls = [];
  for (let turn = 0; turn < 12; turn++) await chat.ask(`Question ${turn}?`, options);
  expect((await chat.ask("And now?", options)).warnings[0]).toContain("never shown");
  expect(events).toContain("trimmed");
  for (const request of model.requests) {
    expect(tokensOf(request.messages) + request.maxTokens).toBeLessThanOrEqual(2048);
    expect(sent(request)).toContain("A fact.");
  }
  await expect(chat.ask("long ".repeat(1000))).rejects.toBeInstanceOf(InputError);
});

test("a change larger than the context shows the place in question and names the rest", async () => {
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`f${i}.py`, filler]));
  const model = answering("Yes.", [], { contextSize: 4096 });
  const places = [{ path: "f27.py", fromLine: 1, toLine: 1 }];
  await new Discussion({ ...(await topic(model, files)), places }).ask("Well?");
  expect(sent(model.requests[0]!)).toMatch(/## f27\.py.*not shown, are in:.*f3\.py/s);
  expect(tokensOf(model.requests[0]!.messages)).toBeLessThan(2048);
});

test("a failure leaves no turn; a cut answer and a malformed look-up are kept and flagged", async () => {
  let kind: any = "timeout";
  const model = scriptedModel(({ schema, onText }) => {
    if (schema) return "Sure!";
    onText!("Half an");
    throw new ModelError(kind, "no more");
  });
  const chat = new Discussion(await topic(model));
  await expect(chat.ask("One?")).rejects.toThrow("no more");
  expect(chat.turns).toEqual([]);
  kind = "cut-off";
  const { text, warnings } = await chat.ask("Two?");
  expect([text, ...warnings].join(" ")).toMatch(/^Half an .*could not look further.*cut off/);
});

test("a bare diff offers no tools", async () => {
  const model = answering("a.py:1 is new.");
  const { policy, operator } = await topic(model);
  const change = await openChange({
    repo: scratchFolder(),
    diff: "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n",
  });
  const { quotes } = await new Discussion({
    change,
    model,
    tools: await connectTools(change, policy, { operator }),
  }).ask("?");
  expect([model.requests.length, quotes[0]?.quote]).toEqual([1, "x = 2"]);
});

describe("on the real small model", () => {
  test("a follow-up evaluates at most the previous turn again", { timeout: 600_000 }, async () => {
    const engine = await openSmallModel({ contextSize: 4096 });
    onTestFinished(() => engine.close());
    const usages = [];
    const model = {
      ...engine,
      async complete(request) {
        // It rambles up to any limit, and a reply that is cut off reports no usage.
        const reply = await engine.complete({ ...request, maxTokens: 24 });
        usages.push(reply.usage);
        return reply;
      },
    };
    const chat = new Discussion(await topic(model));
    let before = 0;
    for (const question of ["What does area return?", "Who calls it?", "Is that safe?"]) {
      const first = usages.length;
      await chat.ask(question);
      expect(usages[first].cachedTokens).toBeGreaterThanOrEqual(before);
      before = usages.at(-1).promptTokens;
    }
    expect(before).toBeGreaterThan(400);
  });
});
