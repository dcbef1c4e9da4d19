import { ModelError } from "./types.js";

export const overflow = (promptTokens: number, maxTokens: number, contextSize: number) =>
  new ModelError(
    "overflow",
    `a prompt of ${promptTokens} tokens and a reply of up to ${maxTokens} do not fit the model's context of ${contextSize}`,
  );

export const cutOff = (maxTokens: number) =>
  new ModelError("cut-off", `the model's reply was cut off at ${maxTokens} tokens`);

export const emptyReply = () => new ModelError("malformed", "the model's reply is empty");
