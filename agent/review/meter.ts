import type { Config } from "../../policies/index.js";
import { type Model, ModelError } from "../model/index.js";
import type { Tools } from "../tools/index.js";
import type { ReviewEvent, Usage } from "./types.js";

type Emit = (event: ReviewEvent) => void;

export const noUsage = (): Usage => ({
  modelCalls: 0,
  promptTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  toolCalls: 0,
});

/** Counts and reports every request, and refuses new ones once the review's tokens or time are spent. */
export function meteredModel(model: Model, usage: Usage, limits: Config["limits"], emit: Emit): Model {
  let firstRequest: number | undefined;
  return {
    name: model.name,
    info: (signal) => model.info(signal),
    countTokens: (text) => model.countTokens(text),
    close: () => model.close(),
    async complete(request) {
      const started = performance.now();
      firstRequest ??= started;
      if (usage.promptTokens - usage.cachedTokens + usage.outputTokens >= limits.tokens) {
        throw new ModelError("unavailable", `the budget of ${limits.tokens} tokens (limits.tokens) ran out`);
      }
      if (started - firstRequest >= limits.seconds * 1000) {
        throw new ModelError("unavailable", `the budget of ${limits.seconds} seconds (limits.seconds) ran out`);
      }
      const reply = await model.complete(request);
      if (!reply.stored) {
        usage.modelCalls++;
        usage.promptTokens += reply.usage.promptTokens;
        usage.cachedTokens += reply.usage.cachedTokens;
        usage.outputTokens += reply.usage.outputTokens;
      }
      const question = request.messages.at(-1)?.content ?? "";
      emit({
        type: "model-call",
        question,
        reply: reply.text,
        usage: reply.usage,
        milliseconds: performance.now() - started,
      });
      return reply;
    },
  };
}

/** Counts and reports every call, as made `by` the model's choice or by the planner's own routine. */
export function meteredTools(tools: Tools, usage: Usage, by: "model" | "planner", emit: Emit): Tools {
  return {
    ...tools,
    async call<Data>(name: string, args: Record<string, unknown> = {}, signal?: AbortSignal) {
      const result = await tools.call<Data>(name, args, signal);
      usage.toolCalls++;
      emit({ type: "tool-call", name, args, result: result.text, by });
      return result;
    },
  };
}
