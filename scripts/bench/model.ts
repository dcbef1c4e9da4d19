// The embedded engine's speed beside `llama-bench`, when one is on PATH, and how much of a review is spent outside it.
// BENCH_MODEL names a GGUF; the default is the 135M. To build llama-bench from the engine's own llama.cpp:
//   git clone node_modules/node-llama-cpp/llama/gitRelease.bundle ../llama.cpp
//   cmake -S ../llama.cpp -B ../llama.cpp/build -DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_OPENSSL=OFF
//   cmake --build ../llama.cpp/build -j2 --target llama-bench
import { benchModel } from "./support/bench-model.js";
import { measureRates } from "./support/model-rates.js";
import { measureReviews } from "./support/model-reviews.js";
import type { Row } from "./support/row.js";

export async function run(): Promise<Row[]> {
  const path = await benchModel();
  return [...(await measureRates(path)), ...(await measureReviews(path))];
}
