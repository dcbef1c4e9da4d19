import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import {
  errorText,
  type HttpResponse,
  httpClient,
  jsonHeaders,
  messageOf,
  retryAfterSeconds,
  serverRoot,
  singleLine,
} from "../../../util/index.js";
import { ModelError } from "../types.js";
import { toDelay } from "../waiting.js";

export const modelsPath = "/v1/models";
/** The statuses with which a server refuses a key. */
export const keyRefusals = [401, 403];
const keyPlace = "PROOFMARK_API_KEY";

function hintFor(status: number): string {
  if (keyRefusals.includes(status)) return ` (check ${keyPlace})`;
  return status === 404 ? " (check --model-url and --model)" : "";
}

/** The server answered with an error status. */
export class Refusal extends ModelError {
  constructor(
    readonly status: number,
    readonly detail: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(kindOf(status, detail), `the model server answered ${status}${detail && `: ${detail}`}${hintFor(status)}`);
  }
}

/** The connection ended before the reply did. */
export class Interruption extends ModelError {}

function kindOf(status: number, detail: string): ModelError["kind"] {
  if (status === 413 || /context[ _](size|length|window)|maximum context/i.test(detail)) return "overflow";
  return [400, 422, 500].includes(status) ? "malformed" : "unavailable";
}

export type Connection = ReturnType<typeof connect>;

/** Follows no redirect and uses no proxy, so the key and the code go to this server alone. */
export function connect(url: string, apiKey = "") {
  const root = serverRoot(url, "the model server's URL", keyPlace);
  const key = apiKey.trim();
  const client = httpClient({ proxy: false });

  /** A server's own words, as one short line. Some repeat the key they were sent. */
  const quote = (text: string) => singleLine(key ? text.replaceAll(key, "[key]") : text, 300);

  /** `fresh` asks a gateway not to answer from its cache. */
  async function send(path: string, body: unknown, signal: AbortSignal, fresh = false): Promise<HttpResponse> {
    const headers = { ...jsonHeaders(key), ...(fresh && { "cache-control": "no-cache" }) };
    const post = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
    const response = await client.request(root + path, { ...post, headers, signal }).catch((error) => {
      const cause = quote(messageOf(error));
      throw new Interruption("unavailable", `cannot reach the model server at ${root}: ${cause}`);
    });
    if (response.statusCode < 300) return response;
    const detail = quote(errorText(await response.body.text().catch(() => "")));
    throw new Refusal(response.statusCode, detail, retryAfterSeconds(response.headers["retry-after"]));
  }

  /** Undefined when the answer is not JSON. */
  async function json(path: string, body: unknown, signal: AbortSignal): Promise<unknown> {
    const response = await retrying(() => send(path, body, signal), signal, { retries: 2 });
    return response.body.json().catch(() => signal.throwIfAborted());
  }

  return { root, send, json, quote, close: client.close };
}

const isBusy = (error: unknown): error is Refusal =>
  error instanceof Refusal &&
  [429, 503].includes(error.status) &&
  (error.retryAfterSeconds !== undefined || /loading/i.test(error.detail));

/** These say nothing of the page that was asked for. A proxy may give 408 or 500 for one that it does not know. */
export const passingStatuses = [429, 502, 503, 504];

const mayPass = (error: unknown) =>
  error instanceof Interruption ||
  (error instanceof Refusal && error.kind !== "overflow" && [408, 500, ...passingStatuses].includes(error.status));

/** A server that is busy or loading is asked until the signal fires; one that is failing, `retries` more times. */
export function retrying<T>(
  work: () => Promise<T>,
  signal: AbortSignal,
  { retries = 4, repeatable = () => true }: { retries?: number; repeatable?: () => boolean } = {},
): Promise<T> {
  return pRetry(work, {
    retries,
    signal,
    minTimeout: 350,
    // So that clients that failed together do not come back together.
    randomize: true,
    shouldConsumeRetry: ({ error }) => !isBusy(error),
    async shouldRetry({ error }) {
      if (!repeatable() || !mayPass(error)) return false;
      const asked = error instanceof Refusal ? (error.retryAfterSeconds ?? 0) : 0;
      const seconds = isBusy(error) ? Math.max(asked, 0.5) + Math.random() / 2 : asked;
      return sleep(toDelay(Math.max(seconds, 0)), true, { signal });
    },
  });
}
