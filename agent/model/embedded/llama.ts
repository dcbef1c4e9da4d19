import type { Llama } from "node-llama-cpp";
import { messageOf, once, singleLine } from "../../../util/index.js";
import { ModelError } from "../types.js";

let logged: string[] = [];

/** llama.cpp, on the GPU where there is one. A process needs it once. */
export const startLlama = once(async (): Promise<Llama> => {
  try {
    const { getLlama, LlamaLogLevel } = await import("node-llama-cpp");
    const logger = (_: unknown, message: string) => {
      logged = [...logged.slice(-9), message.trim()];
    };
    return await getLlama({ build: "never", progressLogs: false, logLevel: LlamaLogLevel.error, logger });
  } catch (error) {
    throw new ModelError("unavailable", `llama.cpp does not run here (${causeOf(error)}); use --model-url`);
  }
});

/** The library's errors say only that something failed; the reason is in llama.cpp's log. */
export function causeOf(error: unknown): string {
  const reason = logged
    .findLast((line) => line.includes("error loading model"))
    ?.replace(/^.*error loading model:? /s, "");
  logged = [];
  return singleLine(reason ?? messageOf(error), 200);
}
