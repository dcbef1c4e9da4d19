import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { inScratchFolder, once, sha256, unique } from "../../util/index.js";
import { isCommitId, maskSecrets, pathOn } from "../repo/index.js";
import { probeSandbox } from "../sandbox/probe.js";
import { outOfTime } from "../sandbox/program.js";
import { runInSandbox } from "../sandbox/run.js";
import { runLanguageOf } from "./languages/index.js";
import { notInstalled } from "./not-run.js";
import { projectOf } from "./project.js";
import type { Testing } from "./project-tests.js";
import { type Sandbox, type Stage, type StagePlan, writeStage } from "./stage.js";
import { changedSources } from "./targets.js";
import type { RunContext } from "./types.js";

/** Nothing could run. Its message says why. */
export class CannotRun extends Error {}

/** Any other error stands. */
export function whyNotRun(error: unknown): string {
  if (error instanceof CannotRun) return error.message;
  throw error;
}

/** Raise it when the same code and inputs can give another result. */
const format = 12;
const maxCallMegabytes = 1024;

/** What all runs of one review share: the sandbox, the installed packages, the time that is left, and the store. */
export class Workshop {
  readonly project = once(() => projectOf(this.context));
  readonly #probe = once(probeSandbox);
  readonly #identity = once(() => this.#identify());
  #spent = 0;
  /** How often work was cut short. */
  #cuts = 0;
  #busy = { jobs: 0, since: 0 };

  constructor(readonly context: RunContext) {}

  /** The time that a model takes in between does not count. */
  get secondsLeft(): number {
    const running = this.#busy.jobs ? performance.now() - this.#busy.since : 0;
    return this.context.operator.runs.seconds - (this.#spent + running) / 1000;
  }

  /** Whether work may go on, and leave so many seconds to other work. */
  hasTime(reserve = 0): boolean {
    if (this.secondsLeft > reserve) return true;
    this.#cuts++;
    return false;
  }

  /** Gives a stored result, or does the work. One that was cut short is not stored: an idle machine may get further. */
  async stored<T>(request: unknown, work: () => Promise<T>): Promise<T> {
    const { store, change } = this.context;
    if (change.partial) throw new CannotRun("a diff without its repository cannot be run");
    const identity = store && (await this.#identity());
    const key = sha256([format, identity, request]);
    const known = identity ? await store?.get<T>("run", key) : undefined;
    if (known) return known;
    const cuts = this.#cuts;
    if (!this.#busy.jobs++) this.#busy.since = performance.now();
    const result = await work().finally(() => {
      if (!--this.#busy.jobs) this.#spent += performance.now() - this.#busy.since;
    });
    // The code ran masked, but tests do not, and a value may be put together from parts.
    const masked = JSON.parse(JSON.stringify(result), (_, value) =>
      typeof value === "string" ? maskSecrets(value) : value,
    );
    if (identity && cuts === this.#cuts) await store?.put("run", key, masked);
    return masked;
  }

  async sandbox(signal: AbortSignal, megabytes = Infinity): Promise<Sandbox> {
    const probe = await this.#probe();
    if (!probe.available) throw new CannotRun(`there is no sandbox: ${probe.detail}`);
    const { sandbox } = this.context.operator;
    const settings = { ...sandbox, memoryMegabytes: Math.min(sandbox.memoryMegabytes, megabytes) };
    return async (job) => {
      if (!this.hasTime()) return { stdout: "", stderr: "", stopped: outOfTime };
      const limits = { timeoutSeconds: this.secondsLeft, signal: AbortSignal.any([signal, job.signal ?? signal]) };
      const outcome = await runInSandbox({ ...job, ...limits }, probe, settings);
      if (outcome.stopped) this.#cuts++;
      return outcome;
    };
  }

  async testing(signal: AbortSignal): Promise<Testing> {
    return { project: await this.project(), sandbox: await this.sandbox(signal) };
  }

  /** Lays out some modules of one language, on one side, for as long as the work takes. */
  async withStage<T>(
    request: Pick<StagePlan, "side" | "paths" | "exposes"> & { signal: AbortSignal },
    work: (stage: Stage) => Promise<T>,
    { change, symbols } = this.context,
  ): Promise<T> {
    const { side, paths, signal } = request;
    const language = runLanguageOf(paths[0] ?? "");
    if (!language?.calling) throw new CannotRun("only Python, JavaScript and TypeScript can be called");
    const sandbox = await this.sandbox(signal, maxCallMegabytes);
    const installation = await language.install(paths, await this.project());
    if (!installation) throw new CannotRun(notInstalled(language));
    const changed = changedSources(this.context).map((file) => pathOn(file, side));
    const watched = unique([...paths, ...changed.filter((path) => runLanguageOf(path) === language)]);
    const plan = { ...request, calling: language.calling, installation, snapshot: change[side], symbols, watched };
    return inScratchFolder(async (folder) => work(await writeStage(plan, folder, sandbox)));
  }

  /** All that a result depends on. Undefined where that cannot be told. */
  async #identify(): Promise<unknown> {
    const { change, operator, policy } = this.context;
    const showsAllEdits =
      !change.narrowed && change.files.every(({ kind, unreadable }) => kind === "text" && !unreadable);
    if (!isCommitId(change.base.id) || !(isCommitId(change.head.id) || showsAllEdits)) return undefined;
    const paths = changedSources(this.context).map(({ path }) => path);
    const project = await this.project();
    const installations = await Promise.all(
      unique(paths.map(runLanguageOf)).map((language) => language?.install(paths, project)),
    );
    const installed = installations.flatMap((each) => [...(each?.programs ?? []), ...(each?.mounts ?? [])]);
    // Package managers note each installation in a file at the top.
    const marks = installed.flatMap((path) => [path, join(path, ".package-lock.json"), join(path, ".modules.yaml")]);
    const times = marks.filter(existsSync).map((path) => [path, statSync(path).mtimeMs]);
    const head = isCommitId(change.head.id)
      ? [change.head.id, change.files.map(({ path, role }) => [path, role])]
      : change.files;
    return [change.base.id, head, times, operator.sandbox, operator.runs, policy.config.ignore, policy.config.rules];
  }
}
