import { execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { freePort } from "../gateway/free-port.js";
import { findProgram, installed } from "./installed.js";

interface Service {
  url: string;
  stop(): Promise<void>;
}

export { freePort };

/** Give the port of a stopped Redis to bring it back, empty. */
export async function startRedis(port?: number): Promise<Service> {
  port ??= await freePort();
  const args = ["--port", String(port), "--bind", "127.0.0.1", "--save", "", "--appendonly", "no"];
  return { url: `redis://127.0.0.1:${port}`, stop: await start("redis-server", args, /Ready to accept/) };
}

/** For `describe.runIf`, like `installed`. */
export const postgresInstalled = (): boolean => postgresFolder() !== undefined || installed("initdb");

export async function startPostgres(): Promise<Service> {
  const programs = postgresFolder();
  if (!programs) throw new Error("PostgreSQL's server programs are not installed");
  const data = mkdtempSync(join(tmpdir(), "proofmark-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  if (user) chownSync(data, user.uid, user.gid);
  const options = { ...user, cwd: data };
  const setup = ["-D", data, "-U", "proofmark", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
  execFileSync(join(programs, "initdb"), setup, { ...options, stdio: "pipe" });
  const port = await freePort();
  const args = ["-D", data, "-p", String(port), "-h", "127.0.0.1", "-k", data, "-F"];
  const stop = await start(join(programs, "postgres"), args, /ready to accept connections/, options);
  return {
    url: `postgres://proofmark@127.0.0.1:${port}/postgres`,
    async stop() {
      await stop();
      rmSync(data, { recursive: true, force: true });
    },
  };
}

function postgresFolder(): string | undefined {
  const onPath = findProgram("initdb");
  if (onPath) return dirname(onPath);
  const folder = findProgram("pg_config") && execFileSync("pg_config", ["--bindir"], { encoding: "utf8" }).trim();
  return folder && existsSync(join(folder, "initdb")) ? folder : undefined;
}

/** Resolves, with the way to stop the program, once its output says that it is ready. */
async function start(program: string, args: string[], ready: RegExp, options: SpawnOptions = {}) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "exit");
  let output = "";
  await new Promise<void>((resolve, reject) => {
    for (const stream of [child.stdout!, child.stderr!]) {
      stream.on("data", (chunk) => {
        output = output.slice(-4000) + chunk;
        if (ready.test(output)) resolve();
      });
    }
    exited.then(() => reject(new Error(`${program} did not start: ${output}`)), reject);
  });
  return async () => {
    child.kill("SIGINT");
    await exited;
  };
}
