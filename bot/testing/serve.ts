import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { builtCommand } from "../../testing/cli.js";
import { writeFiles } from "../../testing/repo.js";

/** Starts the built `proofmark serve` on a free port. */
export async function spawnServe(home: string, config: object, args: string[], env: Record<string, string>) {
  writeFiles(home, { "bot.json": JSON.stringify({ port: 0, ...config }), "tmp/.keep": "" });
  const child = execa(process.execPath, [builtCommand, "serve", ...args], {
    env: { PROOFMARK_HOME: home, TMPDIR: join(home, "tmp"), ...env },
    reject: false,
    forceKillAfterDelay: 60_000,
  });
  const logs: any[] = [];
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      logs.push(JSON.parse(line));
      if (logs.at(-1).msg === "listening") resolve(logs.at(-1).url);
    });
    child.then(({ stderr }) => reject(new Error(`serve ended: ${stderr}`)));
  });
  async function stop(signal: NodeJS.Signals = "SIGTERM") {
    child.kill(signal);
    const { exitCode, signal: killedBy } = await child;
    return exitCode ?? killedBy;
  }
  return { url, logs, stop };
}
