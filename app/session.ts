import { join } from "node:path";
import envPaths from "env-paths";
import { namesFile } from "../agent/model/embedded/source.js";
import { type Model, type ModelOptions, openModel } from "../agent/model/index.js";
import { limits } from "../mcp-servers/repo/limits.js";
import { type OperatorConfig, operatorConfigSchema, parseSettings } from "../policies/index.js";
import { closing, InputError, makePrivateFolder, messageOf, pickBy, readIfPresent, type Store } from "../util/index.js";

export const defaultHome = (): string => envPaths("proofmark", { suffix: "" }).data;

/** What is left out comes from the operator's config. */
export type ModelChoice = Partial<Omit<ModelOptions, "home">>;

/** What outlives one change: the operator's settings, the model and the store. */
export interface Session {
  home: string;
  operator: OperatorConfig;
  localGuidelines?: string;
  /** Behind the response caches. */
  model?: Model;
  trustModel?: boolean;
  /** Whether to run changed code. Undefined leaves it to `runsCode`, where that applies. */
  run?: boolean;
  /** Absent when neither a model nor runs are wanted. */
  store?: Store;
  close(): Promise<void>;
}

interface SessionOptions extends Pick<Session, "home" | "trustModel" | "run"> {
  model: ModelChoice | false;
}

export async function openSession({ home, model: choice, trustModel, run }: SessionOptions): Promise<Session> {
  const operator = await loadOperatorConfig(home);
  const localGuidelines = await readIfPresent(join(home, "guidelines.local.md"), limits.fileBytes);
  if (!choice && !run) return { home, operator, localGuidelines, run, close: async () => {} };

  await makePrivateFolder(home).catch((error) => {
    throw new InputError(`cannot create ${home} (${messageOf(error)}); ${homeAdvice}`);
  });
  const engine = choice ? await openModel(modelOptions(home, operator, choice)) : undefined;
  const caches = await cachesOf(home, operator);
  return {
    home,
    operator,
    localGuidelines,
    model: engine && caches.wrap(engine),
    trustModel,
    run,
    store: caches.store,
    async close() {
      await engine?.close();
      await caches.close();
    },
  };
}

export const homeAdvice = "set PROOFMARK_HOME to a writable folder";

export async function cachesOf(home: string, { cache }: OperatorConfig, onWarning?: (message: string) => void) {
  const { openCaches } = await import("../agent/model/cache/index.js");
  return closing(await openCaches({ home, ...cache, onWarning }));
}

export const operatorConfigPath = (home: string): string => join(home, "config.json");

export async function loadOperatorConfig(home: string): Promise<OperatorConfig> {
  const path = operatorConfigPath(home);
  return parseSettings(operatorConfigSchema, (await readIfPresent(path, limits.fileBytes)) ?? "", path);
}

export function modelOptions(home: string, operator: OperatorConfig, choice: ModelChoice): ModelOptions {
  const given = pickBy(choice, (value) => value !== undefined);
  // The configured name belongs to the configured server, and a file is never a server's model.
  const { name, url, ...rest } = operator.model;
  const isFile = namesFile(choice.name ?? "");
  return { home, ...rest, ...(choice.url || isFile ? {} : { name, url }), ...given };
}
