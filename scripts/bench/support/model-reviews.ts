import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tokensRead } from "../../../agent/model/index.js";
import { inScratchFolder } from "../../../util/index.js";
import { createExample } from "../../example.js";
import { generateRepo } from "./generated-repo.js";
import { reviewByCommand } from "./review-by-command.js";
import type { Row } from "./row.js";

const clock = new URL("./engine-clock.mjs", import.meta.url).href;

/** Reviews by the built command, from process start to exit. Only llama.cpp's evaluation of tokens counts as inside. */
export const measureReviews = (path: string) => inScratchFolder((home) => measure(path, home));

async function measure(path: string, home: string): Promise<Row[]> {
  const env = { PROOFMARK_HOME: home, BENCH_CLOCK: join(home, "clock.json") };

  async function review(name: string, ...target: string[]) {
    const setting = { env, nodeFlags: ["--import", clock] };
    const { usage, status, seconds } = await reviewByCommand([...target, "--model", path], setting);
    const { evaluating, ...known }: Record<string, number> & { evaluating: number } = JSON.parse(
      readFileSync(env.BENCH_CLOCK, "utf8"),
    );
    const rest = Object.values(known).reduce((left, part) => left - part, seconds - evaluating);
    const parts = Object.entries({ ...known, "all else": rest }).map(([kind, part]) => `${kind} ${part.toFixed(2)} s`);
    const tokens = `${tokensRead(usage)} tokens read, ${usage.outputTokens} written`;
    return [
      { measure: name, value: `${seconds.toFixed(1)} s, ${usage.modelCalls} calls, ${tokens}, ${status}` },
      {
        measure: "  outside the model",
        value: `${(100 * (1 - evaluating / seconds)).toFixed(1)}%: ${parts.join(", ")}`,
      },
    ];
  }

  const shop = join(home, "shop");
  createExample(shop);
  const { flags } = generateRepo(join(home, "generated"), 4000, 2);
  return [
    ...(await review("The example, as the model's first use: it is also hashed and checked", "--repo", shop)),
    ...(await review("2 files changed of 4,000", ...flags)),
  ];
}
