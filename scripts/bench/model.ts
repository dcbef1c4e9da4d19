// The embedded engine's speed under a grammar, beside `llama-bench` when one is on PATH.
// BENCH_MODEL names a GGUF; the default is the 135M.
import { execa } from "execa";
import { z } from "zod";
import { startLlama } from "../../agent/model/embedded/llama.js";
import { mostThreads } from "../../agent/model/embedded/threads.js";
import { prose } from "../../agent/model/index.js";
import { measureReading, measureWriting, timed, tokensPerSecond } from "../../app/doctor/measure.js";
import { findProgram } from "../../testing/installed.js";
import { openSmallModel, smallModelPath } from "../../testing/small-model.js";

const findings = z.strictObject({
  findings: z
    .array(
      z.strictObject({
        line: z.literal(Array.from({ length: 600 }, (_, index) => index + 1)),
        category: z.enum(["defect", "performance", "security", "maintainability"]),
        severity: z.enum(["critical", "high", "medium", "low"]),
        title: prose(80),
        why: prose(200),
      }),
    )
    .length(3),
});
const findingsQuestion = [{ role: "user" as const, content: "List three faults in: 12+return total / items.size;" }];

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] as number;

async function measureEmbedded(path: string) {
  const model = await openSmallModel({ name: path });
  try {
    await measureReading(model);
    const runs: Record<string, number>[] = [];
    for (let round = 0; round < 3; round++) {
      const { first, followUp } = await measureReading(model);
      const rates = tokensPerSecond(first, await measureWriting(model));
      if (!rates) throw new Error("The machine is too busy to measure");
      const { usage, seconds } = await timed(model, findingsQuestion, findings);
      const writingSeconds = seconds - (usage.promptTokens - usage.cachedTokens) / rates.read;
      runs.push({
        ...rates,
        findings: usage.outputTokens / writingSeconds,
        fresh: first.seconds,
        reused: followUp.seconds,
      });
    }
    return (key: string) => median(runs.map((run) => run[key] as number));
  } finally {
    await model.close();
  }
}

async function measureNative(path: string): Promise<number[]> {
  if (!findProgram("llama-bench")) return [];
  const threads = String(mostThreads(await startLlama()));
  const { stdout } = await execa("llama-bench", [
    "-m",
    path,
    "-t",
    threads,
    "-p",
    "512",
    "-n",
    "128",
    "-r",
    "3",
    "-o",
    "json",
  ]);
  return JSON.parse(stdout).map(({ avg_ts }: { avg_ts: number }) => avg_ts);
}

export async function run(): Promise<{ measure: string; value: string }[]> {
  const path = process.env.BENCH_MODEL ?? (await smallModelPath());
  const ours = await measureEmbedded(path);
  const [nativeRead, nativeWrite] = await measureNative(path);
  const rate = (key: string, native?: number) =>
    ours(key).toFixed(1) +
    (native ? ` (${Math.round((100 * ours(key)) / native)}% of llama-bench's ${native.toFixed(1)})` : "");
  return [
    { measure: "Tokens read a second", value: rate("read", nativeRead) },
    { measure: "Tokens written a second: prose under a grammar", value: rate("write", nativeWrite) },
    {
      measure: "Tokens written a second: findings, with 600 line numbers to choose from",
      value: rate("findings", nativeWrite),
    },
    { measure: "A question on 500 tokens of code, read afresh", value: `${ours("fresh").toFixed(2)} s` },
    { measure: "The next question, with the prefix reused", value: `${ours("reused").toFixed(2)} s` },
  ];
}
