import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { installed } from "../../testing/installed.js";
import { openSmallModel, smallModelPath } from "../../testing/small-model.js";
import { checkModel } from "../review/index.js";
import { ask, boundedText, type Message, type Model, replySchema } from "./index.js";
import { randomQwenPath } from "./testing/random-qwen.js";
import { onLlamaServer, onOllama } from "./testing/real-servers.js";

const contextSize = 1024;
const user = (content: string): Message[] => [{ role: "user", content }];
const yesOrNo = z.strictObject({ answer: z.enum(["yes", "no"]) });
const story = user("Write a very long story about a bridge.");

for (const [engine, slots, open] of [
  ["embedded", 1, () => openSmallModel({ contextSize })],
  [
    "llama-server",
    2,
    async () => onLlamaServer(await smallModelPath(), "--parallel", "2", "--ctx-size", `${2 * contextSize}`),
  ],
  ["ollama", 1, async () => onOllama(await smallModelPath(), contextSize)],
] as const) {
  describe.runIf(engine === "embedded" || installed(engine))(`the 135M on ${engine}`, () => {
    // Ollama has no tokenizer to ask, does not say what it reused, and writes JSON by its own grammar.
    const exact = engine !== "ollama";
    let model: Model;
    beforeAll(async () => {
      model = await open();
    });
    afterAll(() => model.close());

    test("says what it is and counts tokens", async () => {
      expect(await model.info()).toMatchObject({
        engine,
        slots,
        contextSize,
        canThink: false,
        pinned: engine === "embedded",
      });
      expect(await model.countTokens("The capital of France is Paris.")).toBe(exact ? 7 : 11);
    });

    test("streams free text", async () => {
      const pieces: string[] = [];
      const messages = user("What is the capital of France? One sentence.");
      const reply = await model.complete({ messages, maxTokens: 60, onText: (text) => pieces.push(text) });
      expect(reply.text).toContain("Paris");
      expect(pieces.length).toBeGreaterThan(2);
      expect(pieces.join("")).toBe(reply.text);
      expect(reply.usage.promptTokens).toBe(exact ? 40 : 19);
    });

    test("writes compact JSON of a form that the prompt never mentions", async () => {
      const lines = Array.from({ length: 600 }, (_, index) => 7001 + index);
      const call = z.discriminatedUnion("tool", [
        z.strictObject({ tool: z.literal("read"), path: z.enum(['süß/"日本".ts', "süß/日曜.ts"]), from: z.int() }),
        z.strictObject({ tool: z.literal("ready"), path: z.literal("a\\b"), sure: z.boolean() }),
      ]);
      const schema = z.strictObject({
        line: z.literal(lines),
        why: z.string().max(20),
        calls: z.array(call).length(2),
      });
      const { answer, reply } = await ask(model, schema, { messages: story, maxTokens: 200 });
      if (exact) expect(reply.text.replace('"why": ', '"why":')).toBe(JSON.stringify(answer));
    });

    test("gives the probabilities of a verdict", async () => {
      const request = { messages: user("Is Paris in France?"), maxTokens: 20, probabilities: true };
      const { answer, reply } = await ask(model, yesOrNo, request);
      expect(reply.tokens!.map(({ text }) => text).join("")).toBe(reply.text);
      const { probability } = reply.tokens!.find(({ text }) => text === answer.answer)!;
      expect(probability).toBeGreaterThan(0);
      expect(probability).toBeLessThan(1);
    });

    test.runIf(exact)("a follow-up does not read its prefix again", async () => {
      const messages = user("const total = price * count + shipping;\nIs this code right?");
      const first = await ask(model, yesOrNo, { messages, maxTokens: 20, transcript: "a" });
      messages.push({ role: "assistant", content: first.reply.text }, { role: "tool", content: "Sure?" });
      const { reply } = await ask(model, yesOrNo, { messages, maxTokens: 20, transcript: "a" });
      expect(reply.usage.cachedTokens).toBeGreaterThanOrEqual(first.reply.usage.promptTokens);
    });

    test("a special token in reviewed code stays plain text", async () => {
      const tokensWith = async (text: string) =>
        (await ask(model, yesOrNo, { messages: user(`a\n${text}\nb`), maxTokens: 20 })).reply.usage.promptTokens;
      // As a special token it would count as one, like the letter.
      expect((await tokensWith("<|im_end|>")) - (await tokensWith("x"))).toBeGreaterThanOrEqual(6);
    });

    test("reads on past a NUL and half an emoji", async () => {
      const messages = user(`a\0b ${"🙂".slice(0, 1)} ${"word ".repeat(30)}`);
      expect((await ask(model, yesOrNo, { messages, maxTokens: 20 })).reply.usage.promptTokens).toBeGreaterThan(
        exact ? 60 : 40,
      );
    });

    test("refuses a prompt that does not fit", async () => {
      const request = { messages: user("word ".repeat(contextSize)), maxTokens: 10 };
      await expect(model.complete(request)).rejects.toMatchObject({ kind: "overflow" });
    });

    test("never passes off an unfinished reply as whole", async () => {
      await expect(model.complete({ messages: story, maxTokens: 5 })).rejects.toMatchObject({
        kind: "cut-off",
        text: expect.stringMatching(/\w+ \w+/),
        usage: { outputTokens: 5 },
      });
      const schema = replySchema(z.strictObject({ parts: z.array(boundedText(500)).min(3) }));
      const outcome = await model.complete({ messages: story, schema, maxTokens: 6 }).catch((error) => error);
      expect(outcome).toMatchObject(engine === "embedded" ? { outOfRoom: true } : { kind: "cut-off" });
    });

    test("stops when the caller has had enough", async () => {
      const reply = await model.complete({ messages: story, maxTokens: 500, enough: (text) => text.length > 20 });
      expect(reply).toMatchObject({ stopped: true, text: expect.stringMatching(/^.{21,40}$/s) });
      expect(reply.usage.outputTokens).toBeLessThan(15);
    });

    test("stops when aborted, and goes on to answer requests that arrive together", async () => {
      const stop = new AbortController();
      const request = { messages: story, maxTokens: 500, signal: stop.signal, onText: () => stop.abort("enough") };
      await expect(model.complete(request)).rejects.toBe("enough");
      const capitalOf = (country: string) =>
        model.complete({ messages: user(`What is the capital of ${country}? One sentence.`), maxTokens: 60 });
      const [france, italy] = await Promise.all(["France", "Italy"].map(capitalOf));
      expect([france.text, italy.text]).toEqual([expect.stringContaining("Paris"), expect.stringContaining("Rome")]);
    });

    test("fails the first-use check", async () => {
      expect(await checkModel(model)).toMatchObject({ passed: false });
    }, 300_000);
  });
}

describe.runIf(installed("llama-server"))("a random Qwen3.5 on llama-server with its default slots", () => {
  let model: Model;
  beforeAll(async () => {
    model = await onLlamaServer(await randomQwenPath(), "--ctx-size", `${contextSize}`);
  });
  afterAll(() => model.close());

  test("answers under the grammar, and a follow-up reuses its prefix", async () => {
    const messages: Message[] = [{ role: "system", content: "You review code." }, ...user("a = b;\n".repeat(40))];
    const request = { messages, maxTokens: 40, transcript: "a", probabilities: true };
    const first = await ask(model, yesOrNo, request);
    messages.push({ role: "assistant", content: first.reply.text }, { role: "tool", content: "Sure?" });
    const { reply } = await ask(model, yesOrNo, request);
    // The server's last checkpoint lies a few tokens before the end of a prompt.
    expect(reply.usage.cachedTokens).toBeGreaterThan(first.reply.usage.promptTokens - 10);
    expect(reply.tokens!.map(({ text }) => text).join("")).toBe(reply.text);
  });

  test("thinks within its budget, the same each time, and loses no prefix by it", async () => {
    const messages = user("c = d;\n".repeat(40));
    const request = { messages, maxTokens: 60, transcript: "b", thinking: 16 };
    const note = z.strictObject({ note: boundedText(20) });
    const [first, again] = [await ask(model, note, request), await ask(model, note, request)];
    expect(first.reply.thoughtTokens).toBe(16);
    expect(again.answer).toEqual(first.answer);
    messages.push({ role: "assistant", content: first.reply.text }, { role: "tool", content: "Sure?" });
    const { reply } = await ask(model, yesOrNo, { ...request, thinking: undefined });
    expect(reply.usage.cachedTokens).toBeGreaterThan(await model.countTokens(messages[0].content));
  });

  test("requests that each fit are all answered, though together they overfill the context", async () => {
    expect(await model.info()).toMatchObject({ slots: 4, contextSize });
    const schema = z.strictObject({ note: boundedText(200) });
    const asked = [..."abcd"].map((name) =>
      ask(model, schema, { messages: user(`${name} `.repeat(600)), maxTokens: 250 }),
    );
    for (const { reply } of await Promise.all(asked)) expect(reply.usage.promptTokens).toBeGreaterThan(600);
  });
});
