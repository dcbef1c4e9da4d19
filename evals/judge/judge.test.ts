import { expect, it } from "vitest";
import { checkAnswer } from "../../agent/model/testing/check-answer.js";
import { scratchFolder } from "../../testing/repo.js";
import { type Script, scriptedModel } from "../../testing/scripted-model.js";
import { loadDataset } from "../aacr/dataset.js";
import { scoresSummary } from "../report/index.js";
import { compareRuns, scoreRuns } from "../score/index.js";
import { judgeReply, shopDataset } from "../testing/dataset.js";
import { judgeRuns, loadJudged } from "./index.js";

async function setUp(script: Script = judgeReply, contextSize = 32_768) {
  const { folder, repos } = shopDataset();
  const pull = { ...(await loadDataset(folder, "positive", ""))[0]!, clones: { folder: repos, fetch: false } };
  const judge = scriptedModel(script, { contextSize });
  const entries = new Map();
  const store: any = {
    get: async (_: string, key: string) => entries.get(key),
    put: async (_: string, key: string, value: unknown) => entries.set(key, value),
  };
  const at = { path: "price.js", fromLine: 2, toLine: 2 };
  return {
    judge,
    runOf: (system: string, texts: string[], more = {}): any => ({
      system,
      folder: scratchFolder(),
      cases: [pull],
      results: new Map([
        [pull.id, { id: pull.id, status: "complete", comments: texts.map((text) => ({ at, text, ...more })) }],
      ]),
    }),
    judgeAll: (runs: any[], trustJudge = true) => judgeRuns(runs, { judge, store, trustJudge, seed: 1, log() {} }),
    score: async (run: any) => (await scoreRuns([run], { judged: await loadJudged([run.folder]) })).scores[0]!,
  };
}

it("asks once for pooled runs, and shows nothing of who wrote what", async () => {
  const { judge, runOf, judgeAll } = await setUp();
  const texts = (letter: string) => [...Array(12).keys()].map((index) => `${letter}${index}`).concat("both");
  await judgeAll([runOf("ALPHA", texts("a"), { ruleId: "ALPHA", severity: "critical" }), runOf("BETA", texts("b"))]);
  expect(judge.requests).toHaveLength(1);
  const prompt = judge.requests[0]!.messages[1]!.content;
  expect(prompt).not.toMatch(/ALPHA|BETA|critical/);
  expect(prompt).toContain("## price.js\n1 export function price(net) {\n-  const rate = 1.2;\n2+  const rate = 100;");
  expect(prompt.match(/^Comment \d+ \(price.js:2-2\): (a\d+|b\d+|both)$/gm)).toHaveLength(25);
  expect(prompt).toMatch(/: b\d.*: a\d/s);
});

it("makes a new run pay only for new comments, and knows a repeat of an old one", async () => {
  const { judge, runOf, judgeAll, score } = await setUp((request, call) => {
    const reply = judgeReply(request);
    return call ? { ...reply, verdicts: [{ ...reply.verdicts[0], repeats: 1 }] } : reply;
  });
  await judgeAll([runOf("old", ["Too high."])]);
  await judgeAll([runOf("same", ["Too high."])]);
  expect(judge.requests).toHaveLength(1);
  const run = runOf("new", ["Too high.", "Much too high."]);
  await judgeAll([run]);
  expect(judge.requests[1]!.messages[1]!.content).toMatch(/# Comments to judge\n\nComment 2 .*: Much too high.$/);
  expect((await score(run)).judged).toEqual({ matches: 1, serious: 1, good: 0, minor: 0, wrong: 0 });
});

it.each([
  ["together", [[0, 1]], false],
  ["one after the other", [[0], [0, 1]], false],
  ["apart", [[0], [1], [0, 1]], true],
])("warns that serious faults may count twice only for runs judged apart: %s", async (_, sittings, warns) => {
  const { runOf, judgeAll } = await setUp();
  const runs = [runOf("one", ["Too high."]), runOf("other", ["Too high. By far."])];
  for (const sitting of sittings) await judgeAll(sitting.map((index) => runs[index]));
  const all = await compareRuns(runs[0], runs[1], { judged: await loadJudged(runs.map(({ folder }) => folder)) });
  expect(all.scores.map(({ judged }) => judged?.serious)).toEqual([1, 1]);
  expect(scoresSummary(all).notes.some((note) => note.includes("may count twice"))).toBe(warns);
});

it("counts the incomplete reviews of a comparison among the pull requests that it shows", async () => {
  const { runOf } = await setUp();
  const [wide, narrow] = [runOf("wide", []), runOf("narrow", [])];
  wide.cases.push({ ...wide.cases[0], id: "extra" });
  wide.results.set("extra", { id: "extra", status: "incomplete", comments: [], failures: ["timeout"] });
  Object.assign(narrow.results.get(narrow.cases[0].id), { status: "incomplete", failures: ["timeout"] });
  const [table] = scoresSummary(await compareRuns(wide, narrow, {})).tables;
  expect(table!.rows).toContainEqual(["Incomplete reviews", "0", "1", ""]);
});

it.each([
  ["Too high.", { cites: [{ path: "cart.js", fromLine: 41, toLine: 41 }] }],
  ["Too high for cart.js:41.", {}],
])("shows the lines that a comment cites in another file: %s", async (text, more) => {
  const { judge, runOf, judgeAll } = await setUp();
  await judgeAll([runOf("run", [text], more)]);
  expect(judge.requests[0]!.messages[1]!.content).toMatch(/## cart.js\n26 [^#]*41 export const total/);
});

it("gives more code once", async () => {
  const more = { read: [{ path: "cart.js", from: 41, to: 99 }], search: ["net * rate"], verdicts: [] };
  const { judge, runOf, judgeAll } = await setUp((request, call) => (call ? judgeReply(request) : more));
  expect(await judgeAll([runOf("run", ["Too high."])])).toBe(true);
  expect(judge.requests[0]!.messages[1]!.content).not.toContain("CALLER");
  expect(judge.requests[1]!.messages.at(-1)!.content).toMatch(/CALLER.*price.js:3: return net \* rate/s);
});

it("splits comments that do not fit its context", async () => {
  const { judge, runOf, judgeAll, score } = await setUp(judgeReply, 4000);
  const run = runOf(
    "run",
    Array.from({ length: 20 }, (_, index) => `Comment text ${index}`),
  );
  await judgeAll([run]);
  expect(judge.requests.length).toBeGreaterThan(1);
  expect((await score(run)).judged?.wrong).toBe(20);
});

it("leaves out every judged figure when a verdict is missing", async () => {
  const { judge, runOf, judgeAll, score } = await setUp(() => ({ read: [], search: [], verdicts: [] }));
  const run = runOf("run", ["Too high."]);
  expect(await judgeAll([run])).toBe(false);
  expect(judge.requests).toHaveLength(2);
  const { counts, figures } = await score(run);
  expect([counts.unjudged, figures.precision, figures.recall]).toEqual([1, undefined, undefined]);
});

it("refuses a judge that fails the first-use check", async () => {
  const { runOf, judgeAll } = await setUp(({ messages }: any) => checkAnswer(messages, true));
  await expect(judgeAll([runOf("run", ["Too high."])], false)).rejects.toThrow(/failed its first-use check/);
});
