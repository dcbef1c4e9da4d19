import { ModelError } from "./types.js";

/** Refuses a request that does not fit, and returns the tokens that are to spare. */
export function requireRoom(promptTokens: number, maxTokens: number, contextSize: number): number {
  const spare = contextSize - promptTokens - maxTokens;
  if (spare >= 0) return spare;
  throw new ModelError(
    "overflow",
    `a prompt of ${promptTokens} tokens and a reply of up to ${maxTokens} do not fit the model's context of ${contextSize}`,
  );
}

/** Of the replies that are cut off, those that the model itself did not end in time. */
export class PastLimit extends ModelError {}

export const cutOff = (maxTokens: number) =>
  new PastLimit("cut-off", `the model's reply was cut off at ${maxTokens} tokens`);

export const emptyReply = () => new ModelError("malformed", "the model's reply is empty");
