import { expect, onTestFinished, test, vi } from "vitest";
import { scriptedModel } from "../../testing/scripted-model.js";
import { checkCases, checkModel } from "./index.js";
import { checkAnswer } from "./testing/check-answer.js";

const answering = (saysBuggy: (index: number) => boolean) =>
  scriptedModel(() => Object.fromEntries(checkCases.map(({ name }, i) => [name, saysBuggy(i) ? "buggy" : "correct"])));
const withSlips = (count: number) => (index: number) => (checkCases[index].verdict === "buggy") !== index < count;

function memoryStore() {
  const values = new Map();
  return { values, get: async (_, key) => values.get(key), put: async (_, key, value) => void values.set(key, value) };
}

test("two slips pass and three do not", async () => {
  expect(await checkModel(answering(withSlips(2)))).toEqual({
    passed: true,
    detail: expect.stringContaining("10 of 12"),
  });
  expect((await checkModel(answering(withSlips(3)))).passed).toBe(false);
});

test("no repeating pattern of up to four answers passes, nor one change of mind", async () => {
  const patterns: ((index: number) => boolean)[] = [];
  for (const period of [1, 2, 3, 4]) {
    for (let bits = 0; bits < 2 ** period; bits++) patterns.push((i) => Boolean((bits >> (i % period)) & 1));
  }
  for (const turn of checkCases.keys())
    patterns.push(
      (i) => i < turn,
      (i) => i >= turn,
    );
  for (const pattern of patterns) expect((await checkModel(answering(pattern))).passed).toBe(false);
});

test.each([
  [true, 1],
  [false, 2],
])("a model known by its weights (%s) is asked %i times in two days, never from a cache", async (pinned, times) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const model = scriptedModel(({ messages }) => checkAnswer(messages), { pinned });
  const store = memoryStore();
  for (const hours of [0, 23, 2]) {
    vi.setSystemTime(Date.now() + hours * 3600_000);
    expect((await checkModel(model, store)).passed).toBe(true);
  }
  expect(model.requests.map(({ fresh }) => fresh)).toEqual(Array(times).fill(true));
});

test("another model does not inherit a pass", async () => {
  const store = memoryStore();
  await checkModel(
    scriptedModel(({ messages }) => checkAnswer(messages), { id: "good" }),
    store,
  );
  expect(
    (
      await checkModel(
        answering(() => true),
        store,
      )
    ).passed,
  ).toBe(false);
});

test("a malformed reply is an error, and nothing is stored", async () => {
  const store = memoryStore();
  await expect(
    checkModel(
      scriptedModel(() => "All fine."),
      store,
    ),
  ).rejects.toMatchObject({ kind: "malformed" });
  expect(store.values.size).toBe(0);
});
