// Measures the gateway and the caches themselves. The model is a stand-in that takes a fixed time for each request.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { openCaches } from "../../agent/model/cache/index.js";
import { runningBackend } from "../../agent/model/gateway/index.js";
import { startFakeLlama } from "../../agent/model/gateway/testing/fake-llama.js";
import { keys, openGateway, saying } from "../../agent/model/gateway/testing/harness.js";
import { type Message, type Model, openModel } from "../../agent/model/index.js";

type Result = { measure: string; value: string };

/** Milliseconds of model time in one unit: its first reading, then questions and verdicts. */
const unitSteps = [400, 100, 100, 50];

export async function run(): Promise<Result[]> {
  const results = await overhead();
  for (const slots of [1, 4]) {
    for (const from of ["another process", "the same process"]) results.push(await fairness(slots, from));
  }
  return results;
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function overhead(): Promise<Result[]> {
  const llama = await startFakeLlama(({ finish }) => finish("done"), 4);
  const gateway = await openGateway({ backend: runningBackend(llama.url) });
  const ask = (n: number) => gateway.chat.create(saying(`${n} ${"x".repeat(32_000)}`));
  async function median(): Promise<string> {
    const times: number[] = [];
    for (let n = 0; n < 201; n++) times.push(await timed(() => ask(n)));
    return `${times.sort((a, b) => a - b)[100]?.toFixed(1)} ms`;
  }
  const [miss, hit] = [await median(), await median()];
  const before = llama.calls.length;
  const burst = await timed(() => Promise.all(Array.from({ length: 200 }, (_, n) => ask(1000 + (n % 20)))));
  await gateway.close();
  llama.close();
  return [
    { measure: "a new 32 kB request with an instant model, median", value: miss },
    { measure: "a repeated one, median", value: hit },
    {
      measure: "200 requests at once with 20 distinct prompts",
      value: `${llama.calls.length - before} inferences, ${burst.toFixed(0)} ms`,
    },
  ];
}

/** Asks as a review does: as many units at once as there are slots, each a transcript that grows. */
async function review(model: Model, name: string, units: number, signal?: AbortSignal): Promise<void> {
  const limit = pLimit((await model.info()).slots);
  async function unit(transcript: string) {
    const messages: Message[] = [{ role: "system", content: transcript }];
    for (const ms of unitSteps) {
      messages.push({ role: "user", content: `take ${ms}` });
      const { text } = await model.complete({ messages: [...messages], maxTokens: 10, transcript, signal });
      messages.push({ role: "assistant", content: text });
      await sleep(5);
    }
  }
  await Promise.all(Array.from({ length: units }, (_, n) => limit(() => unit(`${name} ${n}`))));
}

async function fairness(slots: number, from: string): Promise<Result> {
  const llama = await startFakeLlama(async ({ body, finish }) => {
    await sleep(Number(body.messages.at(-1).content.match(/take (\d+)/)[1]));
    finish("done");
  }, slots);
  const gateway = await openGateway({ backend: runningBackend(llama.url) });
  const home = mkdtempSync(join(tmpdir(), "proofmark-bench-"));
  const caches = await openCaches({ home });
  const client = async () => caches.wrap(await openModel({ home, url: gateway.url, apiKey: keys.bot }));
  const first = await client();
  const second = from === "the same process" ? first : await client();

  await review(second, "warm-up", 1);
  const alone = await timed(() => review(second, "alone", 1));
  const stop = new AbortController();
  const large = review(first, "large", 120, stop.signal).catch(() => {});
  const behind: number[] = [];
  for (let n = 0; n < 5; n++) {
    await sleep(330 + 70 * n);
    behind.push(await timed(() => review(second, `behind ${n}`, 1)));
  }
  stop.abort();
  await large;
  await Promise.all([first, second, caches, gateway, llama].map((part) => part.close()));
  rmSync(home, { recursive: true });
  return {
    measure: `one unit behind 120 from ${from}, ${slots} slot(s), worst of 5`,
    value: `${(Math.max(...behind) / alone).toFixed(2)} times its time alone`,
  };
}
