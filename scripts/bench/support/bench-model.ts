import { smallModel } from "../../small-model/index.js";

/** The GGUF file that BENCH_MODEL names, else the 135M. */
export const benchModel = async (): Promise<string> => process.env.BENCH_MODEL ?? smallModel();
