import { type Model, ModelError, type ModelOptions } from "./types.js";

export * from "./check.js";
export * from "./reply.js";
export * from "./types.js";

/** Quick: nothing is downloaded, probed or loaded until the model is used. */
export async function openModel(options: ModelOptions): Promise<Model> {
  if (options.url) return (await import("./server/index.js")).openServerModel(options.url, options);
  throw new ModelError("unavailable", "name a model server with --model-url");
}
