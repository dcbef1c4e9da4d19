import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { Redis } from "ioredis";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { installed } from "../../../testing/installed.js";
import { scratchFolder, writeFiles } from "../../../testing/repo.js";
import { scriptedModel } from "../../../testing/scripted-model.js";
import { freePort, postgresInstalled, startPostgres, startRedis } from "../../../testing/services.js";
import { openDatabase } from "../../store/index.js";
import { boundedText, replySchema } from "../reply.js";
import { ModelError, type ModelRequest } from "../types.js";
import { databaseFile } from "./folder.js";
import { memoryTier } from "./hot.js";
import { type CacheOptions, openCaches } from "./index.js";

const day = 86_400_000;
const question = (content: string, more: Partial<ModelRequest> = {}): ModelRequest => ({
  messages: [{ role: "user", content }],
  maxTokens: 50,
  ...more,
});
const counting = (info = {}) => scriptedModel((_, call) => `reply ${call}`, info);

/** A model whose replies wait for `finish`, or for an abort. */
function slowModel() {
  let finish;
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const model = scriptedModel(
    ({ signal }) =>
      new Promise((resolve, reject) => {
        finished.then(resolve);
        signal?.addEventListener("abort", () => reject(signal.reason));
      }),
  );
  return { model, finish, started: () => vi.waitFor(() => expect(model.requests).toHaveLength(1), 20_000) };
}

async function open(options: CacheOptions) {
  const warnings: string[] = [];
  const caches = await openCaches({ onWarning: (message) => warnings.push(message), ...options });
  onTestFinished(() => caches.close());
  return { ...caches, warnings };
}

function travel(ms: number) {
  const now = Date.now() + ms;
  vi.useFakeTimers({ toFake: ["Date"], now, shouldAdvanceTime: true, advanceTimeDelta: 1 });
}
afterEach(() => vi.useRealTimers());

function suite(services: () => Partial<CacheOptions>) {
  /** Empty caches. `another` opens the same ones as a second process would. */
  async function empty(more: Partial<CacheOptions> = {}) {
    const options = { home: scratchFolder(), ...services(), ...more };
    const caches = await open(options);
    await caches.clear();
    onTestFinished(() => expect(caches.warnings).toEqual([]));
    return { ...caches, options, another: () => open(options) };
  }

  test("a repeat is served from storage, with its text and probabilities", async () => {
    const caches = await empty();
    const reply = {
      text: "né\0e",
      tokens: [{ text: "n", probability: 0.5 }],
      usage: { promptTokens: 9, cachedTokens: 2, outputTokens: 3 },
    };
    const model = { ...counting(), complete: vi.fn(async () => reply) };
    expect(await caches.wrap(model).complete(question("a"))).toEqual(reply);
    for (const { wrap } of [caches, await caches.another()]) {
      const onText = vi.fn();
      const again = await wrap(model).complete(question("a", { transcript: "other", onText }));
      expect(again).toEqual({ ...reply, stored: true, usage: { ...reply.usage, cachedTokens: 9 } });
      expect(onText.mock.calls).toEqual([["né\0e"]]);
    }
    expect(model.complete).toHaveBeenCalledOnce();
  });

  test("the key covers model, prompt, grammar and sampling, and `fresh` bypasses it", async () => {
    const { wrap } = await empty();
    const requests = [
      question("a"),
      question("b"),
      question("a", { messages: [{ role: "tool", content: "a" }] }),
      question("a", { schema: { type: "integer" } }),
      question("a", { schema: { enum: [1, 2] } }),
      question("a", { maxTokens: 51 }),
      question("a", { probabilities: true }),
      question("a", { thinking: 64 }),
      question("a", { cacheScope: "passed" }),
      question("a", { fresh: true }),
    ];
    for (const id of ["one", "two"]) {
      const model = scriptedModel(() => 1, { id });
      for (const request of requests) await wrap(model).complete(request);
      expect(model.requests).toHaveLength(requests.length);
    }
  });

  test("equal requests in flight are computed once, also between processes", async () => {
    const caches = await empty();
    const { model, finish, started } = slowModel();
    const models = [caches.wrap(model), (await caches.another()).wrap(model)];
    const replies = Promise.all(Array.from({ length: 20 }, (_, i) => models[i % 2].complete(question("a"))));
    await started();
    finish("once");
    expect((await replies).map(({ text }) => text)).toEqual(Array(20).fill("once"));
    expect((await replies).filter(({ stored }) => !stored)).toHaveLength(1);
    expect(model.requests).toHaveLength(1);
  });

  test("one caller's abort leaves the others their reply, and its cost", async () => {
    const { model, finish, started } = slowModel();
    const cached = (await empty()).wrap(model);
    const first = new AbortController();
    const leaving = cached.complete(question("a", { signal: first.signal }));
    const staying = cached.complete(question("a"));
    await started();
    first.abort(new Error("left"));
    await expect(leaving).rejects.toThrow("left");
    finish("done");
    expect(await staying).toEqual({ text: "done", usage: expect.anything() });
  });

  test("the last caller's abort stops the model, and a waiting process takes over", async () => {
    const caches = await empty();
    const { model, started } = slowModel();
    const only = new AbortController();
    const leaving = caches.wrap(model).complete(question("a", { signal: only.signal }));
    await started();
    const waiting = (await caches.another()).wrap(counting()).complete(question("a"));
    only.abort(new Error("left"));
    await expect(leaving).rejects.toThrow("left");
    expect(model.requests[0].signal?.aborted).toBe(true);
    expect((await waiting).text).toBe("reply 0");
  });

  test("errors, cut-off replies and replies that do not fit their schema are never served", async () => {
    const caches = await empty();
    const schema = replySchema(z.strictObject({ line: z.literal([3, 4]), why: boundedText(4) }));
    const answers = [new ModelError("cut-off", "cut"), "Sure!", { line: 5, why: "" }, { line: 3, why: "runs over" }];
    const model = scriptedModel((_, call) => (call ? answers[call] : Promise.reject(answers[0])));
    const ask = () => caches.wrap(model).complete(question("a", { schema }));
    await expect(ask()).rejects.toMatchObject({ kind: "cut-off" });
    // The asker gets a reply in the wrong form, so that it can tell the model what was wrong.
    expect([(await ask()).text, (await ask()).text]).toEqual(["Sure!", JSON.stringify(answers[2])]);
    expect(await caches.stats()).toEqual([]);
    await ask();
    expect(await ask()).toMatchObject({ text: JSON.stringify(answers[3]), stored: true });
  });

  test("a reply that was closed at the token limit is not stored", async () => {
    const { wrap, stats } = await empty();
    const reply = { text: "[]", usage: { promptTokens: 1, cachedTokens: 0, outputTokens: 50 }, outOfRoom: true };
    expect(await wrap({ ...counting(), complete: async () => reply }).complete(question("a"))).toEqual(reply);
    expect(await stats()).toEqual([]);
  });

  test("a reply that was stopped is served again only to a caller for whom it is enough", async () => {
    const reply = { text: "[1,1", usage: { promptTokens: 1, cachedTokens: 0, outputTokens: 4 }, stopped: true };
    const model = (await empty()).wrap({ ...counting(), complete: async () => reply });
    const isStored = async (enough?: (text: string) => boolean) =>
      (await model.complete(question("a", { schema: replySchema(z.array(z.int())), enough }))).stored ?? false;
    const repeats = (text: string) => text.endsWith("1,1");
    expect([await isStored(repeats), await isStored(repeats)]).toEqual([false, true]);
    expect([await isStored(() => false), await isStored()]).toEqual([false, false]);
  });

  test("the pending row of a killed process expires", async () => {
    const caches = await empty();
    const script = `
      import { openCaches } from ${JSON.stringify(new URL("index.ts", import.meta.url).href)};
      const model = { info: async () => ({ id: "scripted", slots: 1 }), complete: () => process.kill(process.pid, "SIGKILL") };
      await (await openCaches(${JSON.stringify(caches.options)})).wrap(model).complete(${JSON.stringify(question("a"))});`;
    const { signal } = await execa("node", ["--import=tsx", "--input-type=module", "-e", script], { reject: false });
    expect(signal).toBe("SIGKILL");
    const model = counting();
    const waiting = caches.wrap(model).complete(question("a", { signal: AbortSignal.timeout(300) }));
    await expect(waiting).rejects.toThrow(/timeout/);
    travel(10_000);
    expect((await caches.wrap(model).complete(question("a"))).text).toBe("reply 0");
  });

  test("entries end at the age limit, and after a day when the weights are not pinned", async () => {
    const caches = await empty();
    const models = [counting({ id: "pinned" }), counting({ id: "named", pinned: false })].map(caches.wrap);
    async function textsAfter(days: number) {
      travel(days * day);
      // Redis keeps its own clock.
      if (services().redisUrl) await redisAt(services().redisUrl!).flushall();
      const replies = await Promise.all(models.map((model) => model.complete(question("a"))));
      return [...replies.map(({ text }) => text), await caches.store.get("units", "k")];
    }
    await caches.store.put("units", "k", { n: 1 });
    expect(await textsAfter(0)).toEqual(["reply 0", "reply 0", { n: 1 }]);
    expect(await textsAfter(0.9)).toEqual(["reply 0", "reply 0", { n: 1 }]);
    expect(await textsAfter(0.2)).toEqual(["reply 0", "reply 1", { n: 1 }]);
    expect(await textsAfter(29)).toEqual(["reply 1", "reply 2", undefined]);
  });

  test("over the size limit, the least recently used entries go", async () => {
    const { store, stats } = await empty({ maxMegabytes: 1 });
    for (let i = 0; i < 30; i++) {
      await store.put("units", `k${i}`, "x".repeat(100_000));
      travel(day / 12);
      expect(await store.get("units", "k0")).toBeDefined();
      expect((await stats())[0].bytes).toBeLessThan(2 ** 20);
    }
    expect(await store.get("units", "k1")).toBeUndefined();
    expect(await store.get("units", "k24")).toBeDefined();
  });

  test("clearing empties the caches and nothing else", async () => {
    const { wrap, store, stats, clear, options } = await empty();
    const kept = { "models/qwen.gguf": "weights", "config.json": "{}" };
    writeFiles(options.home, { ...kept, "cache/clones/a/HEAD": "12345", "cache/traces/1.json": "{}" });
    const steps = [(db) => db.schema.createTable("jobs").addColumn("id", "integer").execute()];
    const jobs = await openDatabase<any>(options.databaseUrl ?? join(options.home, "bot.db"), { name: "jobs", steps });
    onTestFinished(() => jobs.destroy());
    await jobs.insertInto("jobs").values({ id: 1 }).execute();
    const model = wrap(counting());
    await model.complete(question("a"));
    await store.put("units", "k", 1);

    const entries = async () => Object.fromEntries((await stats()).map(({ name, entries }) => [name, entries]));
    await clear(["traces", "units"]);
    expect(await entries()).toEqual({ responses: 1, clones: 1, traces: 0 });
    await clear();
    expect(await entries()).toEqual({ clones: 0, traces: 0 });
    expect((await model.complete(question("a"))).text).toBe("reply 1");
    expect(await jobs.selectFrom("jobs").selectAll().execute()).toEqual([{ id: 1 }]);
    expect(Object.keys(kept).every((path) => existsSync(join(options.home, path)))).toBe(true);
  });
}

function redisAt(url: string) {
  const redis = new Redis(url);
  onTestFinished(() => redis.disconnect());
  return redis;
}

describe("in memory and SQLite", () => {
  suite(() => ({}));

  test.each([
    ["its start", 0],
    ["its rows", 8192],
  ])("a file damaged from %s on is replaced", async (_, offset) => {
    const home = scratchFolder();
    const before = await open({ home });
    await before.clear();
    const damaged = scratchFolder();
    writeFiles(damaged, { "cache/cache.db": readFileSync(databaseFile(home)).fill("garbage", offset) });
    const caches = await open({ home: damaged });
    const replies = await Promise.all(["a", "b"].map((text) => caches.wrap(counting()).complete(question(text))));
    expect(replies.map(({ text }) => text)).toEqual(["reply 0", "reply 0"]);
    expect((await (await open({ home: damaged })).wrap(counting()).complete(question("b"))).stored).toBe(true);
  });

  test("a cache that cannot be written costs one warning", async () => {
    const home = scratchFolder();
    mkdirSync(databaseFile(home), { recursive: true });
    const { wrap, store, warnings } = await open({ home });
    await store.put("units", "k", 1);
    expect(await store.get("units", "k")).toBeUndefined();
    expect((await wrap(counting()).complete(question("a"))).text).toBe("reply 0");
    expect(warnings).toEqual([expect.stringContaining("carrying on without the cache database")]);
  });

  test.runIf(installed("bwrap"))("on a full disk, replies still come and stored entries are still read", async () => {
    const home = scratchFolder();
    const script = `
      import { openCaches } from ${JSON.stringify(new URL("index.ts", import.meta.url).href)};
      const { store, wrap, close } = await openCaches({ home: ${JSON.stringify(home)} });
      for (let i = 0; i < 20; i++) await store.put("units", "k" + i, "x".repeat(100_000));
      const model = wrap({ info: async () => ({ id: "m", slots: 1 }), complete: async () => ({ text: "y".repeat(200_000) }) });
      const { text } = await model.complete({ messages: [] });
      console.log(text.length, (await store.get("units", "k0")).length, await store.get("units", "k19"));
      await close();`;
    const smallDisk = ["--dev-bind", "/", "/", "--size", "1000000", "--tmpfs", home];
    const { stdout, stderr } = await execa("bwrap", [...smallDisk, "node", "--import=tsx", "--input-type=module"], {
      input: script,
      env: { FORCE_COLOR: "0" },
    });
    expect(stdout).toBe("200000 100000 undefined");
    expect(stderr).toContain("disk is full");
  });

  test("clearing gives the space back", async () => {
    const home = scratchFolder();
    const { store, clear } = await open({ home });
    await store.put("units", "k", "x".repeat(5e6));
    await clear();
    expect(statSync(databaseFile(home)).size + statSync(`${databaseFile(home)}-wal`).size).toBeLessThan(1e5);
  });

  test("the hot tier keeps to its size", async () => {
    const hot = memoryTier(10);
    for (const key of ["a", "b", "b", "c"]) await hot.set(key, "1234", day);
    expect(await Promise.all(["a", "b", "c"].map(hot.get))).toEqual([undefined, "1234", "1234"]);
  });

  test("an address of the wrong kind is refused", async () => {
    const home = scratchFolder();
    await expect(openCaches({ home, databaseUrl: "db:5432" })).rejects.toThrow(/must start with postgres:/);
    await expect(openCaches({ home, redisUrl: "redis:6379" })).rejects.toThrow(/starts with redis:/);
  });
});

describe.runIf(installed("redis-server") && postgresInstalled())("in Redis and PostgreSQL", () => {
  let redis, postgres;
  beforeAll(async () => {
    [redis, postgres] = await Promise.all([startRedis(), startPostgres()]);
  });
  afterAll(() => Promise.all([redis.stop(), postgres.stop()]));
  suite(() => ({ redisUrl: redis.url, databaseUrl: postgres.url }));

  test("Redis shares replies between machines for a time, and other keys survive a clear", async () => {
    const machine = () => open({ home: scratchFolder(), redisUrl: redis.url, hotSeconds: 60 });
    const client = redisAt(redis.url);
    await client.flushall();
    await (await machine()).wrap(counting()).complete(question("a"));
    expect((await (await machine()).wrap(counting()).complete(question("a"))).stored).toBe(true);
    expect(await client.ttl((await client.keys("*"))[0])).toSatisfy((seconds) => seconds > 0 && seconds <= 60);
    await client.set("bull:reviews:1", "job");
    await (await machine()).clear();
    expect(await client.keys("*")).toEqual(["bull:reviews:1"]);
  });

  test("a Redis that dies is done without, and used again once it is back", async () => {
    const port = await freePort();
    const first = await startRedis(port);
    const { wrap, warnings } = await open({ home: scratchFolder(), redisUrl: first.url });
    const model = wrap(counting());
    await model.complete(question("a"));
    await first.stop();
    expect(await model.complete(question("a"))).toMatchObject({ text: "reply 0", stored: true });
    expect(warnings).toEqual([expect.stringContaining("carrying on without Redis")]);
    const second = await startRedis(port);
    onTestFinished(second.stop);
    const client = redisAt(second.url);
    await vi.waitFor(async () => {
      await model.complete(question("a"));
      expect(await client.dbsize()).toBe(1);
    }, 60_000);
  });

  test("with neither service running, the model still answers", async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const caches = await open({
      home: scratchFolder(),
      redisUrl: `redis://${address}`,
      databaseUrl: `postgres://proofmark:secret@${address}/proofmark`,
    });
    expect((await caches.wrap(counting()).complete(question("a"))).text).toBe("reply 0");
    expect(caches.warnings).toEqual([expect.stringMatching(/Redis: .*REFUSED/), expect.stringMatching(/REFUSED/)]);
    await expect(caches.stats()).rejects.toThrow(/REFUSED/);
  });
});
