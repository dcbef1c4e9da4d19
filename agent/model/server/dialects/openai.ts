import { z } from "zod";
import { count, decoding, message, text } from "./fields.js";
import { type Call, type Dialect, logprobs, type Part } from "./types.js";

/** What a reply says of its tokens. `timings` is llama-server's own. */
const spent = z.object({
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish(),
  timings: z.object({ cache_n: count, prompt_n: count, predicted_n: count }).nullish(),
});
export type Spent = z.output<typeof spent>;

const part = z
  .object({
    choices: z
      .array(
        z.object({ delta: message, message, finish_reason: text, logprobs: z.object({ content: logprobs }).nullish() }),
      )
      .nullish(),
    ...spent.shape,
  })
  .refine(({ choices, usage }) => choices || usage)
  .transform(({ choices, usage, timings }): Part => {
    const choice = choices?.[0];
    const said = choice?.delta ?? choice?.message;
    return {
      text: said?.content,
      thought: said?.reasoning_content ?? said?.reasoning,
      logprobs: choice?.logprobs?.content,
      finish: choice?.finish_reason?.replace(/^(max_tokens|model_length)$/i, "length"),
      promptTokens: usage?.prompt_tokens ?? (timings && (timings.cache_n ?? 0) + (timings.prompt_n ?? 0)),
      cachedTokens: usage?.prompt_tokens_details?.cached_tokens ?? timings?.cache_n,
      outputTokens: usage?.completion_tokens ?? timings?.predicted_n,
    };
  });

export const chatBody = (call: Call) => ({
  model: call.server.model,
  messages: call.messages,
  max_tokens: call.maxTokens,
  ...decoding(call),
  stream: true,
  stream_options: { include_usage: true },
  // At any other effort Qwen3.8's template adds to the system message, and no prefix would be reused.
  chat_template_kwargs: call.thoughts
    ? { enable_thinking: true, reasoning_effort: "medium" }
    : { enable_thinking: false },
  response_format: call.schema && { type: "json_schema", json_schema: { name: "reply", schema: call.schema } },
  logprobs: call.probabilities || undefined,
});

/** Any server at all, so it comes last. */
export const openai: Dialect = {
  engine: "openai",
  recognise: async ({ entry }) => ({
    slots: 1,
    contextSize: entry?.max_model_len ?? entry?.context_length,
    metadata: entry?.root,
  }),
  path: "/v1/chat/completions",
  // LM Studio heeds only this switch, but behind some proxies it makes a chat template throw.
  body: (call) => ({ ...chatBody(call), reasoning_effort: call.thinksAnyway ? "none" : undefined }),
  part,
  advice: { context: "Raise the server's context size and set model.contextSize in config.json to match." },
  optional: [
    ...["stream_options", "chat_template_kwargs", "reasoning_effort", "response_format", "logprobs"],
    ...["temperature", "top_p", "top_k", "seed", "stop"],
  ],
};
