import type { ModelRequest } from "../agent/model/types.js";
import { listen } from "../util/listen.js";
import { replyText } from "./scripted-model.js";

type Request = Pick<ModelRequest, "messages" | "schema">;

/** A plain OpenAI-compatible server on loopback whose replies come from a script, for tests of the built command. */
export async function startModelServer(script: (request: Request) => unknown) {
  const requests: Request[] = [];
  async function answer(incoming: globalThis.Request) {
    const { pathname } = new URL(incoming.url);
    if (pathname === "/v1/models") return Response.json({ data: [{ id: "scripted", max_model_len: 32_768 }] });
    if (pathname !== "/v1/chat/completions") return Response.json({}, { status: 404 });
    const body: any = await incoming.json();
    const request = { messages: body.messages, schema: body.response_format?.json_schema?.schema };
    requests.push(request);
    const message = { role: "assistant", content: replyText(await script(request)) };
    if (!body.stream) return Response.json({ choices: [{ index: 0, message, finish_reason: "stop" }] });
    const chunk = { choices: [{ index: 0, delta: message, finish_reason: "stop" }] };
    const headers = { "content-type": "text/event-stream" };
    return new Response(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`, { headers });
  }
  return { ...(await listen(answer, "127.0.0.1", 0)), requests };
}
