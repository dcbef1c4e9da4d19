import { totalmem } from "node:os";
import type { LlamaContextSequence, Token } from "node-llama-cpp";
import { cutOff, requireRoom } from "../failures.js";
import { replySampling, type Sampling } from "../sampling.js";
import { ModelError, type ModelRequest, type Reply } from "../types.js";
import { startLlama } from "./llama.js";
import { createPrompter, type ThoughtBlock } from "./prompter.js";
import { Thinker } from "./thinker.js";
import { fitThreads, mostThreads } from "./threads.js";
import { Writer } from "./writer.js";

/** Room beyond the stated context, in which a reply that is out of room is closed. */
const spareTokens = 256;

const fewestThoughtTokens = 8;

export interface Runner {
  answer(request: ModelRequest, signal: AbortSignal): Promise<Reply>;
  dispose(): Promise<void>;
}

/** Loads the weights. There is one sequence, because sequences that share a context can get each other's tokens. */
export async function loadRunner(path: string, statedSize: number, temperature?: number): Promise<Runner> {
  const contextSize = statedSize + spareTokens;
  const llama = await startLlama();
  const model = await llama.loadModel({ modelPath: path, gpuLayers: { fitContext: { contextSize } } });
  try {
    // A context never uses more threads than it starts with.
    llama.maxThreads = mostThreads(llama);
    // On a CPU, flash attention halves the speed of writing once a few thousand tokens have been read.
    const context = await model.createContext({ contextSize, flashAttention: model.gpuLayers ? "auto" : false });
    const sequence = context.getSequence({ checkpoints: { interval: false, maxMemory: totalmem() / 12 } });
    const prompter = createPrompter(model);
    return {
      async answer(request, signal) {
        const prompt = prompter.render(request.messages);
        const spare = requireRoom(prompt.length, request.maxTokens, statedSize);
        const budget = Math.min(request.thinking ?? 0, spare);
        const block = budget >= fewestThoughtTokens ? prompter.thoughtBlock(prompt) : undefined;
        const sampling = replySampling(request, temperature);
        return answer(sequence, request, { prompt, block, budget, sampling, signal });
      },
      dispose: () => model.dispose(),
    };
  } catch (error) {
    await model.dispose();
    throw error;
  }
}

interface Task {
  prompt: Token[];
  /** Given when the model is to think, for up to `budget` tokens. */
  block?: ThoughtBlock;
  budget: number;
  sampling?: Sampling;
  signal: AbortSignal;
}

async function answer(sequence: LlamaContextSequence, request: ModelRequest, task: Task): Promise<Reply> {
  const { prompt, block, signal } = task;
  const writer = new Writer(sequence.model, request);
  const thinker = block && new Thinker(sequence, block);
  const start = writer.start();
  // At least one token is left for the step that picks the next.
  const known = block?.before ?? (start.length ? prompt : prompt.slice(0, -1));
  await sequence.adaptStateToTokens(known, false);
  const cachedTokens = sequence.nextTokenIndex;
  const usage = () => ({
    promptTokens: Math.min(prompt.length, sequence.nextTokenIndex),
    cachedTokens,
    outputTokens: writer.count + (thinker?.count ?? 0),
  });
  try {
    await read(sequence, known, signal);
    const rest = (await thinker?.think(task.budget, signal)) ?? prompt.slice(known.length);
    await write(sequence, writer, [...rest, ...start], request, task);
    return {
      ...writer.reply(),
      usage: { ...usage(), promptTokens: prompt.length },
      ...(thinker && { thoughtTokens: thinker.count }),
    };
  } catch (error) {
    if (error instanceof ModelError) Object.assign(error, { usage: usage(), text: writer.listener.text });
    throw error;
  }
}

async function write(
  sequence: LlamaContextSequence,
  writer: Writer,
  unread: Token[],
  request: ModelRequest,
  { sampling, signal }: Task,
): Promise<void> {
  let next = unread;
  const picks = sequence.evaluateWithMetadata(
    next,
    { confidence: request.probabilities === true },
    { ...sampling, grammarEvaluationState: writer.grammarState, yieldEogToken: true },
  );
  try {
    while (!writer.done && !writer.listener.stopped) {
      signal.throwIfAborted();
      // Past this point the library would drop the start of the prompt without a word.
      if (sequence.nextTokenIndex + next.length >= sequence.contextSize) throw cutOff(request.maxTokens);
      fitThreads(sequence.model.llama);
      const { value: pick } = await picks.next(next);
      if (!pick) throw new Error("no token was picked");
      next = writer.accept(pick.token, (pick as { confidence?: number }).confidence);
      writer.report();
    }
  } finally {
    await picks.return();
  }
}

/** Brings the sequence, which holds the start of these tokens, to their end. */
async function read(sequence: LlamaContextSequence, tokens: Token[], signal: AbortSignal): Promise<void> {
  const held = sequence.nextTokenIndex;
  // A batch cannot be interrupted, and a CPU gains little from a long one.
  const batch = sequence.model.gpuLayers ? sequence.context.batchSize : 128;
  for (const stop of sequence.needsCheckpoints ? branchPoints(sequence, tokens) : [tokens.length]) {
    if (stop < held) continue;
    for (let at = sequence.nextTokenIndex; at < stop; at += batch) {
      signal.throwIfAborted();
      fitThreads(sequence.model.llama);
      await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(at, Math.min(at + batch, stop)));
    }
    await sequence.takeCheckpoint();
  }
}

/**
 * A hybrid model can go back only to a checkpoint. Later prompts leave this one after the system message (the next
 * unit), after the second message or before the last (another question), or in the reply (the next step).
 */
function branchPoints({ model }: LlamaContextSequence, tokens: Token[]): number[] {
  const ends = tokens.flatMap((token, index) => (model.isEogToken(token) ? [index + 1] : []));
  return [...ends.filter((_, index) => index < 2 || index === ends.length - 2), tokens.length];
}
