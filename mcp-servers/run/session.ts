import { on } from "node:events";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { ofMemory } from "../sandbox/limits.js";
import type { Outcome as Exit } from "../sandbox/program.js";
import type { SandboxJob } from "../sandbox/run.js";
import { lastLine } from "./not-run.js";

// A harness reads lines of JSON: a `Load`, and then any number of `Trial`s. It answers each with one marked line.

export interface Load {
  /** The module at whose end the trials run. */
  path: string;
  /** The files whose lines are noted. */
  watched: string[];
  /** Stand-ins replace every import but the watched files and the pure parts of the standard library. */
  isolated: boolean;
  /** For each file, the project's files that it imports. */
  links: Record<string, Record<string, string>>;
  seed: number;
  /** The frozen time, in seconds. */
  clock: number;
}

export interface Trial {
  setup: string;
  expression: string;
  answers: Record<string, string>;
  /** Of processor time. It is sent with `wallSeconds`, which only ends a wait. */
  seconds: number;
  /** Watched lines that it may run. */
  steps?: number;
}

export interface Outcome {
  /** `invalid`: the script is at fault, or a stand-in is, and nothing was learned of the code. */
  ended: "returned" | "raised" | "hung" | "invalid";
  /** The result or the error. A stand-in shows as `‹name›`. */
  value: string;
  /** The error is of a kind that nobody means to raise. */
  fault?: boolean;
  /** It is `invalid` because it still waited for a program or other input, which is no proof of a hang. */
  waiting?: boolean;
  /** It `hung` before its time was up, at a line where an earlier trial waited in vain. It might have finished. */
  early?: boolean;
  /** The arguments that were altered. */
  changes: Record<string, [given: string, left: string]>;
  /** Calls on stand-ins, and assignments to them, which start with `set `. */
  calls: string[];
  /** The answers that were taken, by the whole way to each. */
  used: Record<string, string>;
  /** It met a stand-in, or something else that the sandbox lacks. */
  standIns: boolean;
  /** As `path:line`. */
  lines: string[];
  printed: string;
}

type Start = (job: Pick<SandboxJob, "onStart" | "signal">) => Promise<Exit>;

const mark = "\x1e";
const maxStarts = 3;
const loadSeconds = 20;
const blank = { value: "", changes: {}, calls: [], used: {}, standIns: false, lines: [], printed: "" };

/** One module, loaded in the sandbox. A trial that ends the process costs only itself. */
export class Session {
  /** Why the module does not load. */
  failure?: string;
  /** Whether loading it took stand-ins. */
  standIns = false;
  #process?: ReturnType<typeof startHarness>;
  #starts = 0;

  constructor(
    private readonly start: Start,
    private readonly load: Load,
  ) {}

  /** It died so often that later trials were not run. */
  get gaveUp(): boolean {
    return this.#starts > maxStarts;
  }

  async run(trials: Trial[]): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    while (outcomes.length < trials.length && (await this.#ready())) {
      const rest = trials.slice(outcomes.length).map((trial) => ({ ...trial, wallSeconds: 5 * trial.seconds }));
      this.#process?.send(rest);
      for (const { wallSeconds } of rest) {
        const reply = await this.#process?.next<Outcome>(2 + 2 * wallSeconds);
        outcomes.push({ ...blank, ...(reply ?? (await this.#lastWords())) });
        if (!reply) break;
      }
    }
    return trials.map((_, index) => outcomes[index] ?? { ...blank, ended: "invalid", value: this.failure ?? "" });
  }

  async close(): Promise<void> {
    await this.#process?.end();
    this.#process = undefined;
  }

  async #ready(): Promise<boolean> {
    if (this.#process || this.failure || this.#starts++ >= maxStarts) return !!this.#process && !this.failure;
    this.#process = startHarness(this.start);
    this.#process.send([this.load]);
    const loaded = await this.#process.next<{ failure?: string; standIns?: boolean }>(loadSeconds);
    this.failure = loaded ? loaded.failure : (await this.#lastWords()).value || "it took too long to load";
    this.standIns = loaded?.standIns ?? false;
    return !this.failure;
  }

  async #lastWords(): Promise<Pick<Outcome, "ended" | "value" | "fault">> {
    const exit = await this.#process?.end();
    this.#process = undefined;
    if (!exit) return { ended: "hung", value: "" };
    const isMemory = exit.stopped?.endsWith(ofMemory) || exit.stderr.includes("memory");
    const cause = exit.stopped ?? lastLine(exit.stderr);
    return isMemory
      ? { ended: "raised", value: "an out-of-memory error", fault: true }
      : { ended: "invalid", value: `the process ended: ${cause}` };
  }
}

function startHarness(start: Start) {
  const stopper = new AbortController();
  let onStart: SandboxJob["onStart"];
  const streams = new Promise<[Writable, Readable]>((resolve) => {
    onStart = (input, output) => resolve([input.on("error", () => {}), output]);
  });
  const exit = start({ signal: stopper.signal, onStart });
  const ended = Promise.allSettled([exit]).then(() => undefined);
  const lines = streams.then(([, output]) => on(createInterface({ input: output }), "line"));
  async function read() {
    for (;;) {
      const [line = ""] = (await (await lines).next()).value;
      if (line.startsWith(mark)) return JSON.parse(line.slice(1));
    }
  }
  return {
    send(values: unknown[]) {
      const text = values.map((value) => `${JSON.stringify(value)}\n`).join("");
      void streams.then(([input]) => input.write(text));
    },
    /** Undefined if the process ends, or is silent for too long. */
    async next<T>(seconds: number): Promise<T | undefined> {
      const timer = setTimeout(() => stopper.abort(), seconds * 1000);
      return Promise.race([read().catch(() => undefined), ended]).finally(() => clearTimeout(timer));
    },
    /** Undefined if it was we who ended it. */
    end(): Promise<Exit | undefined> {
      stopper.abort();
      return exit.catch((error) => (error === stopper.signal.reason ? undefined : Promise.reject(error)));
    },
  };
}
