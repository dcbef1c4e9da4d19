import { defaultContextSize } from "../../defaults.js";
import { withoutStringRules } from "../../reply.js";
import { noPenalties } from "./fields.js";
import { chatBody, openai } from "./openai.js";
import type { Dialect } from "./types.js";

export const vllm: Dialect = {
  ...openai,
  engine: "vllm",
  // It batches whatever arrives and reports no number of slots.
  recognise: async ({ entry }) =>
    entry?.owned_by === "vllm" ? { slots: 8, contextSize: entry.max_model_len, metadata: entry.root } : undefined,
  body: (call) => ({
    // In a string with a `maxLength`, its grammar allows no escapes, so the first quote from the code would end it.
    ...chatBody({ ...call, schema: call.schema && withoutStringRules(call.schema) }),
    ...noPenalties("repetition_penalty"),
  }),
  advice: {
    context: `Start vLLM with --max-model-len ${defaultContextSize}.`,
    reuse: "Start vLLM with --enable-prefix-caching and --enable-prompt-tokens-details.",
  },
  optional: ["logprobs"],
  tokenize: (prompt, model) => ({ model, prompt, add_special_tokens: false }),
};
