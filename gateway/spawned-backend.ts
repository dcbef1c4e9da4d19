import { randomUUID } from "node:crypto";
import { execa } from "execa";
import { partsOf } from "../agent/model/embedded/source.js";
import { fileVersion, InputError, messageOf, sha256 } from "../util/index.js";
import { type Backend, type Endpoint, stateOf, untilLoaded } from "./endpoint.js";
import { UpstreamError } from "./errors.js";
import { freePort, loopback } from "./free-port.js";

interface SpawnOptions {
  model: string;
  /** The path of llama-server. */
  program: string;
  args: string[];
  idleSeconds: number;
  log(message: string): void;
}

interface Run {
  endpoint: Endpoint;
  /** The identity that it was started with. */
  id: string;
  stop(): Promise<void>;
}

const reserved = /^(-m|--model|--host|--port|--api-key|--api-key-file|--api-prefix)(=|$)/;
/** A model that cannot load is not tried again for each request that waits. */
const restMs = 5000;
const silenceMs = 120_000;

/** Starts llama-server on the first request and again after a crash. llama-server itself frees an idle model. */
export async function spawnedBackend({ model, program, args, idleSeconds, log }: SpawnOptions): Promise<Backend> {
  const taken = args.find((arg) => reserved.test(arg));
  if (taken) throw new InputError(`the gateway sets llama-server's ${taken.split("=")[0]} itself`);
  // The inode counts, so that a file of the same size and time that is moved into place starts a new server.
  const identify = async () => sha256([...(await Promise.all([...partsOf(model), program].map(fileVersion))), args]);
  await identify().catch((error) => {
    throw new InputError(`cannot use the model ${model}: ${messageOf(error)}`);
  });

  const closing = new AbortController();
  let run: Run | undefined;
  let starting: Promise<Run> | undefined;
  let failure: { error: unknown; until: number } | undefined;

  async function start(id: string): Promise<Run> {
    await run?.stop();
    const port = await freePort();
    closing.signal.throwIfAborted();
    // With a key of its own, other users of this machine cannot go around the gateway.
    const endpoint = { url: `http://${loopback}:${port}`, key: randomUUID() };
    const own = ["--model", model, "--host", loopback, "--port", `${port}`];
    const child = execa(program, [...own, "--sleep-idle-seconds", `${idleSeconds}`, ...args], {
      env: { LLAMA_API_KEY: endpoint.key },
      stdin: "ignore",
      all: true,
      buffer: false,
      reject: false,
    });
    log(`starting llama-server (process ${child.pid})`);
    let output = "";
    child.all.on("data", (chunk) => {
      output = (output + chunk).slice(-8000);
    });
    let ending: string | undefined;
    const exited = child.then(({ signal, exitCode, code }) => {
      ending = signal ?? code ?? `exit code ${exitCode}`;
      if (run?.endpoint === endpoint) run = undefined;
      log(`llama-server ended (${ending})${exitCode || signal === "SIGABRT" ? `: ${complaint(output)}` : ""}`);
    });
    const stop = async () => {
      child.kill();
      await exited;
    };
    const loaded = untilLoaded(endpoint, () => !ending, closing.signal).catch(async () => {
      await stop();
      throw new UpstreamError(`llama-server did not start (${ending}): ${complaint(output)}`);
    });
    const started = { endpoint, id, stop };
    run = started;
    await loaded;
    return started;
  }

  /** A dying process closes its port before it is gone, and one that hangs never goes. */
  function answers(current: Run): Promise<boolean> {
    const deadline = Date.now() + silenceMs;
    return untilLoaded(current.endpoint, () => run === current && Date.now() < deadline, closing.signal).then(
      () => true,
      () => false,
    );
  }

  async function ready(): Promise<Endpoint> {
    const id = await identify();
    const current = starting ? undefined : run;
    if (current?.id === id && (await answers(current))) return current.endpoint;
    if (!starting && run && run !== current) return ready();
    if (failure && failure.until > Date.now()) throw failure.error;
    starting ??= start(id)
      .then(
        (started) => {
          failure = undefined;
          return started;
        },
        (error) => {
          failure = { error, until: Date.now() + restMs };
          throw error;
        },
      )
      .finally(() => {
        starting = undefined;
      });
    return (await starting).endpoint;
  }

  return {
    ready,
    identity: async () => ({ id: await identify(), pinned: true }),
    async state() {
      if (starting) return "loading";
      if (run) return stateOf(run.endpoint);
      return failure ? "down" : "idle";
    },
    async close() {
      closing.abort();
      await run?.stop();
    },
  };
}

/** The first error is the cause; the later ones only follow from it. */
function complaint(output: string): string {
  const lines = output.trim().split("\n");
  return (lines.find((line) => /\b(error|failed)\b/i.test(line)) ?? lines.at(-1) ?? "").trim().slice(0, 300);
}
