// The one HTTP client. It follows no redirect unless its caller asks.

import type { Dispatcher, RequestInit } from "undici";
import { InputError } from "./errors.js";
import { once } from "./memoize.js";

export type HttpResponse = Dispatcher.ResponseData;

interface Route {
  /** Go through `HTTPS_PROXY`, as git does and Node's own `fetch` does not. Code and prompts never do. */
  proxy: boolean;
  /** How long the server may say nothing. Without it, the caller's signal is the only limit. */
  silenceMs?: number;
}

interface Request {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

/** A pool of connections. The library is loaded with the first request. */
export function httpClient({ proxy, silenceMs = 0 }: Route) {
  let dispatcher: Dispatcher | undefined;
  const library = once(async () => {
    const { Agent, EnvHttpProxyAgent, fetch, request } = await import("undici");
    dispatcher = new (proxy ? EnvHttpProxyAgent : Agent)({ headersTimeout: silenceMs, bodyTimeout: silenceMs });
    return { fetch, request };
  });
  return {
    request: async (url: string | URL, options: Request): Promise<HttpResponse> =>
      (await library()).request(url, { ...options, dispatcher }),
    /** For callers that need a standard `Response`. A followed redirect would turn a POST into a GET that seems to succeed. */
    fetch: async (url: string, options: Request & Pick<RequestInit, "redirect">) =>
      (await library()).fetch(url, { redirect: "manual", ...options, dispatcher }),
    close: async (): Promise<void> => dispatcher?.destroy(),
  };
}

export type HttpClient = ReturnType<typeof httpClient>;

/** A model server's address without the API's path. Errors call it `what`, and name the place for its key. */
export function serverRoot(text: string, what: string, keyPlace: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new InputError(`${what} must start with http:// or https://`);
  if (url.username || url.password || url.search) {
    throw new InputError(`${what} may hold no password or query; give a key in ${keyPlace}`);
  }
  return url.origin + url.pathname.replace(/(\/v1(\/chat\/completions)?)?\/*$/, "");
}

export const jsonHeaders = (token?: string): Record<string, string> => ({
  "content-type": "application/json",
  ...(token && { authorization: `Bearer ${token}` }),
});

/** The header holds seconds or a date. */
export function retryAfterSeconds(header: unknown): number | undefined {
  if (typeof header !== "string") return undefined;
  const seconds = /^[\d.]+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : seconds;
}

/** The server's own words in the body of an error. A proxy in front of it answers as it likes, often with a page. */
export function errorText(body: string): string {
  try {
    const { error, message, detail } = JSON.parse(body);
    const found = error?.message ?? error ?? message ?? detail ?? "";
    const text = typeof found === "string" ? found : JSON.stringify(found);
    return error?.param && !text.includes(error.param) ? `${error.param}: ${text}` : text;
  } catch {
    return body.replace(/<[^>]*>/g, " ");
  }
}
