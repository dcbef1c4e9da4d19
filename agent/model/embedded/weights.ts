import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { fileVersion, InputError, isLfsPointer, messageOf, sha256 } from "../../../util/index.js";
import { defaultContextSize } from "../defaults.js";
import { causeOf, startLlama } from "./llama.js";
import type { Prompter } from "./prompter.js";
import { partsOf } from "./source.js";

export interface Vocabulary {
  prompter: Prompter;
  /** The context size that the model was trained for. */
  trainedSize: number;
  dispose(): Promise<void>;
}

/** The file is something else altogether. */
export class NotGguf extends InputError {}

const unusable = (path: string, why: string, Kind = InputError) =>
  new Kind(`cannot use the model file ${path}: ${why}`);

/** Changes whenever the file does, and costs no reading. */
export async function fileKey(path: string): Promise<string> {
  const parts = await Promise.all(
    partsOf(path).map((part) =>
      fileVersion(part).catch((error) => {
        throw unusable(part, error.code === "ENOENT" ? "there is no such file" : messageOf(error));
      }),
    ),
  );
  // Each start of a container can give the same file another inode.
  return sha256(parts.map(({ inode: _, ...rest }) => rest)).slice(0, 32);
}

/** Loads the tokenizer and the chat template but no weights, and makes sure that the file is a whole chat model. */
export async function loadVocabulary(path: string): Promise<Vocabulary> {
  const start = await text(createReadStream(path, { end: 63 })).catch((error) => {
    throw unusable(path, messageOf(error));
  });
  if (isLfsPointer(start)) throw unusable(path, "it is a Git LFS pointer; run git lfs pull", NotGguf);
  if (!start.startsWith("GGUF")) throw unusable(path, "it is not a GGUF file", NotGguf);
  if (![2, 3].includes(start.charCodeAt(4))) throw unusable(path, "it is damaged, or of an unknown GGUF version");

  const llama = await startLlama();
  const model = await llama
    .loadModel({ modelPath: path, vocabOnly: true, gpuLayers: 0, useMmap: true, ignoreMemorySafetyChecks: true })
    .catch((error) => {
      throw unusable(path, `it is damaged, cut short or of an unknown kind (${causeOf(error)})`);
    });
  try {
    if (!model.fileInfo.totalTensorCount) throw new Error("it holds no weights");
    if (!model.fileInfo.metadata.tokenizer?.chat_template)
      throw new Error("it has no chat template; use an instruct model");
    const { createPrompter } = await import("./prompter.js");
    const trainedSize = model.fileInsights.trainContextSize ?? defaultContextSize;
    return { prompter: createPrompter(model), trainedSize, dispose: () => model.dispose() };
  } catch (error) {
    await model.dispose();
    throw unusable(path, messageOf(error));
  }
}
