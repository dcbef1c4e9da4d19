import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import OpenAI from "openai";
import { openCaches } from "../../agent/model/cache/index.js";
import { type GatewayOptions, startGateway } from "../index.js";

export const keys = { bot: "bot-key-0123456789", ci: "ci-key-0123456789" };

export const saying = (content: string, more: object = {}) => ({
  model: "any",
  messages: [{ role: "user" as const, content }],
  ...more,
});

/** A gateway with empty caches, and `openai` clients that never retry. */
export async function openGateway(options: Pick<GatewayOptions, "backend"> & Partial<GatewayOptions>) {
  const home = mkdtempSync(join(tmpdir(), "proofmark-gateway-"));
  const caches = await openCaches({ home });
  const limits = { queue: 256, maxBodyMegabytes: 8, timeoutSeconds: 100 };
  const gateway = await startGateway({
    host: "127.0.0.1",
    port: 0,
    keys,
    ...limits,
    responses: caches.responses,
    ...options,
  });
  const client = (apiKey = keys.bot) => new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey, maxRetries: 0 });
  const request = (path: string, init: RequestInit = {}) =>
    fetch(gateway.url + path, { headers: { authorization: `Bearer ${keys.bot}` }, ...init });
  return {
    url: gateway.url,
    client,
    chat: client().chat.completions,
    request,
    async metric(name: string): Promise<number> {
      const lines = (await (await request("/metrics")).text()).split("\n");
      return Number(lines.find((line) => line.startsWith(`proofmark_gateway_${name} `))?.split(" ")[1] ?? 0);
    },
    async close() {
      await gateway.close();
      await caches.close();
      rmSync(home, { recursive: true });
    },
  };
}

export async function streamedText(stream: Promise<AsyncIterable<any>>, onChunk = () => {}): Promise<string> {
  let text = "";
  for await (const chunk of await stream) {
    text += chunk.choices[0]?.delta.content ?? "";
    onChunk();
  }
  return text;
}
