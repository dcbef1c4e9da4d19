import { existsSync, statSync } from "node:fs";
import { basename, isAbsolute, join, resolve } from "node:path";
import { attempt, InputError, messageOf } from "../../../util/index.js";
import { ModelError, type ModelOptions } from "../types.js";
import { catalog, defaultModel, findGpu } from "./catalog.js";
import type { HubFile } from "./download.js";
import { modelsFolder, remembered } from "./notes.js";

interface Source {
  name: string;
  path: string;
  /** Where the file comes from, unless it is the user's own. */
  hub?: HubFile;
}

/**
 * Whether a name means a file even where a server is configured. A server's names can hold slashes, be a folder's
 * path, or equal the name of a file in the code under review, so a file of another ending must be written as a path.
 */
export function namesFile(name: string): boolean {
  const isPath = isAbsolute(name) || /^\.\.?[/\\]/.test(name);
  return /\.gguf$|^hf:/i.test(name) || (isPath && attempt(() => statSync(name).isFile()) === true);
}

export async function findSource({ home, name: given }: ModelOptions): Promise<Source> {
  // Remembered, since asking the GPU takes a second and a repeat review needs none.
  const choose = async () => defaultModel(await findGpu().catch(() => undefined)).name;
  const name = given ?? (await remembered(home, "default", choose));
  const fromHub = (label: string, { repo, file }: HubFile): Source => ({
    name: label,
    path: join(modelsFolder(home), repo, file),
    hub: { repo, file },
  });

  const listed = catalog.find((model) => model.name.toLowerCase() === name.toLowerCase());
  if (listed) return fromHub(listed.name, listed);
  if (/^hf:/i.test(name)) {
    const [, repo, file] = /^hf:(\w[\w.-]*\/\w[\w.-]*)\/((?:\w[\w .+-]*\/)*\w[\w .+-]*\.gguf)$/i.exec(name) ?? [];
    if (!repo || !file) throw new InputError(`the model "${name}" must have the form hf:USER/REPO/FILE.gguf`);
    return fromHub(stem(file), { repo, file });
  }
  if (namesFile(name) || /[/\\]/.test(name) || existsSync(name)) return { name: stem(name), path: resolve(name) };
  const choices = `${catalog.map((model) => model.name).join(", ")}, FILE.gguf or hf:USER/REPO/FILE.gguf`;
  throw new InputError(`there is no model "${name}"; choose ${choices}, or add --model-url for a server's model`);
}

/** A large model may come as `NAME-00001-of-00003.gguf` and so on. */
const partNumber = /-\d{5}(-of-(\d{5}))(?=\.gguf$)/i;

const stem = (path: string) =>
  basename(path)
    .replace(partNumber, "")
    .replace(/\.gguf$/i, "");

export function partsOf(path: string): string[] {
  const [, ofAll, count] = partNumber.exec(path) ?? [];
  if (!count) return [path];
  return Array.from({ length: Number(count) }, (_, i) =>
    path.replace(partNumber, `-${String(i + 1).padStart(5, "0")}${ofAll}`),
  );
}

export const isDownloaded = (path: string): boolean => partsOf(path).every((part) => existsSync(part));

export async function fetchSource({ name, path, hub }: Source, options: ModelOptions, signal: AbortSignal) {
  const targets = partsOf(path);
  if (!hub || isDownloaded(path)) return;
  try {
    const { download } = await import("./download.js");
    for (const [index, file] of partsOf(hub.file).entries()) {
      await download({ repo: hub.repo, file }, targets[index] as string, { ...options, signal });
    }
  } catch (error) {
    signal.throwIfAborted();
    const waysOut = "pass --model FILE.gguf, --model-url URL or --no-model, or set HF_ENDPOINT to a mirror";
    throw new ModelError("unavailable", `cannot download ${name} (${messageOf(error)}); ${waysOut}`);
  }
}
