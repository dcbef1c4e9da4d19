import { z } from "zod";
import { ModelError } from "../../types.js";
import { count, decoding, message, noPenalties, text } from "./fields.js";
import { type Dialect, logprobs, size } from "./types.js";

const versionSchema = z.object({ version: z.string() });
const tagsSchema = z.object({ models: z.array(z.unknown()).nullable() });
const showSchema = z.object({
  model_info: z.record(z.string(), z.unknown()),
  modified_at: z.string().optional(),
  capabilities: z.array(z.string()).default([]),
});

export const ollama: Dialect = {
  engine: "ollama",
  async recognise({ model, wantedSize, page }) {
    if (!(await page(versionSchema, "/api/version"))) return undefined;
    const shown = await page(showSchema, "/api/show", { model });
    if (!shown) {
      // Proxies such as llama-swap give a version too.
      if (!(await page(tagsSchema, "/api/tags"))) return undefined;
      throw new ModelError("unavailable", `Ollama has no model "${model}"; run: ollama pull ${model}`);
    }
    const { capabilities, ...metadata } = shown;
    const trained = size.parse(shown.model_info[`${shown.model_info["general.architecture"]}.context_length`]);
    const contextSize = Math.min(trained ?? Infinity, wantedSize);
    return { slots: 1, contextSize, canThink: capabilities.includes("thinking"), metadata };
  },
  // Its /v1 ignores the context size and cuts the prompt without a word.
  path: "/api/chat",
  body: (call) => ({
    model: call.server.model,
    messages: call.messages,
    stream: true,
    think: call.thoughts ?? false,
    truncate: false,
    shift: false,
    format: call.schema,
    logprobs: call.probabilities || undefined,
    keep_alive: call.idleSeconds,
    options: {
      num_ctx: call.server.contextSize,
      num_predict: call.maxTokens,
      ...decoding(call),
      ...noPenalties("repeat_penalty"),
    },
  }),
  part: z
    .object({
      message,
      logprobs,
      done: z.boolean(),
      done_reason: text,
      prompt_eval_count: count,
      prompt_eval_cached_count: count,
      eval_count: count,
    })
    .transform((part) => ({
      text: part.message?.content,
      thought: part.message?.thinking,
      logprobs: part.logprobs,
      finish: part.done ? (part.done_reason ?? "stop") : undefined,
      promptTokens: part.prompt_eval_count,
      cachedTokens: part.prompt_eval_cached_count,
      outputTokens: part.eval_count,
    })),
  optional: ["logprobs"],
};
