import { type FileHandle, open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Tensor, writeGguf } from "./gguf.js";

export const sourceFiles = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"];

const tensorNames: Record<string, string> = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

/** Turns a folder with SmolLM2's `sourceFiles` into a Q8_0 GGUF. */
export async function convert(name: string, folder: string, target: string): Promise<void> {
  const json = async (file: string) => JSON.parse(await readFile(join(folder, file), "utf8"));
  const [config, tokenizer, settings] = await Promise.all(sourceFiles.slice(0, 3).map(json));
  const headSize = config.hidden_size / config.num_attention_heads;
  const tokens: string[] = [];
  for (const [text, id] of Object.entries<number>(tokenizer.model.vocab)) tokens[id] = text;
  const special = new Set(tokenizer.added_tokens.map(({ id }: { id: number }) => id));
  const metadata = {
    "general.architecture": "llama",
    "general.name": name,
    "general.file_type": 7,
    "general.quantization_version": 2,
    "llama.vocab_size": config.vocab_size,
    "llama.context_length": config.max_position_embeddings,
    "llama.embedding_length": config.hidden_size,
    "llama.feed_forward_length": config.intermediate_size,
    "llama.block_count": config.num_hidden_layers,
    "llama.attention.head_count": config.num_attention_heads,
    "llama.attention.head_count_kv": config.num_key_value_heads,
    "llama.attention.layer_norm_rms_epsilon": { float: config.rms_norm_eps },
    "llama.rope.dimension_count": headSize,
    "llama.rope.freq_base": { float: config.rope_theta },
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "smollm",
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": tokens.map((_, id) => (special.has(id) ? 3 : 1)),
    "tokenizer.ggml.merges": tokenizer.model.merges.map((merge: string | string[]) => [merge].flat().join(" ")),
    "tokenizer.ggml.bos_token_id": config.bos_token_id,
    "tokenizer.ggml.eos_token_id": config.eos_token_id,
    "tokenizer.ggml.add_bos_token": false,
    "tokenizer.chat_template": settings.chat_template,
  };
  const weights = await open(join(folder, "model.safetensors"));
  try {
    await writeGguf(target, metadata, await tensorsOf(weights, headSize));
  } finally {
    await weights.close();
  }
}

async function tensorsOf(weights: FileHandle, headSize: number): Promise<Tensor[]> {
  const read = async (from: number, length: number) =>
    (await weights.read(Buffer.alloc(length), 0, length, from)).buffer;
  const headerLength = Number((await read(0, 8)).readBigUInt64LE());
  const { __metadata__, ...header } = JSON.parse(String(await read(8, headerLength)));
  type Entry = { dtype: string; shape: number[]; data_offsets: [number, number] };

  return Object.entries<Entry>(header).map(([key, { dtype, shape, data_offsets: offsets }]) => {
    const [, layer, part = ""] = /^model\.(?:layers\.(\d+)\.)?(.+)\.weight$/.exec(key) ?? [];
    const name = tensorNames[part];
    if (!name || dtype !== "BF16") throw new Error(`Cannot convert the ${dtype} tensor ${key}`);
    return {
      name: `${layer ? `blk.${layer}.` : ""}${name}.weight`,
      shape,
      type: shape.length === 1 ? "F32" : "Q8_0",
      async values() {
        const halves = new Uint16Array((await read(8 + headerLength + offsets[0], offsets[1] - offsets[0])).buffer);
        // BF16 is the top half of a float.
        const bits = new Uint32Array(halves.length);
        for (let i = 0; i < halves.length; i++) bits[i] = (halves[i] as number) << 16;
        const values = new Float32Array(bits.buffer);
        return name === "attn_q" || name === "attn_k" ? interleaved(values, shape[1] as number, headSize) : values;
      },
    };
  });
}

/** llama.cpp rotates neighbouring rows of a head, where the original rotates its two halves. */
function interleaved(values: Float32Array, width: number, headSize: number): Float32Array {
  const result = new Float32Array(values.length);
  for (let row = 0; row < values.length / width; row++) {
    const i = row % headSize;
    const source = row - i + ((i % 2) * headSize) / 2 + Math.floor(i / 2);
    result.set(values.subarray(source * width, (source + 1) * width), row * width);
  }
  return result;
}
