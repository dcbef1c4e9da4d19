import retry, { type RetryContext } from "p-retry";
import type { Props } from "../agent/model/server/dialects/llama-server.js";
import { type HttpResponse, httpClient, jsonHeaders, messageOf } from "../util/index.js";
import { GatewayError, isLoading, UpstreamError, UpstreamLost } from "./errors.js";

/** Where a llama-server listens. */
export interface Endpoint {
  url: string;
  key?: string;
}

/** A llama-server that the gateway starts, or one that is already running. */
export interface Backend {
  /** Resolves once it can take requests. */
  ready(): Promise<Endpoint>;
  /** Changes whenever the answers might. */
  identity(): Promise<{ id: string; pinned: boolean }>;
  /** Starts and wakes nothing. */
  state(): Promise<State>;
  close(): Promise<void>;
}

export type State = "idle" | "loading" | "ready" | "down";

// Reading a long prompt is silent for longer than the default limits allow, so the caller's signal is the only one.
const client = httpClient({ proxy: false });

/** Resolves only with a successful response. Nothing of a client's request is passed on but its body. */
export async function send(
  { url, key }: Endpoint,
  path: string,
  body: string | undefined,
  signal: AbortSignal,
): Promise<HttpResponse> {
  const method = body === undefined ? "GET" : "POST";
  const response = await client
    .request(url + path, { method, body, headers: jsonHeaders(key), signal })
    .catch((error) => {
      throw lost(error, signal);
    });
  const status = response.statusCode;
  if (status === 200) return response;
  const answer = (await response.body.json().catch(() => undefined)) as { error?: object } | undefined;
  throw refusal(status, answer?.error);
}

export async function fetchJson<T>(at: Endpoint, path: string, body: string | undefined, signal: AbortSignal) {
  const response = await send(at, path, body, signal);
  return (await response.body.json().catch((error) => {
    throw lost(error, signal);
  })) as T;
}

export const lost = (error: unknown, signal: AbortSignal): unknown =>
  signal.aborted ? signal.reason : new UpstreamLost(`llama-server did not answer: ${messageOf(error)}`);

export function refusal(status: number, error: { message?: string } = {}): GatewayError {
  // The client's own key was right, so it must not be told otherwise.
  if (status === 401) return new UpstreamError("llama-server refused the gateway's key");
  const message = error.message ?? `llama-server answered ${status}`;
  return new UpstreamError(message, status >= 400 && status < 600 ? status : undefined, error);
}

/** A page that llama-server answers at once, even while it is busy or asleep. */
export const page = <T>(at: Endpoint, path: string) => fetchJson<T>(at, path, undefined, AbortSignal.timeout(10_000));

export const propsOf = (at: Endpoint) => page<Props>(at, "/props");

export async function stateOf(at: Endpoint): Promise<State> {
  try {
    return (await propsOf(at)).is_sleeping ? "idle" : "ready";
  } catch (error) {
    return isLoading(error) ? "loading" : "down";
  }
}

/** Waits while the model loads, and while nothing answers for as long as `mayComeUp` says. */
export async function untilLoaded(at: Endpoint, mayComeUp: () => boolean, signal: AbortSignal): Promise<void> {
  const isSilent = (error: unknown) => error instanceof UpstreamLost || !(error instanceof GatewayError);
  const shouldRetry = ({ error }: RetryContext) => isLoading(error) || (isSilent(error) && mayComeUp());
  const polling = { retries: Infinity, minTimeout: 100, factor: 1, signal, shouldRetry };
  await retry(() => propsOf(at), polling).catch((error) => {
    throw isSilent(error) ? new UpstreamLost(messageOf(error)) : error;
  });
}
