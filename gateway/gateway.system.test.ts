import { request as rawRequest } from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { runningBackend } from "./index.js";
import { startFakeLlama } from "./testing/fake-llama.js";
import { keys, openGateway, saying, streamedText } from "./testing/harness.js";

async function gatewayTo(answer: Parameters<typeof startFakeLlama>[0], options = {}, slots = 1) {
  const llama = await startFakeLlama(answer, slots);
  const gateway = await openGateway({ backend: runningBackend(`${llama.url}/v1/`, "upstream-key"), ...options });
  onTestFinished(async () => {
    await gateway.close();
    llama.close();
  });
  const until = (check: () => unknown) => vi.waitFor(check, 20_000);
  return {
    ...gateway,
    llama,
    until,
    text: async (body, init?) => (await gateway.chat.create(body, init)).choices[0].message.content,
    untilMetric: (name: string, value: number) => until(async () => expect(await gateway.metric(name)).toBe(value)),
    untilCalls: (count: number) => until(() => expect(llama.calls).toHaveLength(count)),
  };
}
const counting = ({ finish }, number) => finish(`reply ${number}`);
const silent = () => {};

describe("access", () => {
  test("everything but health needs a key, which llama-server never sees", async () => {
    const { url, client, text, llama } = await gatewayTo(counting);
    for (const key of ["wrong", keys.bot.slice(0, -1), `${keys.bot}x`]) {
      await expect(client(key).chat.completions.create(saying("a"))).rejects.toMatchObject({ status: 401 });
    }
    const statuses = ["/health", "/metrics", "/props"].map(async (path) => (await fetch(url + path)).status);
    expect(await Promise.all(statuses)).toEqual([200, 401, 401]);
    await text(saying("a"));
    expect(llama.calls.map(({ authorization }) => authorization)).toEqual(["Bearer upstream-key"]);
  });

  test("of a query, only the model's name reaches llama-server", async () => {
    const { request } = await gatewayTo(counting);
    expect((await (await request("/props?autoload=true&model=a%26b")).json()).asked).toBe("/props?model=a%26b");
  });

  test("without keys, web pages are refused", async () => {
    const { url } = await gatewayTo(counting, { keys: undefined });
    const status = async (headers) => (await rawRequest(`${url}/props`, { headers, reset: true })).statusCode;
    const tries = [{}, { origin: "https://example.com" }, { host: "example.com" }];
    expect(await Promise.all(tries.map(status))).toEqual([200, 403, 403]);
  });

  test("bad, oversized and unknown requests are refused before llama-server", async () => {
    const { request, llama } = await gatewayTo(counting, { maxBodyMegabytes: 1 });
    async function post(path: string, body) {
      const response = await request(path, { method: "POST", body, duplex: "half" });
      return [response.status, (await response.json()).error.message];
    }
    const path = "/v1/chat/completions";
    expect(await post(path, "{")).toEqual([400, "the body is not JSON"]);
    expect(await post(path, '{"messages": "hi"}')).toEqual([400, expect.stringMatching(/^messages: /)]);
    const large = JSON.stringify(saying("x".repeat(1.1e6)));
    for (const body of [large, new Blob([large]).stream()]) {
      expect(await post(path, body)).toEqual([413, "the body is larger than 1 MB"]);
    }
    expect((await post("/props", "{}"))[0]).toBe(404);
    expect((await request("/slots")).status).toBe(404);
    expect(llama.calls).toEqual([]);
  });
});

describe("caching", () => {
  test("key order, slot and user make no difference; sampling and no-cache do", async () => {
    const { text, llama } = await gatewayTo(counting);
    expect(await text(saying("a", { id_slot: 3 }))).toBe("reply 0");
    expect(llama.calls[0].body).toMatchObject({ temperature: 0 });
    expect(llama.calls[0].body).not.toHaveProperty("id_slot");
    expect(await text({ temperature: 0, user: "x", ...saying("a") })).toBe("reply 0");
    expect(await text(saying("a"), { headers: { "cache-control": "no-cache" } })).toBe("reply 1");
    const twice = async (more) => [await text(saying("a", more)), await text(saying("a", more))];
    expect(await twice({ temperature: 0.7 })).toEqual(["reply 2", "reply 3"]);
    expect(await twice({ temperature: 0.7, seed: 1 })).toEqual(["reply 4", "reply 4"]);
  });

  test("a reply that is cut off, empty or not of its schema is asked for again", async () => {
    const replies = [["1", "length"], [""], ['"one"'], ["1"]];
    const { text, llama } = await gatewayTo(({ finish }, number) => finish(...(replies[number] as [string])));
    const response_format = { type: "json_schema", json_schema: { name: "n", schema: { type: "integer" } } };
    for (let i = 0; i < 6; i++) await text(saying("a", { response_format }));
    expect(llama.calls).toHaveLength(4);
  });

  test("thoughts that end at their budget are served again", async () => {
    const { text, llama } = await gatewayTo(({ finish }) => finish("Hm", "length"));
    for (let i = 0; i < 2; i++) await text(saying("a", { stop: ["</think>"], temperature: 0.6, seed: 1 }));
    expect(llama.calls).toHaveLength(1);
  });

  test("another model behind the same address is not answered from the old one's replies", async () => {
    const { text, llama, until } = await gatewayTo(counting);
    await text(saying("a"));
    llama.props.model_path = "other.gguf";
    await until(async () => expect(await text(saying("a"))).toBe("reply 1"));
  });

  test("a stream that is joined late is heard from its start, even after its first client left", async () => {
    const { chat, llama, untilMetric } = await gatewayTo(({ write }) => write("né"));
    const first = await chat.create({ ...saying("a"), stream: true });
    const second = await chat.create({ ...saying("a"), stream: true });
    first.controller.abort();
    await untilMetric('requests_total{client="bot",outcome="cancelled"}', 1);
    llama.calls[0].finish("e");
    expect(await streamedText(Promise.resolve(second))).toBe("née");
    expect(await streamedText(chat.create({ ...saying("a"), stream: true }))).toBe("née");
    expect(llama.calls).toHaveLength(1);
  });
});

test("a tool call that arrives in pieces is answered whole", async () => {
  const deltas = [
    { role: "assistant", content: null, reasoning_content: "I need" },
    { reasoning_content: " it." },
    { tool_calls: [{ index: 0, id: "1", type: "function", function: { name: "read", arguments: '{"path":' } }] },
    { tool_calls: [{ index: 0, function: { arguments: '"a.c"}' } }] },
  ];
  const { chat } = await gatewayTo(({ response, finish }) => {
    for (const delta of deltas) response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta }] })}\n\n`);
    finish("", "tool_calls");
  });
  expect((await chat.create(saying("a"))).choices[0].message).toMatchObject({
    reasoning_content: "I need it.",
    tool_calls: [{ id: "1", function: { name: "read", arguments: '{"path":"a.c"}' } }],
  });
});

describe("the queue", () => {
  test("every slot is used, and when it is full the client with most waiting gets 429", async () => {
    const { text, client, llama, untilCalls, untilMetric } = await gatewayTo(silent, { queue: 2 }, 2);
    const held = [text(saying("a")), text(saying("b"))];
    await untilCalls(2);
    held.push(text(saying("c", { user: "big" })));
    await untilMetric("queue_waiting", 1);
    const pushedOut = text(saying("d", { user: "big" })).catch((error) => error);
    await untilMetric("queue_waiting", 2);
    const other = client(keys.ci).chat.completions.create(saying("e"));
    const refusal = await pushedOut;
    expect([refusal.status, refusal.headers.get("retry-after")]).toEqual([429, "1"]);
    for (let i = 0; i < 4; i++) {
      await vi.waitFor(() => llama.calls[i].finish("done"), 20_000);
    }
    await Promise.all([...held, other]);
    expect(llama.calls.slice(2).map(({ body }) => body.messages[0].content)).toEqual(["e", "c"]);
  });

  test("a small review goes ahead of the same client's large one", async () => {
    const { text, llama, untilMetric } = await gatewayTo((call, number) => number && counting(call, number));
    const large = Array.from({ length: 30 }, (_, i) => text(saying(`unit ${i}`, { user: "large" })));
    await untilMetric("queue_waiting", 29);
    const small = text(saying("small", { user: "small" }));
    await untilMetric("queue_waiting", 30);
    await vi.waitFor(() => llama.calls[0].finish("done"), 20_000);
    expect(await small).toBe("reply 1");
    await Promise.all(large);
  });

  test("a client that leaves gives up its place, or stops the model", async () => {
    const { text, llama, until, untilCalls, untilMetric } = await gatewayTo(silent);
    const [running, waiting] = [new AbortController(), new AbortController()];
    text(saying("a"), { signal: running.signal }).catch(silent);
    await untilCalls(1);
    text(saying("b"), { signal: waiting.signal }).catch(silent);
    await untilMetric("queue_waiting", 1);
    waiting.abort();
    await untilMetric("queue_waiting", 0);
    running.abort();
    await until(() => expect(llama.calls[0].response.destroyed).toBe(true));
    await untilMetric("queue_running", 0);
    expect(llama.calls).toHaveLength(1);
  });
});

describe("failures", () => {
  test("a stream that ends early ends in an error, and is not stored", async () => {
    const { chat } = await gatewayTo((call, number) => {
      if (number) return call.finish("whole");
      call.write("half");
      call.response.end();
    });
    const ask = () => streamedText(chat.create({ ...saying("a"), stream: true }));
    await expect(ask()).rejects.toThrow("llama-server stopped before the end of its reply");
    expect(await ask()).toBe("whole");
  });

  test("a request that keeps breaking llama-server is tried twice", async () => {
    const { text, llama } = await gatewayTo(({ response }) => response.destroy());
    await expect(text(saying("a"))).rejects.toThrow(/^502 llama-server did not answer/);
    expect(llama.calls).toHaveLength(2);
  });

  test("a hang ends in 504", async () => {
    const { text } = await gatewayTo(silent, { timeoutSeconds: 0.2 });
    await expect(text(saying("a"))).rejects.toThrow("504 llama-server did not finish within 0.2 s");
  });

  test("a llama-server that is gone shows in health and in a clear error", async () => {
    const { text, llama, request } = await gatewayTo(counting);
    llama.close();
    expect((await request("/health")).status).toBe(503);
    await expect(text(saying("a"))).rejects.toThrow(/^502 llama-server did not answer: .*ECONNREFUSED/);
  });
});
