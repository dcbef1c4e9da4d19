import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { ask, openModel } from "../agent/model/index.js";
import { randomQwenPath } from "../agent/model/testing/random-qwen.js";
import { findProgram, installed } from "../testing/installed.js";
import { scratchFolder, writeFiles } from "../testing/repo.js";
import { smallModelPath } from "../testing/small-model.js";
import { spawnedBackend } from "./index.js";
import { keys, openGateway, saying, streamedText } from "./testing/harness.js";

async function gatewayFor(model: string, idleSeconds = 600) {
  const started: number[] = [];
  const backend = await spawnedBackend({
    model,
    program: findProgram("llama-server")!,
    args: ["--ctx-size", "1024", "--parallel", "2", "--threads", "1"],
    idleSeconds,
    log: (line) => line.startsWith("starting") && started.push(Number(line.match(/\d+/))),
  });
  const gateway = await openGateway({ backend });
  return { ...gateway, backend, started, state: async () => (await (await gateway.request("/health")).json()).model };
}

const short = { grammar: 'root ::= "yes" | "no"', max_tokens: 8 };
const long = { ignore_eos: true, max_tokens: 400 };

describe.runIf(installed("llama-server"))("in front of a real llama-server", () => {
  let gateway: Awaited<ReturnType<typeof gatewayFor>>;
  beforeAll(async () => {
    gateway = await gatewayFor(await smallModelPath());
  });
  afterAll(() => gateway.close());

  async function direct(path: string, body?: object) {
    const { url, key } = await gateway.backend.ready();
    const post = body && { method: "POST", body: JSON.stringify(body) };
    return (await fetch(url + path, { ...post, headers: { authorization: `Bearer ${key}` } })).json();
  }
  const busySlots = async () => (await direct("/slots")).filter((slot) => slot.is_processing).length;
  const untilBusy = (count: number) => vi.waitFor(async () => expect(await busySlots()).toBe(count), 60_000);

  test("it starts on the first request; 200 requests with 20 prompts cause 20 inferences", async () => {
    expect([await gateway.state(), gateway.started]).toEqual(["idle", []]);
    const replies = await Promise.all(
      Array.from({ length: 200 }, (_, i) => gateway.chat.create(saying(`Is ${i % 20} even?`, short))),
    );
    for (const { choices } of replies) expect(choices[0].message.content).toMatch(/^(yes|no)$/);
    // llama-server gives each inference an id of its own.
    expect(new Set(replies.map(({ id }) => id)).size).toBe(20);
    expect(replies.every(({ id }, i) => id === replies[i % 20].id)).toBe(true);
    expect(await gateway.metric("inferences_total")).toBe(20);
    expect(await gateway.metric('tokens_total{client="bot",kind="reused"}')).toBeGreaterThan(0);
    expect([await gateway.state(), gateway.started.length]).toEqual(["ready", 1]);
  });

  test("llama-server cannot be used around the gateway", async () => {
    const { url } = await gateway.backend.ready();
    expect((await fetch(`${url}/v1/chat/completions`, { method: "POST", body: "{}" })).status).toBe(401);
  });

  test("a model thinks through it, and another client gets thoughts and reply from its cache", async () => {
    const qwen = await gatewayFor(await randomQwenPath());
    onTestFinished(() => qwen.close());
    const request = { messages: saying("Is 2 even?").messages, maxTokens: 30, thinking: 12 };
    async function replyFor(apiKey: string) {
      const model = await openModel({ home: "unused", url: qwen.url, apiKey });
      onTestFinished(() => model.close());
      return (await ask(model, z.strictObject({ even: z.boolean() }), request)).reply;
    }
    const first = await replyFor(keys.ci);
    expect([first.thoughtTokens, first.stored]).toEqual([12, undefined]);
    expect(await replyFor(keys.bot)).toMatchObject({ text: first.text, stored: true });
    expect(await qwen.metric("inferences_total")).toBe(2);
  });

  test("Proofmark's own client sees a llama-server", async () => {
    const model = await openModel({ home: scratchFolder(), url: gateway.url, apiKey: keys.ci });
    onTestFinished(() => model.close());
    expect(await model.info()).toMatchObject({ engine: "llama-server", contextSize: 512, slots: 2 });
    expect(await model.countTokens("Hello world")).toBe(2);
    const request = { messages: saying("Is 2 even?").messages, maxTokens: 30, probabilities: true };
    const question = () => ask(model, z.strictObject({ even: z.boolean() }), request);
    const [{ reply }, again] = [await question(), await question()];
    expect(reply.tokens?.length).toBeGreaterThan(0);
    expect(again.reply).toEqual({
      ...reply,
      stored: true,
      usage: { ...reply.usage, cachedTokens: reply.usage.promptTokens },
    });
    const rendered = await gateway.request("/apply-template", { method: "POST", body: JSON.stringify(saying("Hi")) });
    expect((await rendered.json()).prompt).toContain("<|im_start|>user\nHi");
  });

  test.each([
    ["/v1/chat/completions", saying("Name a colour.", { logprobs: true, top_logprobs: 1 })],
    ["/v1/completions", { prompt: "One, two," }],
  ])("%s answers as llama-server itself does", async (path, question) => {
    const body = { ...question, temperature: 0, max_tokens: 5, cache_prompt: false };
    const { object, choices, usage } = await direct(path, body);
    const response = await gateway.request(path, { method: "POST", body: JSON.stringify(body) });
    expect(await response.json()).toMatchObject({ object, choices, usage });
  });

  test("llama-server's errors are passed on whole", async () => {
    await expect(gateway.chat.create(saying("word ".repeat(600), { stream: true }))).rejects.toMatchObject({
      status: 400,
      error: { type: "exceed_context_size_error", n_ctx: 512 },
    });
  });

  test.each([true, false])("a client that leaves frees its slot (stream: %s)", async (stream) => {
    const leaving = new AbortController();
    const left = gateway.chat.create(saying("Count.", { ...long, stream }), { signal: leaving.signal }).catch(() => {});
    await untilBusy(1);
    leaving.abort();
    await left;
    await untilBusy(0);
    for (const { next_token } of await direct("/slots")) expect(next_token[0].n_decoded).toBeLessThan(long.max_tokens);
    expect(await gateway.metric('requests_total{client="bot",outcome="cancelled"}')).toBe(stream ? 1 : 2);
  });

  test("killed mid-request, it is restarted: a waiting request is retried and a begun stream gets an error", async () => {
    const begun = await gateway.chat.create({ ...saying("Count on.", long), stream: true });
    const waiting = gateway.chat.create(saying("Count up.", { ...long, max_tokens: 24 }));
    await untilBusy(2);
    process.kill(gateway.started[0], "SIGKILL");
    await expect(streamedText(Promise.resolve(begun))).rejects.toThrow(/^llama-server did not answer/);
    expect((await waiting).usage?.completion_tokens).toBe(24);
    expect(gateway.started).toHaveLength(2);
  });

  test("an idle model is freed, stays so for a cached reply, and wakes for a new one", async () => {
    await gateway.backend.close();
    const { chat, state, close, started } = await gatewayFor(await smallModelPath(), 1);
    onTestFinished(close);
    const first = await chat.create(saying("Is 1 even?", short));
    await vi.waitFor(async () => expect(await state()).toBe("idle"), 30_000);
    expect([(await chat.create(saying("Is 1 even?", short))).id, await state()]).toEqual([first.id, "idle"]);
    expect((await chat.create(saying("Is 2 even?", short))).choices[0].finish_reason).toBe("stop");
    expect(started).toHaveLength(1);
  });

  test("a file that is no model gives the cause, and is not loaded again for each request", async () => {
    const folder = scratchFolder();
    writeFiles(folder, { "page.gguf": "<html>Forbidden</html>" });
    const { chat, state, close, started } = await gatewayFor(join(folder, "page.gguf"));
    onTestFinished(close);
    for (const text of ["a", "b"]) {
      await expect(chat.create(saying(text))).rejects.toThrow(/^502 llama-server did not start \(exit code 1\): .+/);
    }
    expect([await state(), started.length]).toEqual(["down", 1]);
  });
});
