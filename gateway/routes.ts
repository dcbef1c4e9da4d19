import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { QueueFull } from "../agent/model/cache/index.js";
import { cacheHeader } from "../agent/model/cache-header.js";
import { modelsPath } from "../agent/model/server/http.js";
import { messageOf } from "../util/index.js";
import type { Completer } from "./completer.js";
import { asReplayed, type Chunk, readCompletion } from "./completion.js";
import { type Backend, fetchJson } from "./endpoint.js";
import { GatewayError, invalidRequest } from "./errors.js";
import { withRecovery } from "./inference.js";
import type { Metrics } from "./metrics.js";

interface Parts {
  backend: Backend;
  complete: Completer;
  metrics: Metrics;
  clientOf(request: Request): string;
  maxBodyMegabytes: number;
}

type Known = { Variables: { client: string } };

export function createRoutes({ backend, complete, metrics, clientOf, maxBodyMegabytes }: Parts) {
  const app = new Hono<Known>();
  app.onError(errorResponse);
  app.notFound(({ req }) => errorResponse(new GatewayError(404, "not_found_error", `no ${req.method} at this path`)));

  app.get("/health", async (c) => {
    const model = await backend.state();
    return model === "down" ? c.json({ status: "error", model }, 503) : c.json({ status: "ok", model });
  });

  app.use((c, next) => {
    c.set("client", clientOf(c.req.raw));
    return next();
  });
  const tooLarge = invalidRequest(`the body is larger than ${maxBodyMegabytes} MB`, 413);
  // The rest of such a body is not read, so the connection is of no further use.
  const onError = (c: Context) => c.json(tooLarge.body, 413, { connection: "close" });
  app.use(bodyLimit({ maxSize: maxBodyMegabytes * 2 ** 20, onError }));

  app.get("/metrics", async (c) =>
    c.text(await metrics.registry.metrics(), 200, { "content-type": metrics.registry.contentType }),
  );

  // Only these: the rest of llama-server shows other clients' prompts or changes the server for everyone.
  async function passThrough({ req }: Context): Promise<Response> {
    const body = req.method === "POST" ? await req.text() : undefined;
    const { signal } = req.raw;
    // A llama-server that is a router describes one of its models only when asked by name.
    const model = req.query("model");
    const path = model ? `${req.path}?model=${encodeURIComponent(model)}` : req.path;
    return Response.json(await withRecovery(backend, signal, (at) => fetchJson(at, path, body, signal)));
  }
  app.on("GET", ["/props", modelsPath], passThrough);
  app.on("POST", ["/tokenize", "/detokenize", "/apply-template"], passThrough);

  app.on("POST", ["/v1/chat/completions", "/v1/completions"], async ({ req, var: { client } }) => {
    const completion = readCompletion(req.path, await req.text());
    const { signal } = req.raw;
    const fresh = /no-cache|no-store/i.test(req.header("cache-control") ?? "");
    const events = eventStream();
    const answer = complete(completion, { client, fresh, signal, onChunk: events.send });
    answer.then(
      ({ source }) => metrics.requests.inc({ client, outcome: source }),
      (error) => metrics.requests.inc({ client, outcome: signal.aborted ? "cancelled" : outcomeOf(error) }),
    );

    // The status line waits for the first word, so that a full queue or a prompt too long is a real HTTP error.
    const whole = await Promise.race([events.started, answer]);
    if (!whole) {
      answer.then(events.end, events.fail);
      return events.response();
    }
    const chunks = whole.source === "model" ? whole.value : whole.value.map(asReplayed);
    const headers = { [cacheHeader.name]: whole.source === "model" ? cacheHeader.miss : cacheHeader.hit };
    if (!completion.stream) return Response.json(chunks[0], { headers });
    chunks.forEach(events.send);
    events.end();
    return events.response(headers);
  });
  return app;
}

const outcomeOf = (error: unknown) => (error instanceof QueueFull ? "refused" : "failed");

function asGatewayError(error: unknown): GatewayError {
  if (error instanceof GatewayError) return error;
  if (error instanceof QueueFull) return new GatewayError(429, "rate_limit_error", error.message);
  return new GatewayError(500, "server_error", messageOf(error));
}

function errorResponse(error: unknown): Response {
  const { body, status } = asGatewayError(error);
  const headers = error instanceof QueueFull ? { "retry-after": `${error.retryAfterSeconds}` } : undefined;
  return Response.json(body, { status, headers });
}

/** Server-sent events. A stream that fails ends in an error event and never in `[DONE]`. */
function eventStream() {
  const encoder = new TextEncoder();
  let out: ReadableStreamDefaultController<Uint8Array> | undefined;
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      out = controller;
    },
    cancel() {
      out = undefined;
    },
  });
  let onStart = () => {};
  const write = (data: string) => out?.enqueue(encoder.encode(`data: ${data}\n\n`));
  const close = (data: string) => {
    write(data);
    out?.close();
  };
  return {
    started: new Promise<undefined>((resolve) => {
      onStart = () => resolve(undefined);
    }),
    send(chunk: Chunk) {
      write(JSON.stringify(chunk));
      onStart();
    },
    end: () => close("[DONE]"),
    fail: (error: unknown) => close(JSON.stringify(asGatewayError(error).body)),
    response: (headers = {}) =>
      new Response(body, { headers: { "content-type": "text/event-stream", "x-accel-buffering": "no", ...headers } }),
  };
}
