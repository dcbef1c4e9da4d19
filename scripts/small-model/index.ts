import { rm } from "node:fs/promises";
import { join } from "node:path";
import envPaths from "env-paths";
import { type DownloadOptions, download } from "../../agent/model/embedded/download.js";
import { makeOnce } from "../../util/file-lock.js";
import { InputError } from "../../util/index.js";
import { convert, type SmallModel, settingsFiles } from "./convert.js";

const smolLm2 = (size: string): SmallModel => ({
  name: `SmolLM2-${size}-Instruct`,
  files: ["model.safetensors"],
  preTokenizer: "smollm",
  type: "Q8_0",
});

const models: Record<string, SmallModel> = {
  "135M": smolLm2("135M"),
  "360M": smolLm2("360M"),
  "1.7B": smolLm2("1.7B"),
  "3B": {
    name: "SmolLM3-3B",
    files: ["chat_template.jinja", "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"],
    preTokenizer: "smaug-bpe",
    type: "Q4_0",
  },
};

/** Outside the checkout, and apart from the product's own state. */
export const developmentCache = envPaths("proofmark-development", { suffix: "" }).cache;

/** The path of a SmolLM as a GGUF, which is fetched and converted the first time. */
export async function smallModel(wanted = "135M", options: DownloadOptions = {}): Promise<string> {
  const model = models[wanted.toUpperCase()];
  if (!model) throw new InputError(`there is no small model "${wanted}"; choose ${Object.keys(models).join(", ")}`);
  const { name } = model;
  const target = join(developmentCache, `${name}-${model.type}.gguf`);
  await makeOnce(target, options.signal, async () => {
    const folder = join(developmentCache, name);
    const hub = { hubUrl: process.env.HF_ENDPOINT, ...options };
    for (const file of [...settingsFiles, ...model.files]) {
      const quiet = !file.endsWith(".safetensors") && { onDownload: undefined };
      await download({ repo: `HuggingFaceTB/${name}`, file }, join(folder, file), { ...hub, ...quiet });
    }
    await convert(model, folder, target);
    await rm(folder, { recursive: true });
  });
  return target;
}
