// Reviews the bundled example with the built command. Flags are passed on to `proofmark review`.

import { spawnSync } from "node:child_process";
import { ModelError } from "../agent/model/index.js";
import { showDownload } from "../cli/download-bar.js";
import { sessionFor } from "../cli/environment.js";
import { builtCommand } from "../testing/cli.js";
import { inScratchFolder } from "../util/index.js";
import { createExample } from "./example.js";
import { smallModel } from "./small-model/index.js";

/** The product never swaps models. The demo does, and says so, so that there is something to see anywhere. */
async function modelFlags(): Promise<string[]> {
  await using session = await sessionFor({});
  try {
    await session.model?.info();
    return [];
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    console.log(`The default model is not to be had: ${error.message}\n`);
    console.log("The demo goes on with SmolLM2-135M. It runs the engine but only guesses, so it will fail");
    console.log("Proofmark's first-use check, and its claims will stand apart from what programs can prove.\n");
    return ["--model", await smallModel("135M", { onDownload: showDownload(process.stderr) })];
  }
}

const given = process.argv.slice(2);
const flags = given.some((flag) => /^--(no-)?model/.test(flag)) ? given : [...(await modelFlags()), ...given];
console.log("Reviewing examples/shop, a commit with three planted faults.\n");
const { status } = await inScratchFolder(async (folder) => {
  createExample(folder);
  return spawnSync(process.execPath, [builtCommand, "review", "--repo", folder, ...flags], { stdio: "inherit" });
});

// The example is faulty on purpose, so the right outcome is a finished review that fails it.
console.log(`\nproofmark exited with ${status}; 1 means that it found serious faults, as it should here.`);
process.exitCode = status === 1 ? 0 : 1;
