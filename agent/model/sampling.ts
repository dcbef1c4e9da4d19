import { thoughtTemperature } from "../../policies/defaults.js";
import type { ModelRequest } from "./types.js";

/** No penalty is ever added, though Qwen's makers advise one: it would steer the model away from copying a name. */
export interface Sampling {
  temperature: number;
  topP: number;
  topK: number;
  seed: number;
}

/** Qwen's makers warn that greedy thoughts go round in circles, and give these values for work on code. */
export const thoughtSampling: Sampling = { temperature: thoughtTemperature, topP: 0.95, topK: 20, seed: 1 };

/** Undefined means greedy, as a reply with probabilities always is: sampling would distort them. */
export const replySampling = (request: ModelRequest, temperature?: number): Sampling | undefined =>
  temperature && !request.probabilities ? { ...thoughtSampling, temperature, topP: 0.8 } : undefined;
