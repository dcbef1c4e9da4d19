import { expect, onTestFinished, test, vi } from "vitest";
import { memoryStore } from "../../../testing/memory-store.js";
import { scriptedModel } from "../../../testing/scripted-model.js";
import { cutOff } from "../../model/failures.js";
import { checkAnswer, checkCaseOf } from "../../model/testing/check-answer.js";
import { checkCases } from "./cases.js";
import { checkModel, standingOf } from "./check.js";

const answering = (objects: (index: number) => boolean, info = {}) =>
  scriptedModel(({ messages }) => checkAnswer(messages, objects(checkCases.indexOf(checkCaseOf(messages)))), info);
const withSlips = (count: number) => (index: number) => checkCases[index].faulty !== index < count;
const thinker = (mode = "auto") => ({ engine: "vllm", canThink: true, thinking: { mode, tokens: 300 } });

test("two slips pass and three do not, whether they are misses or false alarms", async () => {
  expect(await checkModel(answering(withSlips(2)))).toMatchObject({
    passed: true,
    detail: "10 of 12 small changes judged right, with 1 missed and 1 false alarm; 10 are needed",
  });
  expect(await checkModel(answering(withSlips(3)))).toMatchObject({
    passed: false,
    advice: expect.stringContaining("Qwen3.5-4B"),
  });
});

test.each([
  ["qwen3.5:4b", "use Qwen3.5-9B or"],
  ["qwen3.5:9b", "use Qwen3.8-27B or"],
  ["Qwen_Qwen3.5-9B-Q4_K_M", "use Qwen3.8-27B or"],
  ["qwen3.8:27b", "use another model"],
])("after %s fails, the advice is to %s", async (name, advice) => {
  expect((await checkModel({ ...answering(withSlips(3)), name })).advice).toContain(advice);
});

test.each([true, false])("a model that always says %s gets half", async (always) => {
  expect((await checkModel(answering(() => always))).detail).toMatch(/^6 of 12/);
});

test("twins differ in one line, and some cases span files", () => {
  for (const [index, one] of checkCases.slice(0, 6).entries()) {
    const twin = checkCases[index + 6];
    expect([twin.title, twin.faulty, twin.base]).toEqual([one.title, !one.faulty, one.base]);
    expect([...twin.head.values()].join().replace(twin.at.text, one.at.text)).toBe([...one.head.values()].join());
  }
  expect(checkCases.filter(({ head }) => head.size > 1)).toHaveLength(4);
});

test.each([
  [true, 1],
  [false, 2],
])("a model known by its weights (%s) is checked %i times in two days, never from a cache", async (pinned, times) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const model = answering(withSlips(0), { pinned });
  const store = memoryStore();
  for (const hours of [0, 23, 2]) {
    vi.setSystemTime(Date.now() + hours * 3600_000);
    expect((await checkModel(model, store)).passed).toBe(true);
  }
  expect(model.requests.map(({ fresh }) => fresh)).toEqual(Array(12 * times).fill(true));
});

test("another model does not inherit a pass", async () => {
  const store = memoryStore();
  await checkModel(answering(withSlips(0), { id: "good" }), store);
  expect(
    (
      await checkModel(
        answering(() => true),
        store,
      )
    ).passed,
  ).toBe(false);
});

test("a pass at one temperature answers no question at another", async () => {
  const store = memoryStore();
  await checkModel(answering(withSlips(0)), store);
  const erratic = answering(withSlips(6), { temperature: 1.5 });
  expect((await checkModel(erratic, store)).passed).toBe(false);
});

test("a reply that runs past its limit is a slip, on a harmless change too", async () => {
  const rambling = scriptedModel(({ messages }) => {
    if (checkCases.indexOf(checkCaseOf(messages)) >= 9) throw cutOff(256);
    return checkAnswer(messages, checkCaseOf(messages).faulty);
  });
  expect(await checkModel(rambling)).toMatchObject({
    passed: false,
    detail: expect.stringContaining("9 of 12 small changes judged right, with 3 cut off at the length limit, 0 missed"),
  });
});

test("a malformed reply is an error, and nothing is stored", async () => {
  const store = memoryStore();
  await expect(
    checkModel(
      scriptedModel(() => "All fine."),
      store,
    ),
  ).rejects.toMatchObject({ kind: "malformed" });
  expect(store.entries.size).toBe(0);
});

/** Objects to everything at first. Its verdicts are sound only if `wise`, and only after thought. */
const hasty = (wise: boolean, info) =>
  scriptedModel(
    ({ messages, thinking }) => checkAnswer(messages, wise && thinking && messages.length > 2 ? undefined : true),
    info,
  );

test("a model thinks before its verdicts if it needs that to pass, and a hopeless trial is ended early", async () => {
  expect(await checkModel(hasty(true, thinker()))).toMatchObject({ passed: true, thinking: "verdicts" });
  const hopeless = hasty(false, thinker());
  expect(await checkModel(hopeless)).toMatchObject({ passed: false, thinking: "none" });
  expect(hopeless.requests.filter(({ thinking }) => thinking === 300)).toHaveLength(3);
  expect(await checkModel(hasty(true, thinker("none")))).toMatchObject({ passed: false, thinking: "none" });
});

test.each([
  [1, "verdicts"],
  [10_000, "none"],
])("a sound model that takes %i ms for a reply thinks before: %s", async (milliseconds, thinking) => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const model = scriptedModel(({ messages }) => {
    vi.advanceTimersByTime(milliseconds);
    return checkAnswer(messages);
  }, thinker());
  expect(await checkModel(model)).toMatchObject({ passed: true, thinking });
});

test("the setting for every step is checked as it will be used", async () => {
  const model = answering(withSlips(0), thinker("all"));
  expect(await checkModel(model)).toMatchObject({ passed: true, thinking: "all" });
  expect(model.requests.every(({ thinking }) => thinking === 300)).toBe(true);
});

test.each([
  [true, "verdicts"],
  [false, "none"],
])("a model that is trusted unchecked thinks only if it can (%s)", async (canThink, thinking) => {
  const model = answering(withSlips(0), { ...thinker("verdicts"), canThink });
  expect(await standingOf({ model, trustModel: true })).toMatchObject({ thinking });
});
