import { operatorDefaults } from "../../policies/index.js";
import type { ModelInfo, ModelOptions } from "./types.js";

export const defaults = operatorDefaults.model;
/** Where the engine lets us choose, or does not say. */
export const defaultContextSize = 16_384;

/** The operator's choices, as every engine reports them. */
export const chosenSettings = (options: ModelOptions): Pick<ModelInfo, "thinking" | "temperature"> => ({
  thinking: { mode: options.thinking ?? defaults.thinking, tokens: options.thinkingTokens ?? defaults.thinkingTokens },
  ...(options.temperature ? { temperature: options.temperature } : {}),
});
