import type { Model, ModelOptions } from "./types.js";

export { defaultModel, findGpu } from "./embedded/catalog.js";
export * from "./reply.js";
export * from "./types.js";
export { withComplete } from "./with-complete.js";

/** Quick: nothing is downloaded or probed, and no weights are loaded, until the model is used. */
export async function openModel(options: ModelOptions): Promise<Model> {
  if (options.url) return (await import("./server/index.js")).openServerModel(options.url, options);
  return (await import("./embedded/index.js")).openEmbeddedModel(options);
}
