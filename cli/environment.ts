import { once } from "node:events";
import { relative, resolve, sep } from "node:path";
import type { TextOptions } from "../agent/report/index.js";
import { defaultHome, type ModelChoice, openSession } from "../app/session.js";
import type { ChangeSource } from "../mcp-servers/repo/index.js";
import { limits } from "../mcp-servers/repo/limits.js";
import { closing, readBytes, readText } from "../util/index.js";
import { showDownload } from "./download-bar.js";
import type { ChangeFlags, ModelFlags, RunFlags } from "./options.js";
import { exitCodes } from "./output.js";

export const home = (): string => resolve(process.env.PROOFMARK_HOME || defaultHome());

export const modelChoice = (flags: ModelFlags, onDownload = showDownload(process.stderr)): ModelChoice | false =>
  flags.model !== false && {
    name: flags.model,
    url: flags.modelUrl,
    timeoutSeconds: flags.timeout,
    apiKey: process.env.PROOFMARK_API_KEY,
    hubUrl: process.env.HF_ENDPOINT,
    hubToken: process.env.HF_TOKEN,
    onDownload,
  };

/** The operator's config, the store and the model that the flags and the environment ask for. */
export async function sessionFor(flags: ModelFlags & RunFlags, onDownload?: ModelChoice["onDownload"]) {
  const { trustModel, run } = flags;
  return closing(await openSession({ home: home(), model: modelChoice(flags, onDownload), trustModel, run }));
}

export async function changeSource(flags: ChangeFlags): Promise<ChangeSource> {
  const { base, head, staged, uncommitted } = flags;
  const diff = flags.diff === undefined ? undefined : await readDiff(flags.diff);
  return { repo: resolve(flags.repo ?? "."), base, head, staged, uncommitted, diff };
}

const inputAt = (path: string, maxBytes: number) =>
  [path === "-" ? "standard input" : path, maxBytes, path === "-" ? process.stdin : undefined] as const;

/** A file that the user named, or standard input for `-`. It may be as large as an analyzer's report. */
export const readInput = (path: string): Promise<string> => readText(...inputAt(path, limits.reportBytes));

/** The files in a diff need not be UTF-8. */
export const readDiff = async (path: string): Promise<string> =>
  new TextDecoder().decode(await readBytes(...inputAt(path, limits.diffBytes)));

/** With the `root` of a working tree that the user is inside, paths are written from the user's folder. */
export function textOptions(out: NodeJS.WriteStream, root?: string): TextOptions {
  const steps = root ? relative(root, process.cwd()).split(sep) : [];
  return {
    color: Boolean(out.isTTY && out.hasColors()),
    width: Math.min(out.columns || 120, 120),
    folder: steps[0] === ".." ? undefined : steps.join("/"),
  };
}

/** A second interruption is for work that does not heed the first, and ends the process. */
export const interrupt = (controller: AbortController): void =>
  controller.signal.aborted ? process.exit(exitCodes.incomplete) : controller.abort();

/** Fires at Ctrl-C or SIGTERM. The listeners stay, since some libraries end the process on a signal that no one else hears. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.on(name, () => interrupt(controller));
  }
  return controller.signal;
}

export const atTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

/** For a service, which runs until then. */
export const untilInterrupted = (): Promise<unknown> => once(interruption(), "abort");
