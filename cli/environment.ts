import { resolve } from "node:path";
import { defaultHome, type ModelChoice, openSession, type Session } from "../app/session.js";
import type { ChangeSource } from "../mcp-servers/repo/index.js";
import { limits } from "../mcp-servers/repo/limits.js";
import { readText } from "../policies/index.js";
import { showDownload } from "./download-bar.js";
import type { ChangeFlags, ModelFlags } from "./options.js";

export const home = (): string => resolve(process.env.PROOFMARK_HOME || defaultHome());

export const modelChoice = (flags: ModelFlags): ModelChoice | false =>
  flags.model !== false && {
    name: flags.model,
    url: flags.modelUrl,
    timeoutSeconds: flags.timeout,
    apiKey: process.env.PROOFMARK_API_KEY,
    hubUrl: process.env.HF_ENDPOINT,
    hubToken: process.env.HF_TOKEN,
    onDownload: showDownload(process.stderr),
  };

/** The operator's config, the store and the model that the flags and the environment ask for. */
export const sessionFor = (flags: ModelFlags): Promise<Session> =>
  openSession({ home: home(), model: modelChoice(flags), trustModel: flags.trustModel });

export async function changeSource(flags: ChangeFlags): Promise<ChangeSource> {
  const { base, head, staged } = flags;
  const diff = flags.diff === undefined ? undefined : await readInput(flags.diff, limits.diffBytes);
  return { repo: resolve(flags.repo ?? "."), base, head, staged, diff };
}

/** A file that the user named, or standard input for `-`. By default it may be as large as an analyzer's report. */
export const readInput = (path: string, maxBytes = 200e6): Promise<string> =>
  path === "-" ? readText("standard input", maxBytes, process.stdin) : readText(path, maxBytes);

export const textOptions = (out: NodeJS.WriteStream) => ({
  color: Boolean(out.isTTY && out.hasColors()),
  width: Math.min(out.columns || 120, 140),
});
