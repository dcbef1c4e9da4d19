import { cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { Agent, request } from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { botConfigSchema } from "../bot/config.js";
import { keysSchema, runningBackend } from "../gateway/index.js";
import { startFakeLlama } from "../gateway/testing/fake-llama.js";
import { openGateway, saying } from "../gateway/testing/harness.js";
import { operatorConfigSchema, parseSettings } from "../policies/index.js";
import { installed } from "../testing/installed.js";
import { scratchFolder, writeFiles } from "../testing/repo.js";
import { freePort } from "../testing/services.js";

/** A copy of this folder after `setup.sh`. */
async function deployment() {
  const dir = scratchFolder();
  cpSync(import.meta.dirname, dir, { recursive: true, filter: (path) => !/\/deploy\/(private|\.env)$/.test(path) });
  writeFiles(dir, { "my models/Qwen.gguf": "" });
  const run = execa({ cwd: dir, env: { GPU_GROUP: "110" } });
  const setUp = () => run("./setup.sh", ["review.example.org", "my models/Qwen.gguf"]);
  await setUp();
  const read = (file: string) => readFileSync(join(dir, file), "utf8");
  const settings = (schema, file: string): any => parseSettings(schema, read(`private/${file}`), file);
  return { dir, run, setUp, read, settings };
}

describe.runIf(process.platform === "linux" && installed("openssl"))("deploy/", () => {
  test("setup.sh writes settings that fit their schemas and each other, and never replaces them", async () => {
    const { dir, setUp, read, settings } = await deployment();
    const env = read("private/bot.env");
    const bot = settings(botConfigSchema, "bot.json");
    expect(bot.publicUrl).toBe("https://review.example.org");
    for (const [, name] of JSON.stringify(bot).matchAll(/"env":"(\w+)"/g)) expect(env).toContain(`${name}=`);
    expect(env).toContain(`PROOFMARK_API_KEY=${settings(keysSchema, "keys.json").bot}\n`);
    expect(env).toContain(`DATABASE_URL=${settings(operatorConfigSchema, "config.json").cache.databaseUrl}\n`);
    expect(statSync(join(dir, "private")).mode & 0o777).toBe(0o700);
    await setUp();
    expect(read("private/bot.env")).toBe(env);
  });

  test.runIf(installed("docker-compose"))("Compose accepts it, with one open port and no capability", async () => {
    const { run } = await deployment();
    const services = JSON.parse((await run("docker-compose", ["config", "--format", "json"])).stdout).services;
    expect(Object.keys(services).filter((name) => services[name].ports)).toEqual(["nginx"]);
    for (const service of Object.values<any>(services)) {
      expect(service).toMatchObject({ cap_drop: ["ALL"], read_only: true });
      expect(service.privileged ?? service.cap_add).toBeUndefined();
      for (const { type, source } of service.volumes ?? []) {
        if (type === "bind") expect(statSync(source).isFile()).toBe(true);
      }
    }
  });

  test.runIf(installed("nginx"))("nginx passes a stream from the gateway over TLS as it is written", async () => {
    const { dir, read, settings } = await deployment();
    const keys = settings(keysSchema, "keys.json");
    const llama = await startFakeLlama(({ write }) => write("first"));
    const gateway = await openGateway({ backend: runningBackend(llama.url), keys });
    const port = await freePort();
    const local = read("nginx.conf")
      .replaceAll("/tmp/", `${dir}/`)
      .replaceAll("/run/secrets/", `${dir}/private/`)
      .replace("/dev/stdout", `${dir}/access.log`)
      .replace("listen 8443", `listen 127.0.0.1:${port}`)
      .replace("gateway:8484", new URL(gateway.url).host);
    writeFileSync(join(dir, "local.conf"), local);
    const nginx = execa("nginx", ["-e", "stderr", "-c", join(dir, "local.conf"), "-g", "daemon off;"], {
      reject: false,
    });
    const dispatcher = new Agent({ connect: { ca: read("private/tls.crt"), servername: "review.example.org" } });
    onTestFinished(async () => {
      nginx.kill();
      await Promise.all([nginx, dispatcher.destroy(), gateway.close(), llama.close()]);
    });

    const base = `https://127.0.0.1:${port}/llm`;
    await vi.waitFor(() => request(`${base}/health?key=hidden`, { dispatcher }), 20_000);
    const { body } = await request(`${base}/v1/chat/completions`, {
      dispatcher,
      method: "POST",
      headers: { authorization: `Bearer ${keys.developers}` },
      body: JSON.stringify(saying("a", { stream: true })),
    });
    expect(String((await body[Symbol.asyncIterator]().next()).value)).toContain('"content":"first"');
    expect(read("access.log")).toMatch(/GET 200 \S+ \/llm\/health\n/);
  });
});
