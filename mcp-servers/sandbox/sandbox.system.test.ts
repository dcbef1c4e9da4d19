import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { operatorConfigSchema } from "../../policies/index.js";
import { scratchFolder, writeFiles } from "../../testing/repo.js";
import { attempt } from "../../util/index.js";
import { sandboxed } from "../analyzers/outside/testing/context.js";
import { toolchainOf } from "./mounts.js";
import { probeSandbox } from "./probe.js";
import { runProgram } from "./program.js";
import { runInSandbox } from "./run.js";

async function run(script: string, { folder = scratchFolder(), timeoutSeconds = 60, signal, ...sandbox }: any = {}) {
  const job = { command: ["sh", "-c", script], folder, timeoutSeconds, signal, programs: ["node"] };
  return runInSandbox(job, (await probeSandbox()) as any, operatorConfigSchema.parse({ sandbox }).sandbox);
}

function setEnv(name: string, value: string) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

describe.runIf(sandboxed())("the sandbox", () => {
  it("works on a throwaway copy, and can only read what is mounted", async () => {
    const [folder, cache, other] = [scratchFolder(), scratchFolder(), scratchFolder()];
    for (const each of [folder, cache, other]) writeFiles(each, { a: `${each}\n` });
    const script = `cat a ${cache}/a ${other}/a; touch b && echo wrote; touch ${cache}/b /input/b`;
    const { stdout } = await run(script, { folder, mounts: [cache] });
    expect(stdout.split("\n")).toEqual([folder, cache, "wrote"]);
    expect([readdirSync(folder), readdirSync(cache)]).toEqual([["a"], ["a"]]);
  });

  it("has the operator's variables and none of ours", async () => {
    setEnv("PROOFMARK_CANARY", "canary");
    const { stdout } = await run("env; cat /proc/[0-9]*/environ", { env: { GIVEN: "yes" } });
    expect(stdout).toContain("GIVEN=yes");
    expect(stdout.includes("canary")).toBe(false);
  });

  it("cannot reach a server on the host", async () => {
    const server = createServer((_, response) => response.end());
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as any).port}`;
    expect((await fetch(url)).ok).toBe(true);
    const { stdout } = await run(`node -e 'fetch("${url}").catch((error) => console.log(error.cause.code))'`);
    expect(stdout).toBe("ECONNREFUSED");
  });

  it("limits time, disk, memory and processes", async () => {
    expect((await run("sleep 50 & sleep 50", { timeoutSeconds: 0.3 })).stopped).toBe("ran out of time");
    expect((await run("head -c 3000000 /dev/zero > big", { diskMegabytes: 1 })).stderr).toContain("No space left");
    const hungry = await run("dd if=/dev/zero of=/dev/null bs=100M count=1", { memoryMegabytes: 50 });
    expect(hungry.stderr).toContain("memory exhausted");
    const many = await run("for i in $(seq 30); do sleep 20 & done; wait", { processes: 10 });
    expect(`${many.stopped} ${many.stderr}`).toMatch(/more than 10 processes|fork/i);
  });

  it("ends on an abort, and refuses a mount that does not exist", async () => {
    await expect(run("sleep 50", { signal: AbortSignal.timeout(300) })).rejects.toThrow(/abort/);
    await expect(run("true", { mounts: [`${scratchFolder()}/typo`] })).rejects.toThrow(/sandbox.mounts: .*typo/);
  });
});

it("shows a program under the home folder without the credentials beside it", async () => {
  const home = scratchFolder();
  const programs = [".cargo/bin/one", "bin/two", "sdk/bin/three"];
  writeFiles(home, { ".cargo/credentials.toml": "", "sdk/lib/a.so": "", "sdk/.env": "" });
  for (const path of programs) {
    mkdirSync(`${home}/${path.replace(/\/\w+$/, "")}`, { recursive: true });
    writeFileSync(`${home}/${path}`, "", { mode: 0o755 });
  }
  setEnv("HOME", home);
  setEnv("PATH", `${home}/.cargo/bin:${home}/bin:${home}/sdk/bin`);
  const { mounts } = await toolchainOf(["one", "two", "three"]);
  expect(mounts.map((path) => path.split(home)[1])).toEqual(["/.cargo/bin", "/bin", "/sdk/bin", "/sdk/lib"]);
});

it.runIf(sandboxed())(
  "leaves nothing running or waiting when it is stopped as it starts",
  async () => {
    const script = `sleep 600.${process.pid}`;
    for (let round = 0; round < 100; round++) {
      const { stopped } = await run(script, { timeoutSeconds: (1 + (round % 25)) / 1000 });
      expect(stopped).toBe("ran out of time");
    }
    const commandOf = (pid: string) => attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
    await expect.poll(() => readdirSync("/proc").filter((pid) => commandOf(pid)?.includes(script))).toEqual([]);
  },
  60_000,
);

it("does not wait for what a killed program has started", async () => {
  const job = { command: ["sh", "-c", "echo begun; sleep 20 & wait"], folder: "/", timeoutSeconds: 0.5 };
  expect(await runProgram(job)).toMatchObject({ stdout: "begun", stopped: "ran out of time" });
}, 15_000);

it.runIf(sandboxed())("gives the command no way to write where bubblewrap tells its id", async () =>
  expect((await run("ls /proc/1/fd/3 -l 2>&1 | grep -c socket; echo 1 >&3 || echo refused")).stdout).toBe("0\nrefused"),
);
