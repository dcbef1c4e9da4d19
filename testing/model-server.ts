import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { ModelRequest } from "../agent/model/types.js";

type Request = Pick<ModelRequest, "messages" | "schema">;

/** A plain OpenAI-compatible server on loopback whose replies come from a script, for tests of the built command. */
export async function startModelServer(script: (request: Request) => unknown) {
  const requests: Request[] = [];
  const server = createServer(async (incoming, response) => {
    const send = (status: number, body: unknown) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (incoming.url === "/v1/models") return send(200, { data: [{ id: "scripted", max_model_len: 32_768 }] });
    if (incoming.url !== "/v1/chat/completions") return send(404, {});
    const body: any = await json(incoming);
    const request = { messages: body.messages, schema: body.response_format?.json_schema?.schema };
    requests.push(request);
    const answer = await script(request);
    const message = { role: "assistant", content: typeof answer === "string" ? answer : JSON.stringify(answer) };
    if (!body.stream) return send(200, { choices: [{ index: 0, message, finish_reason: "stop" }] });
    const chunk = { choices: [{ index: 0, delta: message, finish_reason: "stop" }] };
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
