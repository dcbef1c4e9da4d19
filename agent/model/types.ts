import type { OperatorConfig } from "../../policies/index.js";
import { dayMs } from "../../util/index.js";

/** A `tool` message is a question or a tool result that continues a transcript without breaking its cached prefix. */
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
}

/** The part of JSON Schema that every engine can enforce. Properties are all required and come in order. */
export type ReplySchema =
  | { type: "object"; properties: Record<string, ReplySchema>; required: string[]; additionalProperties: false }
  | { type: "array"; items: ReplySchema; minItems?: number; maxItems?: number }
  | { type: "string"; maxLength?: number }
  | { type: "integer" }
  | { type: "boolean" }
  | { enum: (string | number)[] }
  | { anyOf: ReplySchema[] };

export interface ModelRequest {
  messages: Message[];
  /** Without one, the reply is free text. */
  schema?: ReplySchema;
  maxTokens: number;
  /** Lets the model think for up to this many tokens, beyond `maxTokens`, before its reply. The grammar applies after. */
  thinking?: number;
  /** Ask for `Reply.tokens`. It slows some engines, so only short verdicts do. */
  probabilities?: boolean;
  /** Requests with the same key continue one transcript, and should meet the same KV cache. */
  transcript?: string;
  /** Stored replies are shared only between requests with the same scope. */
  cacheScope?: string;
  /** The model itself must answer, not a response cache. */
  fresh?: boolean;
  /** Hears the reply as it is written, without the thoughts. */
  onText?: (text: string) => void;
  /** Asked as the reply grows, and again about a stored one, so it should keep no state. True ends the reply there. */
  enough?: (textSoFar: string) => boolean;
  signal?: AbortSignal;
}

/** How long what is known of a model that is not pinned holds. Other weights may be put behind its name at any time. */
export const unpinnedLifetimeMs = dayMs;

export interface TokenUsage {
  /** All input. Estimated where the engine does not say. */
  promptTokens: number;
  /** The part of the input that was not evaluated again. */
  cachedTokens: number;
  /** Thoughts included. */
  outputTokens: number;
}

export const noTokens = (): TokenUsage => ({ promptTokens: 0, cachedTokens: 0, outputTokens: 0 });

/** The input that the model had to evaluate. */
export const tokensRead = ({ promptTokens, cachedTokens }: TokenUsage): number => promptTokens - cachedTokens;

/** Adds to each count of `total`, and returns it. */
export function addUsage<Counts extends Record<keyof Counts, number>>(total: Counts, more: Partial<Counts>): Counts {
  const counts: Record<keyof Counts, number> = total;
  for (const kind of Object.keys(total) as (keyof Counts)[]) counts[kind] += more[kind] ?? 0;
  return total;
}

export interface Reply {
  text: string;
  usage: TokenUsage;
  /** The written tokens with their probabilities, when asked for and the engine gives them. */
  tokens?: { text: string; probability: number }[];
  /**
   * The model was still writing at `maxTokens`, so the grammar closed its open strings and lists. The JSON is valid,
   * but the model may have had more to say. Only the embedded engine can do this; a server's reply is `cut-off`.
   */
  outOfRoom?: boolean;
  /** Ended by `enough`. The text is as far as it got, so seldom whole JSON. */
  stopped?: boolean;
  /** The part of `usage.outputTokens` that went on the thinking budget. */
  thoughtTokens?: number;
  /** Served by a response cache: no model ran. */
  stored?: boolean;
}

export interface ModelInfo {
  /** The weights' hash, or else a hash of endpoint, name and reported metadata. */
  id: string;
  /** Whether `id` is the weights' hash. */
  pinned: boolean;
  /** `embedded`, or the name of a server's dialect. */
  engine: string;
  contextSize: number;
  /** How many requests it can work on at once. */
  slots: number;
  /** Whether `ModelRequest.thinking` can have an effect. True where a server does not say. */
  canThink?: boolean;
  /** The operator's settings. The caller applies them, through `ModelRequest.thinking`. */
  thinking?: { mode: ThinkingMode; tokens: number };
  /** Set when the operator chose one. Replies depend on it, as on `id`. */
  temperature?: number;
}

export type ThinkingMode = OperatorConfig["model"]["thinking"];

/** Decoding is greedy or seeded, so equal requests give equal replies. Every failure is a `ModelError` or an abort. */
export interface Model {
  /** For people and for provenance. */
  readonly name: string;
  /** Downloads the model or probes the server when needed, but does not load weights. */
  info(signal?: AbortSignal): Promise<ModelInfo>;
  /** Exact where there is a tokenizer, else `estimateTokens`. Does not load weights. */
  countTokens(text: string): Promise<number>;
  /** Unless `enough` stops it, never returns a reply that was cut off or empty, nor one to a prompt that was cut. */
  complete(request: ModelRequest): Promise<Reply>;
  /** Asks a server afresh whether it is there, without waking its model. The embedded engine has none. */
  ping?(signal?: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

export interface DownloadProgress {
  name: string;
  doneBytes: number;
  totalBytes: number;
}

export interface ModelOptions extends Partial<OperatorConfig["model"]> {
  /** Downloads and what is remembered about them live in `models/` under this folder. */
  home: string;
  /** A Qwen by name, a GGUF file or `hf:USER/REPO/FILE.gguf`. With `url`, that server's model name. */
  name?: string;
  apiKey?: string;
  hubUrl?: string;
  hubToken?: string;
  onDownload?(progress: DownloadProgress): void;
}

export class ModelError extends Error {
  override name = "ModelError";
  /** What the request cost, if the model got to work on it. */
  usage?: TokenUsage;
  /** The reply as far as it got, without the thoughts. */
  text?: string;
  constructor(
    /** After `unavailable` no other request is worth sending; the others concern this request alone. */
    readonly kind: "unavailable" | "timeout" | "overflow" | "cut-off" | "malformed",
    message: string,
  ) {
    super(message);
  }
}

export const failedWith = (error: unknown, ...kinds: ModelError["kind"][]): error is ModelError =>
  error instanceof ModelError && kinds.includes(error.kind);

/** Whether other requests are still worth sending. */
export const spoilsOneRequest = (error: unknown): error is ModelError =>
  error instanceof ModelError && error.kind !== "unavailable";

/** Errs on the high side for code, without loading a tokenizer. */
export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / 3);
