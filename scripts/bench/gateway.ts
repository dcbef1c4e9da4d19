// Measures the gateway and the caches themselves. The model is scripted, and takes time by the tokens that it reads.
import { setTimeout as sleep } from "node:timers/promises";
import { openCaches } from "../../agent/model/cache/index.js";
import { type Model, openModel } from "../../agent/model/index.js";
import { reviewChange } from "../../agent/run.js";
import { runningBackend } from "../../gateway/index.js";
import { startFakeLlama } from "../../gateway/testing/fake-llama.js";
import { keys, openGateway, saying } from "../../gateway/testing/harness.js";
import { edited } from "../../mcp-servers/symbols/testing/edited.js";
import { operatorDefaults } from "../../policies/index.js";
import { reviewerReply } from "../../testing/reviewer.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { inScratchFolder } from "../../util/index.js";
import { medianMs, timed } from "./support/median.js";
import type { Row } from "./support/row.js";

/** A 27B on a GPU, sped up twentyfold: assumed to read 700 tokens a second and to write for 5 s. */
const modelMs = (newText: string) => ((newText.length / 3 / 700) * 1000 + 5000) / 20;

export async function run(): Promise<Row[]> {
  const results = await overhead();
  for (const slots of [1, 4]) {
    for (const from of ["another process", "the same process"])
      results.push(await inScratchFolder((home) => fairness(slots, from, home)));
  }
  return results;
}

async function overhead(): Promise<Row[]> {
  const llama = await startFakeLlama(({ finish }) => finish("done"), 4);
  const gateway = await openGateway({ backend: runningBackend(llama.url) });
  const ask = (n: number) => gateway.chat.create(saying(`${n} ${"x".repeat(32_000)}`));
  const [miss, hit] = [await medianMs(201, ask), await medianMs(201, ask)];
  const before = llama.calls.length;
  const burst = await timed(() => Promise.all(Array.from({ length: 200 }, (_, n) => ask(1000 + (n % 20)))));
  await gateway.close();
  llama.close();
  return [
    { measure: "a new 32 kB request with an instant model, median", value: `${miss} ms` },
    { measure: "a repeated one, median", value: `${hit} ms` },
    {
      measure: "200 requests at once with 20 distinct prompts",
      value: `${llama.calls.length - before} inferences, ${burst.toFixed(0)} ms`,
    },
  ];
}

/** Reviews so many new files of 60 lines with the real planner. */
async function review(model: Model, name: string, count: number, signal?: AbortSignal): Promise<void> {
  const code = (file: number) =>
    Array.from({ length: 20 }, (_, n) => `export function ${name}_${file}_${n}(a: number) {\n  return a * ${n};\n}\n`);
  const files = Array.from({ length: count }, (_, file) => [`${name}${file}.ts`, code(file).join("")]);
  const { change } = await edited({}, Object.fromEntries(files));
  const { status } = await reviewChange(change, {
    model,
    trustModel: true,
    operator: operatorDefaults,
    signal,
  });
  if (status !== "complete" && !signal?.aborted) throw new Error(`The review of ${name} is ${status}`);
}

async function fairness(slots: number, from: string, home: string): Promise<Row> {
  const llama = await startFakeLlama(async ({ body, finish }) => {
    await sleep(modelMs(body.messages.at(-1).content));
    finish("done");
  }, slots);
  const gateway = await openGateway({ backend: runningBackend(llama.url) });
  const caches = await openCaches({ home });
  async function client(): Promise<Model> {
    const remote = await openModel({ home, url: gateway.url, apiKey: keys.bot });
    const model = scriptedModel(
      (request) => remote.complete({ ...request, schema: undefined }).then(() => reviewerReply(request)),
      { slots },
    );
    return caches.wrap({ ...model, close: () => remote.close() });
  }
  const first = await client();
  const second = from === "the same process" ? first : await client();

  await review(second, "warm", 2);
  const alone = await timed(() => review(second, "alone", 2));
  const behind: number[] = [];
  for (let n = 0; n < 3; n++) {
    const stop = new AbortController();
    const before = llama.calls.length;
    const large = review(first, `large${n}`, 120, stop.signal).catch(() => {});
    // The worst moment: the large review has just taken every slot.
    while (llama.calls.length < before + slots) await sleep(5);
    behind.push(await timed(() => review(second, `small${n}`, 2)));
    stop.abort();
    await large;
  }
  await Promise.all([first, second, caches, gateway, llama].map((part) => part.close()));
  return {
    measure: `2 files behind 120 from ${from}, ${slots} slot(s), worst of 3`,
    value: `${(Math.max(...behind) / alone).toFixed(2)} times the ${alone.toFixed(0)} ms alone`,
  };
}
