import { randomUUID } from "node:crypto";
import { execa } from "execa";
import { z } from "zod";
import { startLlama } from "../../../agent/model/embedded/llama.js";
import { mostThreads } from "../../../agent/model/embedded/threads.js";
import { boundedText, type Message, type Model, tokensRead } from "../../../agent/model/index.js";
import { timed } from "../../../app/doctor/measure.js";
import { categories, severities } from "../../../policies/index.js";
import { findProgram } from "../../../testing/installed.js";
import { openSmallModel } from "../../../testing/small-model.js";
import { closing, sum } from "../../../util/index.js";
import type { Row } from "./row.js";

/** `llama-bench`'s own default, and about one unit of a review. */
const promptSizes = [512, 2048];
const rounds = 2;

const essay = z.strictObject({ history: boundedText(400) });
const finding = z.strictObject({
  line: z.literal(Array.from({ length: 600 }, (_, index) => index + 1)),
  category: z.enum(categories),
  severity: z.enum(severities),
  title: boundedText(80),
  why: boundedText(120),
});
const findings = z.strictObject({ findings: z.array(finding).length(2) });

/** So many tokens read or written, after `depth` others. */
interface Work {
  tokens: number;
  depth: number;
  seconds: number;
}

async function codeOf(model: Model, tokens: number): Promise<string> {
  let code = `// ${randomUUID()}\n`;
  for (let n = 0; (await model.countTokens(code)) < tokens; n++) {
    code += `const total${n} = price * count(items, ${n}) + shipping;\n`;
  }
  return code;
}

/** Whole requests are timed, so the template, the grammar and all other work of ours count against us. */
async function embedded(model: Model, size: number): Promise<Record<"read" | "prose" | "findings", Work>> {
  const question = "Write a long history of bridges, or list faults in the code, as JSON.";
  const messages: Message[] = [
    { role: "system", content: await codeOf(model, size - 50) },
    { role: "user", content: question },
  ];
  const { usage, seconds } = await timed(model, messages, z.boolean());
  // The prompt is now in the KV cache, so the same one again costs only its reply.
  async function write(schema: z.ZodType): Promise<Work> {
    const reply = await timed(model, messages, schema);
    return { tokens: reply.usage.outputTokens, depth: usage.promptTokens, seconds: reply.seconds };
  }
  const read = { tokens: tokensRead(usage), depth: usage.cachedTokens, seconds };
  return { read, prose: await write(essay), findings: await write(findings) };
}

/** The same numbers of tokens at the same depth, with `llama-bench`'s default settings. */
async function native(path: string, read: Work, write: Work): Promise<Record<"read" | "write", Work>> {
  const threads = mostThreads(await startLlama());
  async function test(work: Work, sizes: string[]): Promise<Work> {
    const settings = `-t ${threads} -d ${work.depth} -r 1 --no-warmup -o json`.split(" ");
    const { stdout } = await execa("llama-bench", ["-m", path, ...sizes, ...settings]);
    return { ...work, seconds: JSON.parse(stdout)[0].avg_ns / 1e9 };
  }
  return {
    read: await test(read, ["-p", `${read.tokens}`, "-n", "0"]),
    write: await test(write, ["-p", "0", "-n", `${write.tokens}`]),
  };
}

function rateOf(works: Work[]): number {
  const total = (key: keyof Work) => sum(works.map((work) => work[key]));
  return total("tokens") / total("seconds");
}

function compared(ours: Work[], theirs: Work[]): string {
  const rate = rateOf(ours).toFixed(1);
  if (!theirs.length) return rate;
  return `${rate} (${Math.round((100 * rateOf(ours)) / rateOf(theirs))}% of llama-bench's ${rateOf(theirs).toFixed(1)})`;
}

export async function measureRates(path: string): Promise<Row[]> {
  await using model = closing(await openSmallModel({ name: path }));
  await timed(model, [{ role: "user", content: "Load the weights." }], z.boolean());
  const rows = [];
  for (const size of promptSizes) {
    const ours = [];
    const theirs = [];
    // The two take turns, since a machine's speed drifts.
    for (let round = 0; round < rounds; round++) {
      const own = await embedded(model, size);
      ours.push(own);
      if (findProgram("llama-bench")) theirs.push(await native(path, own.read, own.prose));
    }
    const [read, write] = [theirs.map(({ read }) => read), theirs.map(({ write }) => write)];
    const measures = [
      ["read", `Tokens read a second, of a prompt of ${size}`, read],
      ["prose", "  then written: prose under a grammar", write],
      ["findings", "  then written: findings, with 600 line numbers to choose from", write],
    ] as const;
    for (const [key, measure, reference] of measures) {
      const works = ours.map((own) => own[key]);
      rows.push({ measure, value: compared(works, reference) });
    }
  }
  return rows;
}
