import { z } from "zod";
import type { Span } from "../../policies/index.js";
import {
  encodePath,
  errorText,
  type HttpClient,
  httpClient,
  jsonHeaders,
  messageOf,
  retryAfterSeconds,
  singleLine,
} from "../../util/index.js";
import type { ForgeAddress, Remote, Status } from "./types.js";

const timeoutMs = 60_000;
const defaultDelayMs = 60_000;

export class ForgeError extends Error {
  override name = "ForgeError";
  constructor(
    message: string,
    /** Absent when there was no answer. */
    readonly status?: number,
    /** Set when the forge asks for a pause. */
    readonly retryAt?: number,
  ) {
    super(message);
  }
}

/** When the forge will take requests again, if this is its plea for a pause. */
export const retryAtOf = (error: unknown): number | undefined =>
  error instanceof ForgeError ? error.retryAt : undefined;

/** The forge understood the request, and turned it down with one of these statuses. */
export const refused = (error: unknown, ...statuses: number[]): error is ForgeError =>
  error instanceof ForgeError && !error.retryAt && statuses.includes(error.status ?? 0);

/** For `catch`: such a refusal gives this value, and any other error is thrown again. */
export const ifRefused =
  <T>(statuses: number[], value: T) =>
  (error: unknown): T => {
    if (!refused(error, ...statuses)) throw error;
    return value;
  };

/** What a failed question about someone's access tells: a stranger is not found, and the question may be forbidden. */
export function accessAfter(error: unknown): "read" | "unknown" {
  if (!refused(error, 403, 404)) throw error;
  return error.status === 404 ? "read" : "unknown";
}

type HeaderList = Pick<Headers, "get">;

export function forgeError(what: string, status: number, headers: HeaderList, detail: string): ForgeError {
  const said = errorText(detail) || detail;
  const message = `the forge answered ${status} to ${what.replace(/\?.*/, "")}: ${singleLine(said, 300)}`;
  return new ForgeError(message, status, retryTime(status, headers, detail));
}

function retryTime(status: number, headers: HeaderList, detail: string): number | undefined {
  const after = retryAfterSeconds(headers.get("retry-after"));
  if (after !== undefined) return Date.now() + after * 1000;
  // GitHub's limit on new comments, which would otherwise pass for a refusal of their anchors.
  if (status === 422 && /submitted too quickly/i.test(detail)) return Date.now() + defaultDelayMs;
  if (status !== 403 && status !== 429) return undefined;
  const reset = headers.get("x-ratelimit-remaining") === "0" && Number(headers.get("x-ratelimit-reset"));
  if (reset) return reset * 1000;
  return status === 429 || /rate limit/i.test(detail) ? Date.now() + defaultDelayMs : undefined;
}

const client = httpClient({ proxy: true });

export const boundedFetch: HttpClient["fetch"] = (url, init) =>
  client.fetch(url, { ...init, signal: init.signal ?? AbortSignal.timeout(timeoutMs), redirect: "manual" });

export function restClient(root: string, token?: string) {
  async function send(method: string, path: string, body?: object) {
    const headers = jsonHeaders(token);
    let response: Awaited<ReturnType<typeof boundedFetch>>;
    let text: string;
    try {
      response = await boundedFetch(root + path, { method, headers, body: body && JSON.stringify(body) });
      text = await response.text();
    } catch (error) {
      throw new ForgeError(`cannot reach ${root}: ${messageOf((error as Error).cause ?? error)}`);
    }
    if (!response.ok) throw forgeError(`${method} ${path}`, response.status, response.headers, text);
    try {
      return { data: text ? JSON.parse(text) : undefined, headers: response.headers };
    } catch {
      throw new ForgeError(`the answer to ${method} ${root}${path} is not JSON`);
    }
  }

  return {
    get: async <T>(path: string): Promise<T> => (await send("GET", path)).data,
    write: async (method: string, path: string, body?: object): Promise<void> => void (await send(method, path, body)),

    /** Counts pages itself: a server may cap their size, ignore paging, or link to a name that we cannot reach. */
    async all<T extends { id: number | string }>(path: string): Promise<T[]> {
      const items = new Map<T["id"], T>();
      for (let page = 1; ; page++) {
        const query = `${path.includes("?") ? "&" : "?"}page=${page}&per_page=100&limit=100`;
        const { data, headers } = await send("GET", path + query);
        const before = items.size;
        for (const item of (data ?? []) as T[]) items.set(item.id, item);
        const total = Number(headers.get("x-total-count") ?? Number.POSITIVE_INFINITY);
        if (items.size === before || items.size >= total || headers.get("x-next-page") === "") {
          return [...items.values()];
        }
      }
    },
  };
}

export const remoteOf = ({ url, repository, token }: ForgeAddress, headRef: string, user = "oauth2"): Remote => ({
  url: `${url}/${repository}.git`,
  headRef,
  credentials: token && `${user}:${token}`,
});

/** The fields of a commit's status that all forges name alike. */
export interface StatusText {
  description: string | null;
  target_url: string | null;
}

export const statusOf = (state: Status["state"], { description, target_url }: StatusText): Status => ({
  state,
  description: description ?? "",
  url: target_url ?? undefined,
});

/** A path with its lines, as the end of a URL that is safe inside a Markdown link. */
export function filePart({ path, fromLine, toLine }: Span, beforeLastLine = "L"): string {
  const encoded = encodePath(path).replace(/[()*!'~]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `${encoded}#L${fromLine}${toLine > fromLine ? `-${beforeLastLine}${toLine}` : ""}`;
}

/** A part of a webhook's payload that only some events have. */
export const part = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).optional().catch(undefined);
export const requestNumber = z.int32().positive();
