import { expect, test } from "vitest";
import { changeInMemory } from "../../testing/change.js";
import { memoryStore } from "../../testing/memory-store.js";
import { reviewerReply, stated } from "../../testing/reviewer.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { reviewChange } from "../run.js";

const small = { ".proofmark/config.json": '{"limits":{"unitTokens":700}}' };
const filler = (name, count = 60) =>
  Array.from({ length: count }, (_, i) => `export const ${name}${i} = ${i};\n`).join("");
const producer = `export function waitSeconds() {\n  return 30;\n}\n${filler("a")}`;
const consumer = `import { waitSeconds } from "./a.js";\n${filler("z")}export const later = (run) => setTimeout(run, waitSeconds());\n`;
const first = ({ messages }) => messages[1]?.content ?? messages[0].content;
const isLastPass = (request) => first(request).includes("where the parts meet");

async function run(base, head, script = (request) => reviewerReply(request), more = {}) {
  const { change, operator } = await changeInMemory({ ...small, ...base }, head, "Wait before running");
  const model = scriptedModel(script);
  const review = await reviewChange(change, {
    operator,
    model,
    trustModel: true,
    stages: { analyzers: false },
    ...more,
  });
  return { review, questions: [...new Set(model.requests.map(first))] };
}

test("each part sees a map, a last pass sees where they meet, and the intent is weighed with the findings", async () => {
  const script = (request) =>
    isLastPass(request) && request.messages.length === 2
      ? {
          findings: [
            stated(
              { file: "z.js", from: 62 },
              { title: "Seconds are taken as milliseconds", evidence: [{ file: "a.js", from: 1, to: 2 }] },
            ),
          ],
        }
      : reviewerReply(request);
  const store = memoryStore();
  const { review, questions } = await run({}, { "a.js": producer, "z.js": consumer }, script, { store });
  expect(questions).toHaveLength(4);
  expect(questions.find((text) => text.includes("## a.js"))).toContain("Also changed, not shown:\nz.js (new)");
  expect(questions[2]).toMatch(/a\.js \(new\).*It changes some code.*2\+ {2}return 30;.*62\+export const later/s);
  expect(questions[2]).not.toContain("z30");
  expect(questions[3]).toContain("- Seconds are taken as milliseconds");
  expect(review).toMatchObject({ status: "complete", findings: [{ path: "z.js", scope: "repo" }] });

  const again = await run({}, { "a.js": producer, "z.js": consumer }, script, { store });
  expect([again.questions, again.review.findings]).toEqual([[], review.findings]);
});

test("one cause that two parts raise is one finding", async () => {
  const words = { title: "Seconds are taken as milliseconds", why: "The wait is far too short." };
  const claims = [
    { path: "a.js", on: "return 30", ...words },
    { path: "z.js", on: "setTimeout", ...words },
  ];
  const { review } = await run({}, { "a.js": producer, "z.js": consumer }, (request) => reviewerReply(request, claims));
  expect(review.findings.map(({ evidence }) => evidence.map(({ path }) => path).sort())).toEqual([["a.js", "z.js"]]);
});

test("the model says which findings in other words have one cause, and the graver is kept", async () => {
  const claims = [
    {
      path: "a.js",
      on: "return 30",
      title: "The unit is wrong",
      why: "Callers expect milliseconds.",
      severity: "medium",
    },
    { path: "z.js", on: "setTimeout", title: "It fires too soon", why: "Nothing waits half a minute." },
  ];
  const { review } = await run({}, { "a.js": producer, "z.js": consumer }, (request) =>
    request.schema.properties.same
      ? {
          same: [
            { finding: 1, as: 2 },
            { finding: 2, as: 1 },
          ],
        }
      : reviewerReply(request, claims),
  );
  expect(review.findings).toMatchObject([
    { title: "It fires too soon", evidence: [{ path: "z.js" }, { path: "a.js" }] },
  ]);
});

test("a last pass that runs out of room leaves the review incomplete", async () => {
  const { change, operator } = await changeInMemory(small, { "a.js": producer, "z.js": consumer });
  const model = scriptedModel((request) => reviewerReply(request));
  const complete = async (request) => ({ ...(await model.complete(request)), outOfRoom: isLastPass(request) });
  const review = await reviewChange(change, { operator, model: { ...model, complete }, trustModel: true });
  expect(review).toMatchObject({ status: "incomplete", failures: ["the model's reply ran out of room"] });
});

test("respacing, a renaming and a move are summarised, and what only looks like them is not", async () => {
  const block = filler("moved", 10);
  const { questions } = await run(
    {
      "spaced.js": "if (a) {\n  run(1,2);\n}\n",
      "text.js": 'say("a b");\n',
      "pattern.js": "test(/^[a-z]+$/);\n",
      "order.js": "oldName(1);\nerase();\n",
      "split.js": "function f() {\n  return g();\n}\n",
      "indented.py": "if a:\n    run({\n    })\n    stop()\n",
      "lib.js": "export function oldName() {}\n",
      "user.js": "oldName(1);\n",
      "other.js": "guardAdmin(1);\n",
      "from.js": `stay();\n${block}`,
    },
    {
      "spaced.js": "if (a) {\n    run(1, 2);\n}\n",
      "text.js": 'say("a  b");\n',
      "pattern.js": "test(/^[a-z ]+$/);\n",
      "order.js": "erase();\nnewName(1);\n",
      "split.js": "function f() {\n  return\n  g();\n}\n",
      "indented.py": "if a:\n    run({\n    })\nstop()\n",
      "lib.js": "export function newName() {}\n",
      "user.js": "newName(1);\n",
      "other.js": "guardLogin(1);\n",
      "from.js": "stay();\n",
      "to.js": block + filler("t"),
    },
  );
  const shown = questions.filter((text) => !text.includes("where the parts meet")).join("\n");
  expect([...shown.matchAll(/^## (\S+)\n(?:1 .*\n)?-\[/gm)].map(([, path]) => path).sort()).toEqual([
    "from.js",
    "spaced.js",
    "user.js",
  ]);
  expect(shown).toContain("only follow the renaming of oldName to newName");
  expect(shown).toContain("moved unchanged to to.js");
});

test.each([
  ["as it was", (body) => body, true],
  ["one level deeper", (body) => body.replace(/^(?=.)/gm, "    "), true],
  ["with a line taken out of its branch", (body) => body.replace("        erase()", "    erase()"), false],
])("Python that is moved %s", async (_, moved, isUnchanged) => {
  const body = `${"    step()\n".repeat(6)}    if allowed:\n        log()\n        erase()\n`;
  const { questions } = await run(
    { "from.py": `def old():\n    stay()\n${body}` },
    { "from.py": "def old():\n    stay()\n", "to.py": `def new():\n${moved(body)}`, "a.js": filler("a", 80) },
  );
  expect(questions.join().includes("moved unchanged to to.py")).toBe(isUnchanged);
});
