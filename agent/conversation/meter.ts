import type { Config } from "../../policies/index.js";
import { addUsage, type Message, ModelError, noTokens, type TokenUsage } from "../model/types.js";
import type { Tools } from "../tools/index.js";

export interface Usage extends TokenUsage {
  modelCalls: number;
  toolCalls: number;
}

export type MeterEvent =
  | { type: "tool-call"; name: string; args: Record<string, unknown>; result: string; by: "model" | "planner" }
  /** `messages` are those that no earlier event of the conversation held, and end with the question. */
  | {
      type: "model-call";
      key: string;
      messages: Message[];
      /** Only in the traces that version 0.1 stored, in place of `messages`. */
      question?: string;
      reply: string;
      usage: TokenUsage;
      milliseconds: number;
      /** The reply came from the response cache. */
      stored?: boolean;
    }
  /** The answer of the `model-call` with this key, in an earlier review, was used again. */
  | { type: "reused"; key: string };

export const noUsage = (): Usage => ({ modelCalls: 0, ...noTokens(), toolCalls: 0 });

/** Counts and reports requests and tool calls, and refuses new requests once the tokens or the time are spent. */
export class Meter {
  readonly usage: Usage;
  readonly emit: (event: MeterEvent) => void;
  private readonly limits?: Pick<Config["limits"], "tokens" | "seconds">;
  private spent = 0;
  private firstRequest: number | undefined;

  constructor(options: { usage?: Usage; limits?: Meter["limits"]; emit?: Meter["emit"] } = {}) {
    this.usage = options.usage ?? noUsage();
    this.limits = options.limits;
    this.emit = options.emit ?? (() => {});
  }

  admit(): void {
    const { tokens = Infinity, seconds = Infinity } = this.limits ?? {};
    this.firstRequest ??= performance.now();
    if (this.spent >= tokens)
      throw new ModelError("unavailable", `the budget of ${tokens} tokens (limits.tokens) ran out`);
    if (performance.now() - this.firstRequest >= seconds * 1000) {
      throw new ModelError("unavailable", `the budget of ${seconds} seconds (limits.seconds) ran out`);
    }
  }

  /** `readBefore` tokens of the prompt were in the last one. They are not charged twice, even if a server reports no cache. */
  count(usage: TokenUsage, readBefore: number): void {
    const { promptTokens, cachedTokens, outputTokens } = usage;
    addUsage(this.usage, { ...usage, modelCalls: 1 });
    this.spent += Math.max(0, promptTokens - Math.max(cachedTokens, readBefore)) + outputTokens;
  }

  /** The same tools, with each call counted as made `by` the model's choice or by the planner's own routine. */
  watch(tools: Tools, by: "model" | "planner"): Tools {
    return {
      ...tools,
      call: async <Data>(name: string, args: Record<string, unknown> = {}, signal?: AbortSignal) => {
        const result = await tools.call<Data>(name, args, signal);
        this.usage.toolCalls++;
        this.emit({ type: "tool-call", name, args, result: result.text, by });
        return result;
      },
    };
  }
}
