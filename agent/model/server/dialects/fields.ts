// What several kinds of server spell alike.
import { z } from "zod";
import { thoughtEnd } from "../../turns.js";
import type { Call } from "./types.js";

export const text = z.string().nullish();
export const count = z.number().nullish();
/** Some servers give a list of typed pieces, with thoughts among them. */
const pieces = z
  .array(z.object({ type: z.string(), text }))
  .transform((all) => all.map((piece) => (piece.type === "text" ? piece.text : "")).join(""));
export const message = z
  .object({ content: text.or(pieces), reasoning_content: text, reasoning: text, thinking: text })
  .nullish();

export const decoding = ({ sampling, thoughts }: Call) => ({
  temperature: sampling?.temperature ?? 0,
  top_p: sampling?.topP,
  top_k: sampling?.topK,
  seed: sampling?.seed,
  stop: thoughts ? [thoughtEnd] : undefined,
});

/** Penalties that come with a model or a server would steer it away from quoting the code. */
export const noPenalties = (repeatField: string) => ({ [repeatField]: 1, presence_penalty: 0, frequency_penalty: 0 });
