import { execa } from "execa";
import type { Review } from "../../../agent/review/index.js";
import { builtCommand } from "../../../testing/cli.js";

interface Setting {
  env: Record<string, string>;
  cwd?: string;
  nodeFlags?: string[];
}

/** One review by the built command, timed from process start to exit. */
export async function reviewByCommand(args: string[], { cwd, env, nodeFlags = [] }: Setting) {
  const command = [...nodeFlags, builtCommand, "review", ...args, "--format=json"];
  const { stdout, durationMs } = await execa(process.execPath, command, { cwd, env, reject: false });
  const { usage, status }: Review = JSON.parse(stdout);
  return { usage, status, seconds: durationMs / 1000 };
}
