import { type Model, type ModelOptions, openModel } from "../agent/model/index.js";
import { developmentCache, smallModel } from "../scripts/small-model/index.js";

/** The path of SmolLM2-135M as a GGUF. The first call on a machine downloads 270 MB. */
export const smallModelPath = (): Promise<string> => smallModel("135M");

/** The real embedded engine with the 135M. The caller closes it. */
export const openSmallModel = async (options: Partial<ModelOptions> = {}): Promise<Model> =>
  openModel({ home: developmentCache, name: await smallModelPath(), ...options });
