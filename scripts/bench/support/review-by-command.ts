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
  const { stdout, stderr, durationMs } = await execa(process.execPath, command, { cwd, env, reject: false });
  const { usage, status, findings }: Review = JSON.parse(stdout);
  return { usage, status, findings, stderr, seconds: durationMs / 1000 };
}
