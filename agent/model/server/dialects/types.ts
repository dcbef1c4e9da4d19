import { z } from "zod";
import type { Sampling } from "../../sampling.js";
import type { Turn } from "../../turns.js";
import type { ModelInfo, ModelRequest } from "../../types.js";
import type { Connection } from "../http.js";

export interface Server extends ModelInfo {
  /** The name to send with each request. */
  model: string;
  dialect: Dialect;
}

/** All that differs between kinds of server. */
export interface Dialect {
  engine: ModelInfo["engine"];
  /** Undefined when the server is of another kind. */
  recognise(probing: Probing): Promise<Recognised | undefined>;
  path: string;
  body(call: Call): Record<string, unknown>;
  part: z.ZodType<Part>;
  /** Fields that are left out from then on if the server refuses them by name. */
  optional: string[];
  /** How an operator gets a larger context, and the reuse of prefixes, if that is done on the server. */
  advice?: { context: string; reuse?: string };
  /** The body for `/tokenize`. A server that has it also refuses a prompt that does not fit. */
  tokenize?(text: string, model: string): unknown;
}

export const size = z.int().positive().optional().catch(undefined);
export const listedModel = z.object({
  id: z.string(),
  owned_by: z.string().nullish(),
  root: z.unknown().optional(),
  meta: z.unknown().optional(),
  max_model_len: size,
  context_length: size,
});

export interface Probing {
  model: string;
  /** Its entry in `/v1/models`. */
  entry?: z.output<typeof listedModel>;
  /** The context size to ask for, where the server lets us choose. */
  wantedSize: number;
  /** Undefined when the server has no such page. */
  page<S extends z.ZodType>(schema: S, path: string, body?: unknown): Promise<z.output<S> | undefined>;
  connection: Connection;
  signal: AbortSignal;
}

interface Recognised {
  slots: number;
  contextSize?: number;
  canThink?: boolean;
  /** Whatever would change if other weights were put behind the name. */
  metadata: unknown;
}

export interface Call extends Pick<ModelRequest, "schema" | "maxTokens" | "probabilities"> {
  server: Server;
  messages: Turn[];
  slot: number;
  idleSeconds: number;
  /** Greedy without it. */
  sampling?: Sampling;
  /** Asks for the model's thoughts and nothing after them. Otherwise thinking is switched off. */
  thoughts?: boolean;
  /** The model has been seen to think although that was switched off. */
  thinksAnyway?: boolean;
  /** The reply may be left before its end, where the token counts usually come. */
  mayStop?: boolean;
}

export const logprobs = z.array(z.object({ token: z.string(), logprob: z.number().catch(-Infinity) })).nullish();

/** One event of a streamed reply, or a whole reply, in the same terms for every server. */
export interface Part {
  text?: string | null;
  thought?: string | null;
  logprobs?: z.output<typeof logprobs>;
  finish?: string | null;
  promptTokens?: number | null;
  cachedTokens?: number | null;
  outputTokens?: number | null;
}
