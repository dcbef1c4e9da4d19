import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { flagDefaults } from "../../policies/defaults.js";
import { InputError } from "../../util/index.js";
import { portNumber, positiveInteger, positiveNumber, timeoutOption } from "../options.js";

interface Flags {
  model?: string;
  upstream?: string;
  llamaServer: string;
  host: string;
  port: number;
  keys?: string;
  queue: number;
  maxBody: number;
  idle?: number;
  timeout?: number;
}

export function register(program: Command): void {
  program
    .command("gateway")
    .description("share one llama-server between many clients, with keys, caches and a fair queue")
    .argument("[llama-server arguments...]", "after --, for the llama-server that --model starts")
    .option("--model <file>", "start llama-server with this GGUF file on the first request")
    .addOption(
      new Option("--upstream <url>", "use a running llama-server; its key goes in PROOFMARK_UPSTREAM_KEY").conflicts([
        "model",
        "llamaServer",
        "idle",
      ]),
    )
    .option("--llama-server <program>", "the program to start", "llama-server")
    .option("--host <address>", "any but loopback needs --keys", "127.0.0.1")
    .option("--port <number>", "0 picks a free one", portNumber, 8484)
    .option("--keys <file>", 'the clients and their keys, as JSON: {"NAME": "KEY"}')
    .option("--queue <requests>", "how many may wait before 429 is answered", positiveInteger, 256)
    .option("--max-body <megabytes>", "the largest request", positiveNumber, 8)
    .option(
      "--idle <seconds>",
      `free the model after this long unused (default: ${flagDefaults.idleSeconds})`,
      positiveInteger,
    )
    .addOption(timeoutOption("the longest one request may hold a slot"))
    .action(serve);
}

const log = (message: string) => process.stderr.write(`${new Date().toISOString()} ${message}\n`);

async function serve(args: string[], flags: Flags): Promise<void> {
  const { keysSchema, startGateway } = await import("../../gateway/index.js");
  const { cachesOf, loadOperatorConfig } = await import("../../app/session.js");
  const { parseSettings } = await import("../../policies/index.js");
  const { home, untilInterrupted, readInput } = await import("../environment.js");

  const operator = await loadOperatorConfig(home());
  const keys =
    flags.keys === undefined ? undefined : parseSettings(keysSchema, await readInput(flags.keys), flags.keys);
  await using caches = await cachesOf(home(), operator, log);
  const gateway = await startGateway({
    backend: await backendFor(args, { idle: operator.model.idleSeconds, ...flags }),
    responses: caches.responses,
    host: flags.host,
    port: flags.port,
    keys,
    queue: flags.queue,
    maxBodyMegabytes: flags.maxBody,
    timeoutSeconds: flags.timeout ?? operator.model.timeoutSeconds,
  });
  const stopped = untilInterrupted();
  log(`listening on ${gateway.url}`);
  await stopped;
  await gateway.close();
}

async function backendFor(args: string[], { model, upstream, llamaServer, idle }: Flags & { idle: number }) {
  const { runningBackend, spawnedBackend } = await import("../../gateway/index.js");
  if (upstream !== undefined) {
    if (args.length) throw new InputError("arguments for llama-server need --model, not --upstream");
    return runningBackend(upstream, process.env.PROOFMARK_UPSTREAM_KEY?.trim());
  }
  if (model === undefined) throw new InputError("give --model FILE.gguf, or --upstream URL for a running llama-server");
  const { default: which } = await import("which");
  const found = await which(llamaServer, { nothrow: true });
  if (!found) throw new InputError(`cannot find ${llamaServer}; install llama.cpp, or name it with --llama-server`);
  return spawnedBackend({ model: resolve(model), program: found, args, idleSeconds: idle, log });
}
