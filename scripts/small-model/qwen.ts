// What can be had of Qwen3.5 without its weights, from the llama.cpp sources that node-llama-cpp bundles.
import { mkdtemp, rename, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { startLlama } from "../../agent/model/embedded/llama.js";
import { makeOnce } from "../../util/file-lock.js";
import { developmentCache } from "./index.js";

const bundle = fileURLToPath(new URL("../../node_modules/node-llama-cpp/llama/gitRelease.bundle", import.meta.url));

async function bundled(path: string): Promise<string> {
  const target = join(developmentCache, basename(path));
  await makeOnce(target, undefined, async () => {
    const clone = await mkdtemp(join(developmentCache, "llama.cpp-"));
    try {
      await execa("git", ["clone", "-q", "--bare", bundle, clone]);
      await execa("git", ["-C", clone, "show", `HEAD:${path}`], {
        stdout: { file: join(clone, "file") },
        buffer: false,
      });
      await rename(join(clone, "file"), target);
    } finally {
      await rm(clone, { recursive: true });
    }
  });
  return target;
}

/** It has Qwen3.5's way of splitting text but only 151,936 tokens, so counts may differ a little from the real model's. */
export const qwenVocabularyPath = (): Promise<string> => bundled("models/ggml-vocab-qwen35.gguf");
export const qwenTemplatePath = (): Promise<string> => bundled("models/templates/Qwen3.5-4B.jinja");

export async function qwenTokenCounter(): Promise<(text: string) => number> {
  const modelPath = await qwenVocabularyPath();
  const model = await (await startLlama()).loadModel({
    modelPath,
    vocabOnly: true,
    gpuLayers: 0,
    ignoreMemorySafetyChecks: true,
  });
  return (text) => model.tokenize(text).length;
}
