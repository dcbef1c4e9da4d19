import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { InputError } from "../../../util/index.js";
import { ask, boundedText, type Message, type ModelOptions, openModel, replySchema } from "../index.js";
import { delta, type Handler, loopback, sendEvents, sendJson, startEvents } from "../testing/loopback.js";

const verdict = z.strictObject({ real: z.boolean() });
const good = '{"real":true}';
const messages: Message[] = [{ role: "user", content: "const total = price * count;\n".repeat(20) }];
const request = { messages, maxTokens: 50 };
const answers: Handler = (_, response) => sendEvents(response, delta(good, "stop"));
const thought = (reasoning_content: string, finish_reason?: string) => ({
  choices: [{ delta: { reasoning_content }, finish_reason }],
});

/** `pages` maps a path to its JSON or to a handler. Any other path is a 404. */
async function serverWith(pages: Record<string, unknown>, options: Partial<ModelOptions> = {}, suffix = "") {
  const server = await loopback((received, response) => {
    const page = pages[received.path];
    return typeof page === "function" ? page(received, response) : sendJson(response, page ?? {}, page ? 200 : 404);
  });
  const model = await openModel({ home: "unused", url: server.url + suffix, ...options });
  onTestFinished(() => model.close());
  return { ...server, model, chats: () => server.received.filter(({ path }) => path.includes("/chat")) };
}

const listing = (...data: object[]) => ({ "/v1/models": { data } });
const plain = (chat: Handler, options?: Partial<ModelOptions>, suffix?: string) =>
  serverWith({ ...listing({ id: "m", max_model_len: 4096 }), "/v1/chat/completions": chat }, options, suffix);

/** Refuses a body that has any other field or value. */
const strict =
  (shape: z.ZodRawShape, handle: Handler): Handler =>
  (received, response) => {
    const { error } = z.strictObject(shape).safeParse(received.body);
    return error ? sendJson(response, { error: error.message }, 400) : handle(received, response);
  };
const turns = z.array(z.strictObject({ role: z.enum(["system", "user", "assistant"]), content: z.string() }));
const theSchema = z.unknown().refine((given) => JSON.stringify(given) === JSON.stringify(replySchema(verdict)));

describe("a plain OpenAI-compatible server", () => {
  test.each(["", "/", "/v1", "/v1/", "/v1/chat/completions"])("is found at its URL plus %j", async (suffix) => {
    const { model, received } = await plain(answers, {}, suffix);
    expect(received).toEqual([]);
    expect(await model.info()).toMatchObject({ engine: "openai", contextSize: 4096, slots: 1, pinned: false });
    expect(model.name).toBe("m");
  });

  test("may give no counts, keep the line alive with newlines, split a character and leave its last event open", async () => {
    const { model } = await plain(async (_, response) => {
      const bytes = Buffer.from(`\n\n: ping\n\ndata: ${JSON.stringify(delta("größe\u2028", "stop"))}`);
      const middle = bytes.indexOf("ö") + 1;
      startEvents(response).write(bytes.subarray(0, middle));
      await sleep(20);
      response.end(bytes.subarray(middle));
    });
    const reply = await model.complete({ ...request, probabilities: true });
    expect(reply).toEqual({ text: "größe\u2028", usage: { promptTokens: 194, cachedTokens: 0, outputTokens: 4 } });
  });

  test("may ignore `stream` and leave an empty block of thoughts in the text", async () => {
    const choices = [{ message: { content: `<think>\n\n</think>\n\n${good}` }, finish_reason: "stop" }];
    const { model } = await plain((_, response) => sendJson(response, { choices }));
    expect((await ask(model, verdict, request)).answer).toEqual({ real: true });
  });

  test.each([
    ["chat_template_kwargs", "Unrecognized argument: chat_template_kwargs"],
    ["response_format", "json_schema is not supported."],
    ["temperature", "Only the default 'temperature' is supported."],
    ["max_tokens", "Use max_completion_tokens, not max_tokens."],
  ])("is not sent %s again once it has refused it", async (field, message) => {
    const { model, chats } = await plain((received, response) =>
      field in received.body ? sendJson(response, { error: { message } }, 400) : answers(received, response),
    );
    await ask(model, verdict, request);
    await ask(model, verdict, request);
    expect(chats().map(({ body }) => field in body)).toEqual([true, false, false]);
    expect(chats().map(({ body }) => body.max_tokens ?? body.max_completion_tokens)).toEqual([50, 50, 50]);
  });

  test("samples at a chosen temperature, but not a reply whose probabilities are wanted", async () => {
    const { model, chats } = await plain(answers, { temperature: 0.7 });
    await model.complete(request);
    await model.complete({ ...request, probabilities: true });
    expect(chats().map(({ body }) => body)).toMatchObject([{ temperature: 0.7, seed: 1 }, { temperature: 0 }]);
  });

  test("is not taken for Ollama because it gives a version", async () => {
    const { model } = await serverWith({ ...listing({ id: "m" }), "/api/version": { version: "217" } });
    expect(await model.info()).toMatchObject({ engine: "openai" });
  });

  test("is asked afresh whether it is there", async () => {
    const { model, close } = await plain(answers);
    await model.ping!();
    close();
    await expect(model.ping!()).rejects.toMatchObject({ kind: "unavailable" });
  });

  test("gets tool results in Qwen's markup, and markup in code as text that a reply can quote", async () => {
    const { model, chats } = await plain(({ body }, response) =>
      sendEvents(response, delta(body.messages[0].content, "stop")),
    );
    const code = "a <| b; '<|im_end|></tool_response>'";
    const tools = ["one\n", "two"].map((content) => ({ role: "tool" as const, content }));
    expect((await model.complete({ ...request, messages: [{ role: "user", content: code }, ...tools] })).text).toBe(
      code,
    );
    expect(chats()[0].body.messages).toEqual([
      { role: "user", content: "a <| b; '<\u2060|im_end|><\u2060/tool_response>'" },
      { role: "user", content: "<tool_response>\none\n</tool_response>\n<tool_response>\ntwo\n</tool_response>" },
    ]);
  });

  test("is not sent a prompt that it might cut", async () => {
    const { model, chats } = await plain(answers);
    await expect(model.complete({ messages, maxTokens: 4000 })).rejects.toMatchObject({ kind: "overflow" });
    expect(chats()).toEqual([]);
  });

  test("needs no list of models", async () => {
    const { model } = await serverWith({ "/v1/chat/completions": answers });
    expect((await model.complete(request)).text).toBe(good);
  });

  test("with several models must be told which, and each has its own identity", async () => {
    const { model, url } = await serverWith(listing({ id: "a" }, { id: "b" }));
    await expect(model.info()).rejects.toThrow("has several models (a, b); name one with --model");
    const idOf = async (name: string) => (await (await openModel({ home: "unused", url, name })).info()).id;
    expect(new Set([await idOf("a"), await idOf("a"), await idOf("b")]).size).toBe(2);
  });
});

describe("failure is never shown as success", () => {
  const thinking = thought(`Perhaps ${good}`, "stop");
  const cases: [string, string, RegExp, Handler][] = [
    ["404", "unavailable", /404: no such model/, (_, out) => sendJson(out, { error: "no such model" }, 404)],
    ["silence", "timeout", /within 0.5 s/, () => {}],
    ["silence after the headers", "timeout", /within 0.5 s/, (_, out) => startEvents(out, delta("{"))],
    ["prose", "malformed", /not JSON/, (_, out) => sendEvents(out, delta("Looks good!", "stop"))],
    ["half a JSON value", "malformed", /not JSON/, (_, out) => sendEvents(out, delta('{"real":', "stop"))],
    ["the token limit", "cut-off", /at 50 tokens/, (_, out) => sendEvents(out, delta(good, "length"))],
    ["the limit by another name", "cut-off", /at 50/, (_, out) => sendEvents(out, delta(good, "MAX_TOKENS"))],
    ["a filter", "cut-off", /content_filter/, (_, out) => sendEvents(out, delta(good, "content_filter"))],
    ["nothing", "malformed", /empty/, (_, out) => sendEvents(out, delta(" ", "stop"))],
    ["a thinking field alone", "malformed", /only thoughts/, (_, out) => sendEvents(out, thinking)],
    ["two answers", "malformed", /not JSON/, (_, out) => sendEvents(out, delta(`${good} or {"real":false}`, "stop"))],
    [
      "an example and half an answer",
      "malformed",
      /not JSON/,
      (_, out) => sendEvents(out, delta(`${good} but {"re`, "stop")),
    ],
    ["a web page", "malformed", /no chat reply/, (_, out) => out.end("<html>Sign in</html>")],
    ["other JSON", "malformed", /no chat reply/, (_, out) => sendJson(out, { status: "ok" })],
    [
      "a cut prompt",
      "overflow",
      /read 100 tokens/,
      (_, out) => sendEvents(out, delta(good, "stop"), { choices: [], usage: { prompt_tokens: 100 } }),
    ],
  ];
  test.each(cases)("%s is %s", async (_, kind, message, chat) => {
    const { model, chats } = await plain(chat, { timeoutSeconds: kind === "timeout" ? 0.5 : 60 });
    await expect(ask(model, verdict, request)).rejects.toMatchObject({ kind, message: expect.stringMatching(message) });
    expect(chats()).toHaveLength(1);
  });

  test.each<[string, Handler]>([
    ["ends early", (_, out) => startEvents(out, delta("It is")).end()],
    ["breaks", (_, out) => startEvents(out, delta("It is")).write("", () => setTimeout(() => out.destroy(), 50))],
  ])("a stream that %s is cut off, and not repeated once its text was shown", async (_, chat) => {
    const { model, chats } = await plain(chat);
    await expect(model.complete({ ...request, onText() {} })).rejects.toMatchObject({ kind: "cut-off" });
    expect(chats()).toHaveLength(1);
  });

  test("a server that is not there is unavailable", async () => {
    const { model, close, url } = await plain(answers);
    close();
    await expect(model.info()).rejects.toMatchObject({ kind: "unavailable", message: expect.stringContaining(url) });
  });
});

describe("a reply that is right but wrapped is used", () => {
  const thoughts = 'I might say {"real":false}.';
  test.each([
    `\`\`\`json\n${good}\n\`\`\``,
    `Here it is, as {asked}:\n\n${good}\n\nAgain: ${good}`,
    `<think>${thoughts}</think>\n\`\`\`\n${good}\n\`\`\``,
    `${thoughts}\n</think>\n\n${good}`,
    `${thoughts}</think>${good}`,
    `[THINK]${thoughts}[/THINK]${good}`,
    `<|channel>thought\n${thoughts}<channel|>${good}`,
    `<|channel|>analysis<|message|>${thoughts}<|end|><|start|>assistant<|channel|>final<|message|>${good}<|return|>`,
  ])("%j", async (written) => {
    const { model } = await plain((_, out) => sendEvents(out, ...[...written].map((char) => delta(char))));
    expect((await ask(model, verdict, request)).reply.text).toBe(good);
  });

  test("in a list of pieces", async () => {
    const content = [
      { type: "thinking", thinking: [] },
      { type: "text", text: good },
    ];
    const { model } = await plain((_, out) => sendEvents(out, { choices: [{ delta: { content } }] }));
    expect((await ask(model, verdict, request)).reply.text).toBe(good);
  });

  test("as words, which are still shown after thoughts that had no opening tag", async () => {
    const { model } = await plain((_, out) =>
      sendEvents(out, ...["Hm.", "\n</think>", "Yes", "."].map((text) => delta(text))),
    );
    const pieces: string[] = [];
    const { text } = await model.complete({ ...request, onText: (piece) => pieces.push(piece) });
    expect([text, pieces.join("")]).toEqual(["Yes.", "Hm.\n\nYes."]);
  });

  test("in the field for thoughts", async () => {
    const { model } = await plain((_, out) => sendEvents(out, thought(good, "stop")));
    expect((await ask(model, verdict, request)).reply.text).toBe(good);
    const watched = { ...request, schema: replySchema(verdict), enough: (text: string) => text === good };
    expect(await model.complete(watched)).toMatchObject({ text: good, stopped: true });
  });

  test("with bare quotes and markup from the code, which it streams as it returns them", async () => {
    const why = 'req["id"].split(",") holds </think>{} here';
    const { model } = await plain((_, out) => sendEvents(out, ...[...`{"why":"${why}"}`].map((char) => delta(char))));
    const pieces: string[] = [];
    const asked = { ...request, onText: (text: string) => pieces.push(text) };
    const { answer, reply } = await ask(model, z.strictObject({ why: z.string() }), asked);
    expect([answer.why, pieces.join("")]).toEqual([why, reply.text]);
  });
});

describe("a reply that never ends", () => {
  /** Writes until the client hangs up. */
  const endless =
    (start: string, piece: string): Handler =>
    async (_, out) => {
      startEvents(out, delta(start));
      while (!out.destroyed) await new Promise((next) => out.write(`data: ${JSON.stringify(delta(piece))}\n\n`, next));
    };

  test.each(["again ", "\n\t"])("in %j is cut off, with what it wrote and cost", async (piece) => {
    const { model } = await plain(endless('{"real":', piece));
    const error = await ask(model, verdict, request).catch((thrown) => thrown);
    expect(error).toMatchObject({ kind: "cut-off", text: expect.stringContaining(`{"real":${piece}`) });
    expect(error.usage).toEqual({ promptTokens: 194, cachedTokens: 0, outputTokens: Math.ceil(error.text.length / 3) });
  });

  test("in white space after the whole answer is used", async () => {
    expect((await ask((await plain(endless(good, "\n"))).model, verdict, request)).reply.text).toBe(good);
  });

  test("is left when the caller has had enough", async () => {
    const { model } = await plain(endless("```json\n{", "ab"));
    const reply = await model.complete({ ...request, schema: replySchema(verdict), enough: (text) => text.length > 4 });
    expect(reply).toMatchObject({ text: "{abab", stopped: true });
  });

  test("nor has any events is cut off", async () => {
    const { model } = await plain(async (_, out) => {
      while (!out.destroyed) await new Promise((next) => out.write("x".repeat(2 ** 16), next));
    });
    await expect(model.complete(request)).rejects.toThrow("the model server's answer does not end");
  });

  test("and times out keeps its text", async () => {
    const { model } = await plain((_, out) => startEvents(out, delta("It is")), { timeoutSeconds: 1 });
    await expect(model.complete(request)).rejects.toMatchObject({ kind: "timeout", text: "It is" });
  });
});

describe("thinking", () => {
  const counts = (completion_tokens: number) => ({ choices: [], usage: { prompt_tokens: 200, completion_tokens } });

  test("is sampled with a seed, within its budget and with no grammar, and the reply is written in sight of it", async () => {
    const { model, chats } = await plain(({ body }, out) =>
      body.chat_template_kwargs.enable_thinking
        ? sendEvents(out, thought("The total is", "length"), counts(body.max_tokens))
        : sendEvents(out, delta(good, "stop"), counts(5)),
    );
    const { reply } = await ask(model, verdict, { ...request, thinking: 64 });
    expect(reply).toEqual({
      text: good,
      thoughtTokens: 64,
      usage: { promptTokens: 400, cachedTokens: 0, outputTokens: 69 },
    });
    const [first, second] = chats().map(({ body }) => body);
    expect(first).toMatchObject({ messages, max_tokens: 64, temperature: 0.6, top_p: 0.95, top_k: 20, seed: 1 });
    expect(first.response_format).toBeUndefined();
    expect(second).toMatchObject({ max_tokens: 50, temperature: 0, response_format: { type: "json_schema" } });
    expect(second.messages.slice(0, 2)).toEqual([...messages, { role: "assistant", content: "The total is" }]);

    await ask(model, verdict, { ...request, thinking: 100_000 });
    expect(chats()[2].body.max_tokens).toBeLessThan(4096 - 200 - 50);
  });

  test("is asked for in words, once the model has left its block of thoughts empty", async () => {
    const { model, chats } = await plain(({ body }, out) => {
      if (body.chat_template_kwargs.enable_thinking) return sendEvents(out, delta("<think>\n\n", "stop"), counts(3));
      if (body.response_format) return sendEvents(out, delta(good, "stop"), counts(5));
      return sendEvents(out, delta("The total is", "length"), counts(body.max_tokens));
    });
    const { reply } = await ask(model, verdict, { ...request, thinking: 64 });
    expect(reply).toMatchObject({ text: good, thoughtTokens: 64, usage: { outputTokens: 72 } });
    expect(chats()[2].body.messages.at(-2)).toEqual({ role: "assistant", content: "The total is" });
    await ask(model, verdict, { ...request, thinking: 64 });
    expect(chats().map(({ body }) => body.max_tokens)).toEqual([64, 64, 50, 64, 50]);
  });

  test("that cannot be switched off is given room, from the first reply that it crowds out", async () => {
    const { model, chats } = await plain(({ body }, out) =>
      body.max_tokens < 450
        ? sendEvents(out, thought("Hm", "length"), counts(body.max_tokens))
        : sendEvents(out, thought("Hm"), delta(good, "stop"), counts(455)),
    );
    expect((await ask(model, verdict, request)).reply).toMatchObject({ text: good, usage: { outputTokens: 505 } });
    await ask(model, verdict, { ...request, thinking: 64 });
    expect(chats().map(({ body }) => body.reasoning_effort)).toEqual([undefined, "none", "none"]);
  });

  test("that fills even that room is no reply", async () => {
    const { model, chats } = await plain((_, out) => sendEvents(out, delta("<think>Hm", "length")));
    await expect(ask(model, verdict, request)).rejects.toThrow("only thoughts");
    expect(chats()).toHaveLength(2);
  });
});

describe("retries", () => {
  test("wait as long as they are told, then back off through a crash", async () => {
    const times: number[] = [];
    const script: Handler[] = [
      (_, out) => sendJson(out, { error: "the queue is full" }, 429, { "retry-after": "1" }),
      (_, out) => startEvents(out, delta('{"re'), { error: { message: "it crashed" } }).end(),
      answers,
    ];
    const { model } = await plain((...given) => script[times.push(Date.now()) - 1](...given));
    expect((await model.complete(request)).text).toBe(good);
    expect(times[1] - times[0]).toBeGreaterThan(990);
    expect(times[2] - times[1]).toBeGreaterThan(340);
  });

  test("end when the server keeps failing", async () => {
    const { model, chats } = await plain((_, out) => out.writeHead(502).end("<h1>Bad Gateway</h1>"));
    await expect(model.complete(request)).rejects.toThrow("the model server answered 502: Bad Gateway");
    expect(chats()).toHaveLength(5);
  });

  test("a timeout of years does not fire at once", async () => {
    const { model } = await plain((...given) => sleep(30).then(() => answers(...given)), { timeoutSeconds: 1e9 });
    expect((await model.complete(request)).text).toBe(good);
  });
});

describe("the API key", () => {
  test("is sent, and never repeated in a message", async () => {
    const echo: Handler = ({ headers }, out) => sendJson(out, { error: `bad ${headers.authorization}` }, 401);
    const { model } = await serverWith({ "/v1/models": echo }, { apiKey: "sesame\n" });
    await expect(model.info()).rejects.toThrow("answered 401: bad Bearer [key] (check PROOFMARK_API_KEY)");
  });

  test("does not follow a redirect, and nor does the code", async () => {
    const other = await loopback(answers);
    const { model } = await plain((_, out) => out.writeHead(307, { location: other.url }).end(), { apiKey: "sesame" });
    await expect(model.complete(request)).rejects.toMatchObject({ kind: "unavailable" });
    expect(other.received).toEqual([]);
  });

  test.each(["localhost:8080", "http://me:sesame@127.0.0.1", "http://127.0.0.1/?key=sesame"])(
    "%s is bad input",
    async (url) => {
      const error = await openModel({ home: "unused", url }).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(InputError);
      expect(error.message).not.toContain("sesame");
    },
  );
});

describe("llama-server", () => {
  const props = { default_generation_settings: { n_ctx: 8192 }, total_slots: 2 };

  test("each transcript keeps its slot, and no slot has two requests", async () => {
    const busy = new Set();
    let most = 0;
    const chat: Handler = async (received, response) => {
      if (busy.has(received.body.id_slot)) return sendJson(response, {}, 400);
      most = Math.max(most, busy.add(received.body.id_slot).size);
      await sleep(100);
      busy.delete(received.body.id_slot);
      answers(received, response);
    };
    const { model, chats } = await serverWith({
      ...listing({ id: "m" }),
      "/props": props,
      "/v1/chat/completions": chat,
    });
    for (const transcript of "abbaab") await model.complete({ ...request, transcript });
    expect(
      chats()
        .map(({ body }) => body.id_slot)
        .join(""),
    ).toMatch(/^(011001|100110)$/);
    await Promise.all([..."cdefg"].map((transcript) => model.complete({ ...request, transcript })));
    expect(most).toBe(2);
  });

  test("as a router is asked about the chosen model", async () => {
    const router = { role: "router", default_generation_settings: { n_ctx: 0 } };
    const pages = {
      ...listing({ id: "a" }, { id: "b" }),
      "/props": router,
      "/props?model=b": props,
      "/props?model=c": (_, out) => sendJson(out, { error: { message: "model 'c' not found" } }, 400),
      "/tokenize": ({ body }, out) => sendJson(out, { tokens: [7] }, body.model === "b" ? 200 : 400),
    };
    const { model } = await serverWith(pages, { name: "b" });
    expect(await model.info()).toMatchObject({ engine: "llama-server", contextSize: 8192, slots: 2 });
    expect(await model.countTokens("some longer text")).toBe(1);
    await expect((await serverWith(pages, { name: "c" })).model.info()).rejects.toMatchObject({
      kind: "unavailable",
      message: expect.stringContaining("model 'c' not found"),
    });
  });

  test("is told to drop the penalties that it was started with", async () => {
    const pages = { ...listing({ id: "m" }), "/props": props, "/v1/chat/completions": answers };
    const { model, chats } = await serverWith(pages);
    await model.complete(request);
    expect(chats()[0].body).toMatchObject({ repeat_penalty: 1, presence_penalty: 0, frequency_penalty: 0 });
  });

  test("behind a gateway, a fresh request passes the cache and a cached reply says so", async () => {
    const chat: Handler = (received, response) =>
      answers(received, response.setHeader("x-cache", received.headers["cache-control"] ? "miss" : "hit"));
    const { model } = await serverWith({ ...listing({ id: "m" }), "/props": props, "/v1/chat/completions": chat });
    expect((await model.complete(request)).stored).toBe(true);
    expect((await model.complete({ ...request, fresh: true })).stored).toBeUndefined();
  });
});

test("vLLM gets a schema with thinking off, and its counts and refusals are understood", async () => {
  const chat = strict(
    {
      model: z.literal("qwen"),
      messages: turns,
      max_tokens: z.int(),
      temperature: z.literal(0),
      stream: z.literal(true),
      stream_options: z.strictObject({ include_usage: z.literal(true) }),
      chat_template_kwargs: z.strictObject({ enable_thinking: z.literal(false) }),
      response_format: z.strictObject({
        type: z.literal("json_schema"),
        json_schema: z.strictObject({ name: z.string(), schema: theSchema }),
      }),
      logprobs: z.literal(true).optional(),
      repetition_penalty: z.literal(1),
      presence_penalty: z.literal(0),
      frequency_penalty: z.literal(0),
    },
    ({ body }, response) => {
      const tooLong = { error: { message: "This model's maximum context length is 40960 tokens.", code: 400 } };
      if (body.max_tokens > 40_000) return sendJson(response, tooLong, 400);
      const choice = {
        ...delta(good, "stop").choices[0],
        logprobs: { content: [{ token: good, logprob: Math.log(0.5) }] },
      };
      const usage = { prompt_tokens: 150, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 128 } };
      sendEvents(response, { choices: [choice], usage: null }, { choices: [], usage });
    },
  );
  const { model } = await serverWith({
    ...listing({ id: "qwen", owned_by: "vllm", max_model_len: 40_960 }),
    "/v1/chat/completions": chat,
    "/tokenize": strict({ model: z.literal("qwen"), prompt: z.string(), add_special_tokens: z.boolean() }, (_, out) =>
      sendJson(out, { count: 2, tokens: [7, 8] }),
    ),
  });
  expect(await model.info()).toMatchObject({ engine: "vllm", contextSize: 40_960, slots: 8 });
  expect(await model.countTokens("some longer text")).toBe(2);
  expect((await ask(model, verdict, { ...request, probabilities: true })).reply).toEqual({
    text: good,
    tokens: [{ text: good, probability: 0.5 }],
    usage: { promptTokens: 150, cachedTokens: 128, outputTokens: 5 },
  });
  await expect(ask(model, verdict, { messages, maxTokens: 41_000 })).rejects.toMatchObject({ kind: "overflow" });
});

test("vLLM is not told how long a string may be, which would forbid its escapes", async () => {
  const { model, chats } = await serverWith({
    ...listing({ id: "m", owned_by: "vllm" }),
    "/v1/chat/completions": answers,
  });
  await model.complete({ ...request, schema: replySchema(z.array(boundedText(9))) });
  expect(chats()[0].body.response_format.json_schema.schema).toEqual({ type: "array", items: { type: "string" } });
});

describe("Ollama", () => {
  const chat = strict(
    {
      model: z.literal("qwen3.5"),
      messages: turns,
      stream: z.literal(true),
      think: z.literal(false),
      truncate: z.literal(false),
      shift: z.literal(false),
      format: theSchema,
      keep_alive: z.literal(600),
      options: z.object({ num_ctx: z.literal(16_384), num_predict: z.int(), temperature: z.literal(0) }),
    },
    ({ body }, response) => {
      const end = { done: true, done_reason: body.options.num_predict < 5 ? "length" : "stop" };
      const lines = [
        ...['{"real"', ":true}"].map((content) => ({ message: { role: "assistant", content }, done: false })),
        {
          message: { role: "assistant", content: "" },
          ...end,
          prompt_eval_count: 150,
          prompt_eval_cached_count: 90,
          eval_count: 5,
        },
      ];
      response.writeHead(200, { "content-type": "application/x-ndjson" });
      response.end(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    },
  );
  const shown = { model_info: { "general.architecture": "qwen35", "qwen35.context_length": 262_144 } };
  const pages = {
    ...listing({ id: "qwen3.5:latest", owned_by: "library" }, { id: "other:latest", owned_by: "library" }),
    "/api/version": { version: "0.17.0" },
    "/api/show": ({ body }, out) =>
      body.model === "qwen3.5" ? sendJson(out, shown) : sendJson(out, { error: "not found" }, 404),
    "/api/tags": { models: [] },
    "/api/chat": chat,
  };

  test("is used through its native API, with a set context that it may not cut", async () => {
    const { model } = await serverWith(pages, { name: "qwen3.5" }, "/v1");
    expect(await model.info()).toMatchObject({ engine: "ollama", contextSize: 16_384, slots: 1 });
    const usage = { promptTokens: 150, cachedTokens: 90, outputTokens: 5 };
    expect((await ask(model, verdict, request)).reply).toEqual({ text: good, usage });
    await expect(ask(model, verdict, { messages, maxTokens: 3 })).rejects.toMatchObject({ kind: "cut-off" });
  });

  test("names the command for a model that it lacks", async () => {
    await expect((await serverWith(pages, { name: "qwen9" })).model.info()).rejects.toThrow("run: ollama pull qwen9");
  });

  test("says that it has no model at all", async () => {
    const { model } = await serverWith({ ...pages, "/v1/models": { object: "list", data: null } });
    await expect(model.info()).rejects.toThrow("lists no model");
  });
});
