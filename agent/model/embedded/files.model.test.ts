import { createHash, randomBytes } from "node:crypto";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { qwenVocabularyPath } from "../../../scripts/small-model/qwen.js";
import { scratchFolder } from "../../../testing/repo.js";
import { InputError } from "../../../util/index.js";
import { type DownloadProgress, defaultModel, type ModelOptions, openModel } from "../index.js";
import { type Handler, loopback } from "../testing/loopback.js";
import { randomQwenPath } from "../testing/random-qwen.js";
import { download } from "./download.js";

const sha256 = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");

/** Like the real hub, it names the checksum in a redirect to another host, which has the bytes. */
async function hubWith(bytes: Buffer) {
  const state = { bytes, checksum: sha256(bytes) as string | undefined, ranges: true, dropAfter: [] as number[] };
  const serve: Handler = ({ method, headers }, response) => {
    const from = state.ranges ? Number(/\d+/.exec(headers.range ?? "") ?? 0) : 0;
    const body = state.bytes.subarray(from);
    response.writeHead(from ? 206 : 200, { "content-length": body.length });
    const limit = method === "GET" ? state.dropAfter.shift() : undefined;
    if (limit === undefined) response.end(body);
    else response.write(body.subarray(0, limit), () => setTimeout(() => response.destroy(), 200));
  };
  const storage = await loopback(serve);
  const hub = await loopback((_, response) => {
    response
      .writeHead(302, {
        location: `${storage.url}/blob`,
        ...(state.checksum && { "x-linked-etag": `"${state.checksum}"` }),
      })
      .end();
  });
  const gets = () => storage.received.filter(({ method }) => method === "GET").map(({ headers }) => headers.range);
  return { state, hub, storage, gets };
}

async function open(options: Partial<ModelOptions>) {
  const model = await openModel({ home: options.home ?? scratchFolder(), ...options });
  onTestFinished(() => model.close());
  return model;
}

describe("a download", () => {
  const bytes = randomBytes(300_000);
  async function setUp() {
    const served = await hubWith(bytes);
    const folder = scratchFolder();
    const target = join(folder, "m.gguf");
    const run = (options = {}) =>
      download({ repo: "a/b", file: "m.gguf" }, target, { hubUrl: served.hub.url, ...options });
    const interrupted = async () => {
      const stop = new AbortController();
      served.state.dropAfter = [100_000];
      const onDownload = ({ doneBytes }) => doneBytes === 100_000 && setTimeout(() => stop.abort("stop"), 100);
      await expect(run({ signal: stop.signal, onDownload })).rejects.toBeDefined();
      expect(existsSync(target)).toBe(false);
    };
    return { ...served, folder, target, run, interrupted, result: () => sha256(readFileSync(target)) };
  }

  test("shows progress, keeps the token for the hub, and leaves one private file", async () => {
    const { run, result, folder, target, hub, storage } = await setUp();
    const progress: DownloadProgress[] = [];
    await run({ hubToken: "sesame", onDownload: (step) => progress.push(step) });
    expect([result(), readdirSync(folder), statSync(target).mode & 0o777]).toEqual([sha256(bytes), ["m.gguf"], 0o600]);
    expect(progress.at(-1)).toEqual({ name: "m.gguf", doneBytes: 300_000, totalBytes: 300_000 });
    expect(hub.received[0]).toMatchObject({
      path: "/a/b/resolve/main/m.gguf",
      headers: { authorization: "Bearer sesame" },
    });
    expect(JSON.stringify(storage.received)).not.toContain("sesame");
  });

  test.each([true, false])("goes on after an interruption and a dropped line (ranges: %s)", async (ranges) => {
    const { run, result, state, gets, interrupted } = await setUp();
    await interrupted();
    Object.assign(state, { ranges, dropAfter: [50_000] });
    await run();
    expect(result()).toBe(sha256(bytes));
    expect(gets()).toEqual([undefined, "bytes=100000-", ranges ? "bytes=150000-" : "bytes=50000-"]);
  });

  test("starts again when the hub's file was replaced meanwhile", async () => {
    const { run, result, state, folder, interrupted } = await setUp();
    await interrupted();
    state.bytes = randomBytes(300_000);
    state.checksum = sha256(state.bytes);
    await run();
    expect([result(), readdirSync(folder)]).toEqual([state.checksum, ["m.gguf"]]);
  });

  test("with the wrong checksum is thrown away; without one, its length is enough", async () => {
    const { run, result, state, folder } = await setUp();
    state.checksum = "0".repeat(64);
    await expect(run()).rejects.toThrow("does not match the hub's checksum");
    expect(readdirSync(folder)).toEqual([]);
    state.checksum = undefined;
    await run();
    expect(result()).toBe(sha256(bytes));
  });

  test("happens once when two want it at the same time", async () => {
    const { run, result, gets } = await setUp();
    await Promise.all([run(), run()]);
    expect([result(), gets().length]).toEqual([sha256(bytes), 1]);
  });

  test("takes over from a process that was killed", async () => {
    const { run, result, target } = await setUp();
    mkdirSync(`${target}.lock`);
    utimesSync(`${target}.lock`, 0, Date.now() / 1000 - 60);
    await run();
    expect(result()).toBe(sha256(bytes));
  });
});

describe("a model from the hub", () => {
  test("is fetched on first use, known by its hash, and then needs no hub", async () => {
    const bytes = readFileSync(await randomQwenPath());
    const { hub } = await hubWith(bytes);
    const options = { home: scratchFolder(), name: "qwen3.5-9b", hubUrl: `${hub.url}/` };
    const model = await open(options);
    expect([model.name, hub.received]).toEqual(["Qwen3.5-9B", []]);
    expect(await model.info()).toMatchObject({ id: sha256(bytes), pinned: true, contextSize: 8192 });
    expect(hub.received[0].path).toBe("/unsloth/Qwen3.5-9B-GGUF/resolve/main/Qwen3.5-9B-Q4_K_M.gguf");
    hub.close();
    expect((await (await open(options)).info()).id).toBe(sha256(bytes));
  });

  test.each<[string, Handler]>([
    ["answered 403", (_, response) => response.writeHead(403).end()],
    [
      "the disk is full",
      (_, response) => response.writeHead(302, { "x-linked-size": 10 ** 15, location: "/blob" }).end(),
    ],
  ])("that cannot be had (%s) is unavailable, with the ways out in one line", async (cause, handle) => {
    const model = await open({ hubUrl: (await loopback(handle)).url });
    const message = new RegExp(`^cannot download Qwen.*${cause}.*--model FILE.gguf, --model-url.*HF_ENDPOINT.*$`);
    await expect(model.info()).rejects.toMatchObject({ kind: "unavailable", message: expect.stringMatching(message) });
  });

  test("a mirror's sign-in page is not kept as the model", async () => {
    const { hub, state } = await hubWith(Buffer.from("<html>Sign in</html>"));
    state.checksum = undefined;
    const model = await open({ name: "hf:a/b/m.gguf", hubUrl: hub.url });
    await expect(model.info()).rejects.toMatchObject({
      kind: "unavailable",
      message: expect.stringMatching(/not a GGUF/),
    });
    state.bytes = readFileSync(await randomQwenPath());
    expect((await model.info()).id).toBe(sha256(state.bytes));
  });

  test("has the size that fits the GPU", () => {
    expect(defaultModel({ name: "", bytes: 64e9, isApple: true }).name).toBe("Qwen3.5-9B");
    const names = [0, 6, 7.9, 16, 23.6, 64].map(
      (gigabytes) => defaultModel({ name: "", bytes: gigabytes * 2 ** 30 }).name.split("-")[1],
    );
    expect(names).toEqual(["4B", "4B", "9B", "9B", "27B", "27B"]);
  });
});

describe("a local file", () => {
  const whole = async () => readFileSync(await randomQwenPath());
  const failure = async (name: string) => {
    const error = await open({ name }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).not.toContain("\n");
    return error.message;
  };

  test.each<[string, RegExp, () => Promise<string | Buffer> | string | Buffer]>([
    ["is empty", /not a GGUF/, () => ""],
    ["is an LFS pointer", /git lfs pull/, () => "version https://git-lfs.github.com/spec/v1\noid sha256:1"],
    ["is only the magic word", /damaged/, () => "GGUF"],
    [
      "is noise after the magic word",
      /damaged/,
      () => Buffer.concat([Buffer.from("GGUF\x03\0\0\0"), Buffer.alloc(999, 0x7e)]),
    ],
    ["ends in its header", /cut short/, async () => (await whole()).subarray(0, 100_000)],
    ["ends in its weights", /cut short/, async () => (await whole()).subarray(0, -1000)],
    ["is a bare vocabulary", /no weights/, async () => readFileSync(await qwenVocabularyPath())],
  ])("that %s is bad input", async (_, message, content) => {
    const path = join(scratchFolder(), "model.gguf");
    writeFileSync(path, await content());
    expect(await failure(path)).toMatch(message);
  });

  test.each([
    ["missing.gguf", "no such file"],
    ["./", "not a file"],
    ["qwen", "choose Qwen3.5-4B"],
    ["hf:a/b:Q4_K_M", "hf:USER/REPO/FILE.gguf"],
    ["hf:a/b/../../../x.gguf", "hf:USER/REPO/FILE.gguf"],
  ])("the name %s is bad input", async (name, message) => {
    expect(await failure(name)).toContain(message);
  });

  test("is not read again until it changes", async () => {
    const home = scratchFolder();
    const name = join(home, "my model.gguf");
    copyFileSync(await randomQwenPath(), name);
    utimesSync(name, 0, 1000);
    const { id } = await (await open({ home, name })).info();
    // Zeros of the same size and date could pass no inspection, so this shows that none is made.
    writeFileSync(name, Buffer.alloc(statSync(name).size));
    utimesSync(name, 0, 1000);
    expect((await (await open({ home, name })).info()).id).toBe(id);
    utimesSync(name, 0, 2000);
    await expect(open({ home, name })).rejects.toThrow("not a GGUF");
  });
});
