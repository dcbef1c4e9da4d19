import { estimateTokens, type Model, type ModelInfo, type ModelRequest } from "../agent/model/types.js";

/** Text is the reply as it stands; any other value is sent as JSON. */
export type Script = (request: ModelRequest, callNumber: number) => unknown;

export const replyText = (answer: unknown): string => (typeof answer === "string" ? answer : JSON.stringify(answer));

export function scriptedModel(script: Script, info: Partial<ModelInfo> = {}): Model & { requests: ModelRequest[] } {
  const requests: ModelRequest[] = [];
  return {
    name: "scripted",
    requests,
    info: async () => ({ id: "scripted", pinned: true, engine: "openai", contextSize: 32_768, slots: 1, ...info }),
    countTokens: async (text) => estimateTokens(text),
    async complete(request) {
      request.signal?.throwIfAborted();
      const callNumber = requests.push({ ...request, messages: [...request.messages] }) - 1;
      const answer = await script(request, callNumber);
      const text = replyText(answer);
      request.onText?.(text);
      const promptTokens = estimateTokens(request.messages.map(({ content }) => content).join(""));
      return { text, usage: { promptTokens, cachedTokens: 0, outputTokens: estimateTokens(text) } };
    },
    close: async () => {},
  };
}
