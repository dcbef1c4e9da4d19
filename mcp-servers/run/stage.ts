import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Snapshot } from "../repo/index.js";
import type { Outcome as Exit } from "../sandbox/program.js";
import type { SandboxJob } from "../sandbox/run.js";
import { Resolver, type Side, type Symbols, Workspace } from "../symbols/index.js";
import { clockDay } from "./helpers.js";
import type { Callable, Calling, Installation } from "./languages/index.js";
import { type Load, Session } from "./session.js";

/** Runs one command in the sandbox, within what is left of the review's time. */
export type Sandbox = (job: Omit<SandboxJob, "timeoutSeconds">) => Promise<Exit>;

export interface StagePlan {
  calling: Calling;
  installation: Installation;
  snapshot: Snapshot;
  symbols: Symbols;
  side: Side;
  /** The modules that will be loaded. */
  paths: string[];
  watched: string[];
  /** Whether a script may call this function. */
  exposes(callable: Callable): boolean;
}

/** Opens a module of one side. A `variant` has another clock, other chance and another order of hashes. */
export type Stage = (path: string, isolated: boolean, variant?: number) => Session;

/** The seed and clock under which a proof is made, and later run again. */
export const proofVariant = 1;

/** Beyond this much source, nearest first, imports become stand-ins. */
const maxLength = 1_500_000;
const clock = Date.parse(`${clockDay}T12:00Z`) / 1000;

/** Writes some modules, and what they import, to a folder. The text is the masked one, so no secret can come back. */
export async function writeStage(plan: StagePlan, folder: string, sandbox: Sandbox): Promise<Stage> {
  const { calling, installation, snapshot, symbols, side, watched } = plan;
  const resolver = new Resolver(new Workspace(snapshot, symbols));
  const links: Load["links"] = {};
  const queue = new Set(plan.paths);
  let length = 0;
  for (const path of queue) {
    const isNeeded = length < maxLength || watched.includes(path) || plan.paths.includes(path);
    const text = isNeeded ? await snapshot.read(path) : undefined;
    if (text === undefined) continue;
    length += text.length;
    const file = watched.includes(path) ? await symbols.file(path, side) : undefined;
    const probed = file && { file, exposed: calling.callablesOf(file).filter(plan.exposes) };
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), await calling.prepare(path, text, probed));
    const needed = await calling.needs(path, text, resolver);
    links[path] = Object.fromEntries(needed);
    for (const other of needed.values()) queue.add(other);
  }
  const harness = `.proofmark-${basename(calling.harness.pathname)}`;
  copyFileSync(fileURLToPath(calling.harness), join(folder, harness));
  installation.link?.(folder);

  return (path, isolated, variant = 0) => {
    const seed = 1 + variant;
    const { programs, mounts } = installation;
    const env = { ...installation.env, SEED: String(seed), TZ: "UTC" };
    const job = { command: [...calling.command, harness], folder, programs, mounts, env };
    const load = { path, watched, isolated, links, seed, clock: clock + variant * 4_000 };
    return new Session((talk) => sandbox({ ...job, ...talk }), load);
  };
}
