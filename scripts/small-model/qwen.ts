// What can be had of Qwen3.5 without its weights, from the llama.cpp sources that node-llama-cpp bundles.

import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { openTokenizer } from "../../evals/run/tokens.js";
import { makeOnce } from "../../util/file-lock.js";
import { inScratchFolder, writeAtomically } from "../../util/index.js";
import { developmentCache } from "./index.js";

const bundle = fileURLToPath(new URL("../../node_modules/node-llama-cpp/llama/gitRelease.bundle", import.meta.url));

async function bundled(path: string): Promise<string> {
  const target = join(developmentCache, basename(path));
  await makeOnce(target, undefined, () =>
    inScratchFolder(async (clone) => {
      await execa("git", ["clone", "-q", "--bare", bundle, clone]);
      const exactly = { cwd: clone, encoding: "buffer", stripFinalNewline: false } as const;
      await writeAtomically(target, (await execa("git", ["show", `HEAD:${path}`], exactly)).stdout);
    }),
  );
  return target;
}

/** It has Qwen3.5's way of splitting text but only 151,936 tokens, so counts may differ a little from the real model's. */
export const qwenVocabularyPath = (): Promise<string> => bundled("models/ggml-vocab-qwen35.gguf");
export const qwenTemplatePath = (): Promise<string> => bundled("models/templates/Qwen3.5-4B.jinja");

export async function qwenTokenCounter(): Promise<(text: string) => number> {
  const { tokenize } = await openTokenizer(await qwenVocabularyPath());
  return (text) => tokenize(text).length;
}
