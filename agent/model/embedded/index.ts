import { rm } from "node:fs/promises";
import pLimit from "p-limit";
import { hashFiles, InputError, once } from "../../../util/index.js";
import { chosenSettings, defaultContextSize, defaults } from "../defaults.js";
import { type Model, ModelError, type ModelInfo, type ModelOptions, type ModelRequest } from "../types.js";
import { toDelay, untilAborted, withDeadline } from "../waiting.js";
import { causeOf } from "./llama.js";
import { remembered } from "./notes.js";
import type { Runner } from "./runner.js";
import { fetchSource, findSource, partsOf } from "./source.js";
import { fileKey, loadVocabulary, NotGguf, type Vocabulary } from "./weights.js";

export async function openEmbeddedModel(options: ModelOptions): Promise<Model> {
  const { home, timeoutSeconds = defaults.timeoutSeconds, idleSeconds = defaults.idleSeconds } = options;
  const source = await findSource(options);
  const { name, path } = source;
  const closing = new AbortController();
  /** Loading, answering and unloading take turns. */
  const inTurn = pLimit(1);
  let vocabulary: Promise<Vocabulary> | undefined;
  let runner: Runner | undefined;
  let idleTimer: NodeJS.Timeout | undefined;

  const loadedVocabulary = once(() => (vocabulary = loadVocabulary(path)));
  const ofFile = async <T>(fact: string, findOut: () => Promise<T>) =>
    remembered(home, `${await fileKey(path)}-${fact}`, findOut);
  const trainedSize = () => ofFile("context", async () => (await loadedVocabulary()).trainedSize);
  // The user's own file is checked at once: a wrong path is bad input, not an incomplete review.
  if (!source.hub) await trainedSize();

  const info = once(async (): Promise<ModelInfo> => {
    await fetchSource(source, options, closing.signal);
    const trained = await trainedSize().catch(async (error) => {
      // A mirror without checksums can send anything. Kept, it would fail every later run too.
      if (source.hub && error instanceof NotGguf) await Promise.all(partsOf(path).map((part) => rm(part)));
      throw error;
    });
    const contextSize = Math.min(options.contextSize ?? defaultContextSize, trained);
    const id = await ofFile("hash", () => hashFiles(partsOf(path), closing.signal));
    const canThink = await ofFile("thinks", async () => (await loadedVocabulary()).prompter.canThink());
    return { id, pinned: true, engine: "embedded", contextSize, slots: 1, canThink, ...chosenSettings(options) };
  });

  async function unload() {
    await runner?.dispose();
    runner = undefined;
  }

  async function complete(request: ModelRequest) {
    const { contextSize } = await info();
    const { loadRunner } = await import("./runner.js");
    return inTurn(() =>
      withDeadline(timeoutSeconds, [request.signal, closing.signal], async (signal) => {
        clearTimeout(idleTimer);
        try {
          runner ??= await loadRunner(path, contextSize, options.temperature);
          return await runner.answer(request, signal);
        } catch (error) {
          // After a failure inside llama.cpp, its cache may not hold what the sequence says it does.
          if (!(error instanceof ModelError || signal.aborted)) await unload();
          throw error;
        } finally {
          idleTimer = setTimeout(() => inTurn(unload), toDelay(idleSeconds)).unref();
        }
      }),
    );
  }

  const guarded = <T>(work: Promise<T>, signal?: AbortSignal) =>
    untilAborted(work, signal).catch((error) => {
      if (error instanceof ModelError || signal?.aborted || closing.signal.aborted) throw error;
      throw new ModelError(
        "unavailable",
        error instanceof InputError ? error.message : `${name} failed: ${causeOf(error)}`,
      );
    });

  return {
    name,
    info: (signal) => guarded(info(), signal),
    countTokens: (text) => guarded(info().then(async () => (await loadedVocabulary()).prompter.count(text))),
    complete: (request) => guarded(complete(request), request.signal),
    async close() {
      closing.abort();
      await inTurn(unload);
      clearTimeout(idleTimer);
      await (await vocabulary?.catch(() => undefined))?.dispose();
    },
  };
}
