import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { readGgufFileInfo } from "node-llama-cpp";
import { type Tensor, writeGguf } from "../../../scripts/small-model/gguf.js";
import { developmentCache } from "../../../scripts/small-model/index.js";
import { qwenTemplatePath, qwenVocabularyPath } from "../../../scripts/small-model/qwen.js";
import { makeOnce } from "../../../util/file-lock.js";

/** A tiny model with Qwen3.5's hybrid architecture, tokenizer and template, and random weights. It writes nonsense. */
export async function randomQwenPath(): Promise<string> {
  const recipe = createHash("sha256").update(await readFile(new URL(import.meta.url)));
  const target = join(developmentCache, `random-qwen35-${recipe.digest("hex").slice(0, 8)}.gguf`);
  await makeOnce(target, undefined, async () => {
    const { ggml } = (await readGgufFileInfo(await qwenVocabularyPath())).metadata.tokenizer;
    // The bundled vocabulary lacks these. They take the place of padding, with the same user-defined type as in Qwen's.
    const tokens = ggml.tokens.toSpliced(151_665, 4, "<tool_response>", "</tool_response>", "<think>", "</think>");
    const metadata = {
      "general.architecture": "qwen35",
      "qwen35.context_length": 8192,
      "qwen35.embedding_length": width,
      "qwen35.feed_forward_length": width,
      "qwen35.block_count": 4,
      "qwen35.full_attention_interval": 4,
      "qwen35.attention.head_count": 2,
      "qwen35.attention.head_count_kv": 1,
      "qwen35.attention.key_length": head,
      "qwen35.attention.value_length": head,
      "qwen35.attention.layer_norm_rms_epsilon": { float: 1e-6 },
      "qwen35.rope.dimension_count": 16,
      "qwen35.rope.dimension_sections": [3, 3, 2, 0],
      "qwen35.ssm.conv_kernel": 4,
      "qwen35.ssm.state_size": head,
      "qwen35.ssm.group_count": 1,
      "qwen35.ssm.time_step_rank": 2,
      "qwen35.ssm.inner_size": 2 * head,
      "tokenizer.ggml.model": "gpt2",
      "tokenizer.ggml.pre": (ggml as any).pre,
      "tokenizer.ggml.tokens": tokens,
      "tokenizer.ggml.token_type": [...ggml.token_type],
      "tokenizer.ggml.merges": [...ggml.merges!],
      "tokenizer.ggml.eos_token_id": tokens.indexOf("<|im_end|>"),
      "tokenizer.chat_template": await readFile(await qwenTemplatePath(), "utf8"),
    };
    await writeGguf(target, metadata, tensors(tokens.length));
  });
  return target;
}

const width = 64;
const head = 32;

function tensors(vocabularySize: number): Tensor[] {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647 - 0.5;
  };
  const tensor = (name: string, shape: number[], value: () => number, type: Tensor["type"] = "F32"): Tensor => ({
    name,
    shape,
    type,
    values: () => Float32Array.from({ length: shape.reduce((a, b) => a * b) }, value),
  });
  const matrix = (name: string, rows: number, columns = width) =>
    tensor(`${name}.weight`, [rows, columns], () => random() / 2);
  const norm = (name: string, size = width) => tensor(`${name}.weight`, [size], () => 1);
  const attention = [
    ...[matrix("attn_q", 4 * head), matrix("attn_k", head), matrix("attn_v", head), matrix("attn_output", width)],
    ...[norm("attn_q_norm", head), norm("attn_k_norm", head)],
  ];
  const deltaNet = [
    ...[matrix("attn_qkv", 4 * head), matrix("attn_gate", 2 * head), matrix("ssm_conv1d", 4 * head, 4)],
    ...[matrix("ssm_alpha", 2), matrix("ssm_beta", 2), norm("ssm_norm", head), matrix("ssm_out", width)],
    // A slow decay, so that a wrongly restored state changes what is written long after.
    ...[tensor("ssm_dt.bias", [2], random), tensor("ssm_a", [2], () => -0.005)],
  ];
  const common = [
    norm("attn_norm"),
    norm("post_attention_norm"),
    ...["gate", "up", "down"].map((part) => matrix(`ffn_${part}`, width)),
  ];
  return [
    ...["token_embd", "output"].map((name) => tensor(`${name}.weight`, [vocabularySize, width], random, "Q8_0")),
    norm("output_norm"),
    ...[deltaNet, deltaNet, deltaNet, attention].flatMap((layer, index) =>
      [...common, ...layer].map((part) => ({ ...part, name: `blk.${index}.${part.name}` })),
    ),
  ];
}
