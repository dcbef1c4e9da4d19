import { fileURLToPath } from "node:url";
import { execa, type Options } from "execa";
import { scratchFolder } from "./repo.js";

export const builtCommand = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

/** Runs the built command, with an empty home folder unless `env` names one. It never throws on an exit code. */
export const proofmark = (args: string[], options: Options = {}) =>
  execa(process.execPath, [builtCommand, ...args], {
    reject: false,
    ...options,
    env: { PROOFMARK_HOME: scratchFolder(), NO_COLOR: "1", ...options.env },
  });
