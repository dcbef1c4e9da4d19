import { randomUUID } from "node:crypto";
import { z } from "zod";
import { boundedText, type Message, type Model, type Reply, replySchema, tokensRead } from "../../agent/model/index.js";
import { prompt } from "../../agent/prompt.js";

export type TimedReply = Reply & { seconds: number };

export async function timed(model: Model, messages: Message[], schema: z.ZodType, transcript?: string) {
  const started = performance.now();
  const reply = await model.complete({
    messages,
    schema: replySchema(schema),
    maxTokens: 400,
    transcript,
    fresh: true,
  });
  return { ...reply, seconds: (performance.now() - started) / 1000 };
}

const yesOrNo = z.strictObject({ answer: z.enum(["yes", "no"]) });

/** Has the model read some 500 tokens that no cache can hold, then asks a second question about them. */
export async function measureReading(model: Model): Promise<{ first: TimedReply; followUp: TimedReply }> {
  const transcript = randomUUID();
  const code = Array.from({ length: 25 }, (_, n) => `const total${n} = price * count(items, ${n}) + shipping;`);
  const content = prompt("check-model-reading", { run: transcript.slice(0, 8), code: code.join("\n") });
  const messages: Message[] = [{ role: "user", content }];
  const first = await timed(model, messages, yesOrNo, transcript);
  const next: Message[] = [
    { role: "assistant", content: first.text },
    { role: "tool", content: prompt("check-model-follow-up") },
  ];
  return { first, followUp: await timed(model, [...messages, ...next], yesOrNo, transcript) };
}

/** Free prose under a grammar: nearly every token is the model's own pick. */
export function measureWriting(model: Model): Promise<TimedReply> {
  const schema = z.strictObject({ first: boundedText(300), second: boundedText(300) });
  return timed(model, [{ role: "user", content: prompt("check-model-writing") }], schema);
}

/**
 * Both requests read and write, in very different shares, which gives two equations for the two rates.
 * Undefined when the times are too short or too noisy to tell.
 */
export function tokensPerSecond(reading: TimedReply, writing: TimedReply): { read: number; write: number } | undefined {
  const readIn = ({ usage }: TimedReply) => tokensRead(usage);
  // Of the yes-or-no reply, the model picks about two tokens; the rest are forced, or too few to matter.
  const [read1, written1, read2, written2] = [readIn(reading), 2, readIn(writing), writing.usage.outputTokens];
  const determinant = read1 * written2 - read2 * written1;
  const read = determinant / (reading.seconds * written2 - writing.seconds * written1);
  const write = determinant / (writing.seconds * read1 - reading.seconds * read2);
  return read > 0 && write > 0 ? { read, write } : undefined;
}
