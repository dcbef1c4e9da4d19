import { sha256 } from "../../util/index.js";
import type { ModelRequest } from "./types.js";

/** Equal for two requests that one model would answer alike. Stored evaluation runs hold these keys. */
export const requestKey = ({ messages, schema, maxTokens, probabilities, thinking }: ModelRequest): string =>
  sha256([messages, schema, maxTokens, probabilities, ...(thinking ? [thinking] : [])]);
