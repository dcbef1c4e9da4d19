// What a repeat and a push cost after a first review of ten units, through the built command on a real model.
// BENCH_MODEL names a GGUF file; the default is the 135M.
import { join } from "node:path";
import { tokensRead } from "../../agent/model/index.js";
import { createRepo } from "../../testing/repo.js";
import { inScratchFolder } from "../../util/index.js";
import { benchModel } from "./support/bench-model.js";
import { reviewByCommand } from "./support/review-by-command.js";

const part = (n: number, factor = 2) =>
  Array.from(
    { length: 12 },
    (_, i) => `def scale_${n}_${i}(value):\n    return value * ${i ? i + n : factor} + ${n}\n`,
  ).join("\n\n");

export const run = () => inScratchFolder(measureIn);

async function measureIn(home: string) {
  const model = await benchModel();
  const repo = createRepo(join(home, "repo"));
  repo.commit({ ".proofmark/config.json": '{"limits":{"unitTokens":500}}' });
  repo.git("checkout", "-q", "-b", "topic");
  repo.commit(Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`part${n}.py`, part(n)])), "Add scaling");

  async function review(measure: string) {
    const setting = { cwd: repo.dir, env: { PROOFMARK_HOME: home } };
    const { usage, status, seconds } = await reviewByCommand(["--model", model], setting);
    const tokens = tokensRead(usage) + usage.outputTokens;
    return {
      measure,
      value: `${seconds.toFixed(2)} s, ${usage.modelCalls} calls, ${tokens} tokens, ${status}`,
    };
  }
  const rows = [await review("First review"), await review("The same change again")];
  repo.commit({ "part4.py": part(4, 3) }, "Scale by three");
  rows.push(await review("After a push of one hunk"));
  return rows;
}
