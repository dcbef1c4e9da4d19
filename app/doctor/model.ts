import { z } from "zod";
import { defaultContextSize } from "../../agent/model/defaults.js";
import { findSource, isDownloaded } from "../../agent/model/embedded/source.js";
import {
  ask,
  defaultModel,
  failedWith,
  findGpu,
  type Model,
  ModelError,
  type ModelOptions,
} from "../../agent/model/index.js";
import { dialects } from "../../agent/model/server/dialects/index.js";
import { prompt } from "../../agent/prompt.js";
import { checkModel } from "../../agent/review/index.js";
import type { Store } from "../../util/index.js";
import { measureReading, measureWriting, type TimedReply, tokensPerSecond } from "./measure.js";
import { type Diagnosis, failed, ok, warning } from "./types.js";

const ownAdvice = (engine: string) => dialects.find((dialect) => dialect.engine === engine)?.advice;
const names = { grammar: "constrained output", speed: "speed", judgement: "first-use check" };
const thinksBefore = { none: "off", verdicts: "before verdicts", all: "before every step" };

/** Undefined when there is nothing to download. */
export async function checkDownloaded(options: ModelOptions): Promise<Diagnosis | undefined> {
  if (options.url) return undefined;
  const { name, path, hub } = await findSource(options);
  if (!hub || isDownloaded(path)) return undefined;
  const advice = `The first review downloads it. To download and test it now, add --model ${options.name ?? name}.`;
  return warning("model", `${name} is not downloaded yet`, advice);
}

/** Give it the engine itself, not one behind a response cache. It stops when the model turns out to be unavailable. */
export async function* examineModel(model: Model, store: Store, trustModel = false): AsyncGenerator<Diagnosis> {
  let name = "model";
  try {
    const { engine, slots, contextSize } = await model.info();
    yield ok(name, `${model.name} (${engine}, ${slots} at a time)`);
    if (engine === "embedded") yield await checkGpu(model.name);
    yield contextSize >= defaultContextSize
      ? ok("context size", `${contextSize} tokens`)
      : warning(
          "context size",
          `${contextSize} tokens, so changes are read in small pieces`,
          ownAdvice(engine)?.context ?? "Raise model.contextSize in config.json, or use a model trained for more.",
        );

    // The grammar goes first, since its request also loads the weights, which would spoil the timings.
    const steps = {
      [names.grammar]: () => checkGrammar(model),
      [names.speed]: () => checkSpeed(model, engine),
      ...(!trustModel && { [names.judgement]: () => checkJudgement(model, store) }),
    };
    for (const [step, run] of Object.entries(steps)) {
      name = step;
      yield* await run().catch((error) => {
        if (failedWith(error, "overflow", "malformed", "cut-off")) return [failed(step, error.message)];
        throw error;
      });
    }
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    yield failed(name, error.message);
  }
}

async function checkGpu(current: string): Promise<Diagnosis> {
  const gpu = await findGpu();
  if (!gpu) return ok("GPU", "none found; the model runs on the CPU");
  const fits = defaultModel(gpu).name;
  return ok(
    "GPU",
    `${gpu.name}, ${Math.round(gpu.bytes / 2 ** 30)} GB${fits === current ? "" : `; it fits --model ${fits}`}`,
  );
}

/** The prompt says nothing of the reply's form, so only a grammar can produce it. */
async function checkGrammar(model: Model): Promise<Diagnosis[]> {
  const schema = z.strictObject({ code: z.enum(["k7", "p9"]) });
  const messages = [{ role: "user" as const, content: prompt("check-model-grammar") }];
  try {
    const { reply } = await ask(model, schema, { messages, maxTokens: 50, probabilities: true, fresh: true });
    return [ok(names.grammar, `enforced, ${reply.tokens ? "with" : "without"} token probabilities`)];
  } catch (error) {
    if (!failedWith(error, "malformed", "cut-off")) throw error;
    const advice = "Use a server that enforces a JSON schema, such as llama-server, vLLM or Ollama, with thinking off.";
    return [warning(names.grammar, `not enforced: ${error.message}`, advice)];
  }
}

async function checkSpeed(model: Model, engine: string): Promise<Diagnosis[]> {
  const { first, followUp } = await measureReading(model);
  const rates = tokensPerSecond(first, await measureWriting(model));
  const reuse = checkReuse(first, followUp, engine);
  if (!rates) return [reuse, ok(names.speed, "the server's times are too short or uneven to give a rate")];
  const detail = `reads ${rates.read.toFixed(0)} and writes ${rates.write.toFixed(1)} tokens a second`;
  const advice = "A review will take many minutes. Use a GPU, a smaller model, or a shared server with --model-url.";
  return [reuse, rates.read < 50 || rates.write < 5 ? warning(names.speed, detail, advice) : ok(names.speed, detail)];
}

function checkReuse(first: TimedReply, followUp: TimedReply, engine: string): Diagnosis {
  const { cachedTokens, promptTokens } = followUp.usage;
  const counted = `a follow-up reused ${cachedTokens} of its ${promptTokens} tokens`;
  if (cachedTokens >= first.usage.promptTokens * 0.8) return ok("prefix reuse", counted);
  // Ollama and others reuse a prefix without saying so.
  const times = `a follow-up took ${followUp.seconds.toFixed(2)} s and the first question ${first.seconds.toFixed(2)} s`;
  if (!cachedTokens && first.seconds > 0.2 && followUp.seconds < first.seconds / 2) return ok("prefix reuse", times);
  const advice =
    ownAdvice(engine)?.reuse ?? "Switch on the server's prompt cache, or every step reads its whole transcript.";
  return warning("prefix reuse", cachedTokens ? counted : `none seen: ${times}`, advice);
}

async function checkJudgement(model: Model, store: Store): Promise<Diagnosis[]> {
  const { passed, detail, advice, thinking } = await checkModel(model, store, { lifetimeMs: 0 });
  const { canThink } = await model.info();
  return [
    passed ? ok(names.judgement, detail) : failed(names.judgement, detail, advice),
    ok("thinking", canThink ? thinksBefore[thinking] : "this model cannot think"),
  ];
}
