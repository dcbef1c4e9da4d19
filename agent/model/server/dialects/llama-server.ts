import { z } from "zod";
import { defaultContextSize } from "../../defaults.js";
import { Grammar } from "../../grammar.js";
import { thoughtStart } from "../../turns.js";
import { noPenalties } from "./fields.js";
import { chatBody, openai } from "./openai.js";
import { type Dialect, size } from "./types.js";

const propsSchema = z.object({
  default_generation_settings: z.object({ n_ctx: size }),
  total_slots: size,
  model_path: z.string().optional(),
  build_info: z.string().optional(),
  chat_template: z.string().optional(),
  role: z.string().optional(),
  is_sleeping: z.boolean().optional(),
});

/** What llama-server says of itself at `/props`. */
export type Props = z.infer<typeof propsSchema>;

export const slotsOf = ({ total_slots }: Props): number => total_slots || 1;

/** What decides its replies, as far as it tells. `meta` is that of its entry in the list of models. */
export const identityOf = ({ model_path, build_info, chat_template }: Props, meta: unknown): unknown[] => [
  model_path,
  build_info,
  chat_template,
  meta,
];

export const llamaServer: Dialect = {
  ...openai,
  engine: "llama-server",
  async recognise({ model, entry, page, connection, signal }) {
    let props = await page(propsSchema, "/props");
    if (props?.role === "router") {
      // Its refusal says what is wrong: the name is unknown, or the model cannot be loaded.
      const own = await connection.json(`/props?model=${encodeURIComponent(model)}`, undefined, signal);
      props = propsSchema.safeParse(own).data;
    }
    return (
      props && {
        slots: slotsOf(props),
        contextSize: props.default_generation_settings.n_ctx,
        canThink: [thoughtStart, "thinking", "reasoning_"].some((sign) => props.chat_template?.includes(sign) ?? true),
        metadata: identityOf(props, entry?.meta),
      }
    );
  },
  body: (call) => ({
    // Its own grammar for a schema allows indented JSON, which costs tokens. It refuses bounds from 2,000 up.
    ...chatBody({ ...call, schema: undefined }),
    grammar: call.schema && Grammar.of(call.schema, { spaced: true }).toGbnf(1500),
    top_logprobs: call.probabilities ? 1 : undefined,
    min_p: call.sampling && 0,
    ...noPenalties("repeat_penalty"),
    timings_per_token: call.mayStop,
    cache_prompt: true,
    id_slot: call.slot,
  }),
  advice: {
    context: `Start llama-server with --ctx-size of ${defaultContextSize} times --parallel.`,
    reuse: "Start llama-server without --no-cache-prompt, and leave --ctx-checkpoints on for Qwen3.5 and later.",
  },
  optional: [],
  // A router needs the model's name here too.
  tokenize: (content, model) => ({ model, content, parse_special: false }),
};
