// A review with no model, from process start and through the library, as the change and the repository grow.
import { join } from "node:path";
import { execa } from "execa";
import { builtCommand } from "../../testing/cli.js";
import { inScratchFolder } from "../../util/index.js";
import { generateRepo } from "./support/generated-repo.js";
import { medianMs } from "./support/median.js";
import { reviewByCommand } from "./support/review-by-command.js";

const printPeak = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
const sizes = [
  [4_000, 5],
  [4_000, 50],
  [40_000, 5],
] as const;

async function measure(home: string) {
  const { review } = await import(new URL("../../dist/app/index.js", import.meta.url).href);
  const env = { PROOFMARK_HOME: home };
  const node = (...args: string[]) => execa(process.execPath, args, { env, reject: false });
  const empty = await medianMs(15, () => node("-e", ""));
  const rows = [{ measure: "An empty Node process", value: `${empty} ms` }];
  for (const flag of ["--version", "--help"]) {
    const taken = await medianMs(15, () => node(builtCommand, flag));
    rows.push({ measure: flag, value: `${taken} ms, ${(taken / empty).toFixed(1)} times as long` });
  }

  for (const [size, changed] of sizes) {
    const { source, flags } = generateRepo(join(home, `${size}-${changed}`), size, changed);
    let peak = 0;
    const command = await medianMs(5, async () => {
      const setting = { env, nodeFlags: ["--import", printPeak] };
      const { findings, stderr } = await reviewByCommand(["--no-model", ...flags], setting);
      if (findings.length < changed) throw new Error("The broken callers were not found");
      peak = Math.round(Number(stderr.split("\n").at(-1)) / 1024);
    });
    const library = await medianMs(5, () => review(source, { model: false, home }));
    rows.push({
      measure: `${changed} files changed of ${size}`,
      value: `command ${command} ms and ${peak} MB; library ${library} ms`,
    });
  }
  return rows;
}

export const run = () => inScratchFolder(measure);
