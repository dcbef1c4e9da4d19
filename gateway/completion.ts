import { z } from "zod";
import { misfit } from "../agent/model/reply.js";
import type { Spent } from "../agent/model/server/dialects/openai.js";
import { thoughtEnd } from "../agent/model/turns.js";
import { firstFault } from "../policies/index.js";
import { parseJson, sha256, sortedBy } from "../util/index.js";
import { invalidRequest } from "./errors.js";

const jsonSchema = z.record(z.string(), z.unknown());

/** The fields that the gateway reads. The rest are llama-server's to judge. */
const bodySchema = z.looseObject({
  messages: z.array(z.looseObject({ role: z.string() })).optional(),
  stream: z.boolean().nullish(),
  temperature: z.number().nullish(),
  seed: z.number().nullish(),
  user: z.string().nullish(),
  json_schema: jsonSchema.nullish(),
  response_format: z
    .looseObject({
      type: z.string().optional(),
      schema: jsonSchema.optional(),
      json_schema: z.looseObject({ schema: jsonSchema.optional() }).optional(),
    })
    .nullish(),
});

/** One event of a streamed reply, or the whole of one that is not streamed. */
export interface Chunk extends Spent {
  choices?: { index?: number; text?: string; message?: Said; delta?: Said; finish_reason?: string | null }[];
  error?: { code?: number; message?: string };
}

interface Said {
  content?: string | null;
}

export interface Completion {
  path: string;
  /** What llama-server is sent. */
  body: string;
  /** Whether llama-server is asked for a stream. */
  streamed: boolean;
  /** Whether the client asked for one. */
  stream: boolean;
  /** Whether asking again would give the same reply. */
  repeatable: boolean;
  /** The review that it is part of. */
  review: string;
  schema?: object;
  /** Whether it asks for thoughts alone, which may end at their budget and are followed by no reply. */
  thoughts: boolean;
}

export function readCompletion(path: string, text: string): Completion {
  const given = parseBody(text);
  // Slots are the gateway's to share out: llama-server then picks the free one with the longest matching prefix.
  const { id_slot: _slot, user, ...fields } = given;
  const { messages = [], stream, seed, response_format: format } = fields;
  const temperature = fields.temperature ?? 0;
  const firstReply = messages.findIndex(({ role }) => role === "assistant");
  // A busy llama-server notices that nobody is waiting only when it writes, so it streams wherever it can.
  const streamed = stream || !(fields.tools && fields.logprobs);
  const streaming = !stream && streamed && { stream: true, stream_options: { include_usage: true } };
  // Only the top level is sorted: the order of a schema's properties is the order in which they are written.
  const sorted = sortedBy(Object.entries({ ...fields, temperature, ...streaming }), ([key]) => key);
  return {
    path,
    body: JSON.stringify(Object.fromEntries(sorted)),
    streamed,
    stream: stream ?? false,
    repeatable: temperature <= 0 || (seed ?? -1) >= 0,
    review: sha256([user ?? (firstReply < 0 ? messages : messages.slice(0, firstReply))]),
    thoughts: [fields.stop].flat().includes(thoughtEnd),
    schema:
      format?.json_schema?.schema ??
      format?.schema ??
      fields.json_schema ??
      (format?.type === "json_object" ? {} : undefined),
  };
}

function parseBody(text: string): z.output<typeof bodySchema> {
  const body = parseJson(text);
  if (body === undefined) throw invalidRequest("the body is not JSON");
  const { error } = bodySchema.safeParse(body);
  if (error) throw invalidRequest(firstFault(bodySchema, error).cause);
  // Not the schema's copy, which has its keys in another order.
  return body as z.output<typeof bodySchema>;
}

/** Why this reply must never be served again, if so. */
export function flawIn({ choices = [] }: Chunk, { schema, thoughts }: Completion): string | undefined {
  if (!choices.length) return "the reply is empty";
  for (const { finish_reason: finish, text, message } of choices) {
    if (finish === "tool_calls" || (thoughts && (finish === "stop" || finish === "length"))) continue;
    if (finish !== "stop") return `the reply was cut off (${finish})`;
    const written = text ?? message?.content ?? "";
    if (!written.trim()) return "the reply is empty";
    const cause = schema && misfit(schema, written);
    if (cause) return cause;
  }
  return undefined;
}

/** A reply that is served again evaluated no token, and took none of the model's time. */
export function asReplayed({ timings: _timings, usage, ...chunk }: Chunk): Chunk {
  return usage
    ? { ...chunk, usage: { ...usage, prompt_tokens_details: { cached_tokens: usage.prompt_tokens } } }
    : chunk;
}
