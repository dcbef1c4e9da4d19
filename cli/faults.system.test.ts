import { createHash, randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { execa } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { loopback } from "../agent/model/testing/loopback.js";
import { builtCommand, proofmark } from "../testing/cli.js";
import { installed } from "../testing/installed.js";
import { startModelServer } from "../testing/model-server.js";
import { repoWithBranch, scratchFolder, writeFiles } from "../testing/repo.js";
import { reviewerReply } from "../testing/reviewer.js";

const claim = { path: "a.txt", on: "two", title: "Wrong number" };
const found = { exitCode: 1, stdout: expect.stringContaining(claim.title) };
const refusal = (cause: RegExp) => ({ exitCode: 2, stdout: "", stderr: expect.stringMatching(cause) });
const eventually = (check: () => unknown) => vi.waitUntil(check, { timeout: 60_000 });

async function setUp(onRequest = (_count: number): unknown => undefined) {
  const cwd = repoWithBranch({ "a.txt": "one\n" }, { "a.txt": "two\n" }).dir;
  const home = scratchFolder();
  const server = await startModelServer(async (request) => {
    await onRequest(server.requests.length);
    return reviewerReply(request, [claim]);
  });
  onTestFinished(server.close);
  const model = ["--model-url", server.url];
  const review = (flags = model, env = {}) =>
    proofmark(["review", ...flags], { cwd, env: { PROOFMARK_HOME: home, ...env } });
  /** With `mount` on the home folder, and after `script` has run there. */
  function mounted(mount: string[], script: string, flags = model, env = {}) {
    const command = ["sh", "-c", `${script}\nexec "$@"`, "sh", process.execPath, builtCommand, "review", ...flags];
    const options = { cwd, reject: false, env: { PROOFMARK_HOME: home, ...env } };
    return execa("bwrap", ["--dev-bind", "/", "/", ...mount, home, ...command], options);
  }
  return { home, model, requests: server.requests, review, mounted };
}

/** It sends the first 100 kB of a download, and the rest once `resume` settles. */
async function stallingHub(resume: () => Promise<unknown>) {
  const bytes = randomBytes(600_000);
  const hub = await loopback(async ({ method, headers }, response) => {
    const from = Number(/\d+/.exec(headers.range ?? "") ?? 0);
    const etag = createHash("sha256").update(bytes).digest("hex");
    response.writeHead(from ? 206 : 200, { "content-length": bytes.length - from, "x-linked-etag": etag });
    if (method === "HEAD" || from) return response.end(bytes.subarray(from));
    response.write(bytes.subarray(0, 100_000));
    await resume();
    response.end(bytes.subarray(100_000));
  });
  return { ...hub, flags: ["--model", "hf:a/b/m.gguf"], env: { HF_ENDPOINT: hub.url } };
}

describe.runIf(installed("bwrap"))("the home folder's disk", () => {
  const small = ["--size", String(2 ** 20), "--tmpfs"];
  const fill = 'cat /dev/zero > "$PROOFMARK_HOME/filler" 2> /dev/null';

  test("is full: the review is whole, with a warning", async () => {
    const { mounted } = await setUp();
    const stderr = expect.stringContaining("carrying on without the cache database");
    expect(await mounted(small, fill)).toMatchObject({ ...found, stderr });
  });

  test("fills up during a download: the review is incomplete, and says why", async () => {
    const { mounted } = await setUp();
    const filled = join(scratchFolder(), "filled");
    const hub = await stallingHub(() => eventually(() => existsSync(filled)));
    const started = 'until ls "$PROOFMARK_HOME"/models/a/b/*.part; do sleep 0.1; done';
    const script = `timeout 100 sh -c '${started}; ${fill}; touch "$FILLED"' > /dev/null 2>&1 &`;
    const result = await mounted(small, script, hub.flags, { ...hub.env, FILLED: filled });
    expect(result).toMatchObject({ exitCode: 3, stdout: expect.stringMatching(/INCOMPLETE.*the disk is full/s) });
  });

  test("is read-only: the review is whole, unless the folder cannot even be made", async () => {
    const { home, model, mounted } = await setUp();
    const readOnly = ["--ro-bind", home];
    expect(await mounted(readOnly, "")).toMatchObject(found);
    const missing = { PROOFMARK_HOME: join(home, "new") };
    expect(await mounted(readOnly, "", model, missing)).toMatchObject(refusal(/cannot create .*PROOFMARK_HOME/));
    expect((await mounted(readOnly, "", ["--no-model"], missing)).exitCode).toBe(0);
  });
});

test("an interrupted download goes on where it stopped", async () => {
  const { home, review } = await setUp();
  const hub = await stallingHub(() => new Promise(() => {}));
  const folder = join(home, "models/a/b");
  const first = review(hub.flags, hub.env);
  const sizes = () => readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  await eventually(() => existsSync(folder) && sizes().includes(100_000));
  first.kill("SIGINT");
  expect((await first).exitCode).toBe(3);

  // The bytes are no model, which can only be said once all of them have passed the checksum.
  expect((await review(hub.flags, hub.env)).stdout).toMatch(/not\s+a\s+GGUF\s+file/);
  expect(hub.received.at(-1)!.headers.range).toBe("bytes=100000-");
});

test.each([
  ["overwritten", (bytes: Buffer) => randomBytes(bytes.length)],
  ["cut short", (bytes: Buffer) => bytes.subarray(0, 5000)],
])("a cache that was %s is replaced", async (_, damage) => {
  const { home, review, requests } = await setUp();
  await review();
  const asked = requests.length;
  const file = join(home, "cache/cache.db");
  for (const path of [file, `${file}-wal`].filter(existsSync)) writeFileSync(path, damage(readFileSync(path)));
  expect(await review()).toMatchObject(found);
  expect(await review()).toMatchObject(found);
  expect(requests.length).toBe(2 * asked);
});

test("two reviews at once on a new home folder both finish, and fill one cache", async () => {
  const { review, requests } = await setUp();
  const quiet = { ...found, stderr: expect.not.stringContaining("carrying on") };
  expect(await Promise.all([review(), review()])).toMatchObject([quiet, quiet]);
  const asked = requests.length;
  expect(await review()).toMatchObject(found);
  expect(requests.length).toBe(asked);
});

test("after SIGKILL, the next review asks only what was unanswered", async () => {
  const { review, model, requests } = await setUp(
    (count) => count === 2 && first.kill("SIGKILL") && new Promise(() => {}),
  );
  const flags = [...model, "--trust-model"];
  const first = review(flags);
  expect((await first).signal).toBe("SIGKILL");
  expect(await review(flags)).toMatchObject(found);
  expect(requests[2]).toEqual(requests[1]);
});

describe("past a limit, input is refused without being read whole", () => {
  test.each([
    ["--diff", "64 MiB"],
    ["--report", "200 MB"],
  ])("%s", async (flag, limit) => {
    const cwd = scratchFolder();
    writeFiles(cwd, { huge: "" });
    truncateSync(join(cwd, "huge"), 5e9);
    const endless = new Readable({ read: () => endless.push(Buffer.alloc(2 ** 20, "+")) });
    const over = (name: string) =>
      refusal(RegExp(`^proofmark: cannot read ${name}: it is over the limit of ${limit}$`));
    const args = ["review", "--no-model", flag];
    expect(await proofmark([...args, "huge"], { cwd })).toMatchObject(over("huge"));
    expect(await proofmark([...args, "-"], { cwd, input: endless })).toMatchObject(over("standard input"));
  });

  test("the operator's config", async () => {
    const { home, review } = await setUp();
    writeFiles(home, { "config.json": " ".repeat(9 * 2 ** 20) });
    expect(await review()).toMatchObject(refusal(/config.json: it is over the limit of 8 MiB/));
  });
});

test.each([
  ["config.json", "too large", `{"failOn": "low"}${" ".repeat(9 * 2 ** 20)}`],
  ["deviations.json", "UTF-16", Buffer.from('\uFEFF{"deviations": []}', "utf16le")],
  ["rules/team.yml", "UTF-16", Buffer.from("\uFEFFid: team/rule", "utf16le")],
])(".proofmark/%s that is %s does not pass for an empty file", async (name, _, content) => {
  const cwd = repoWithBranch({ [`.proofmark/${name}`]: content }, { "a.txt": "one\n" }).dir;
  const result = await proofmark(["review", "--no-model"], { cwd });
  expect(result).toMatchObject(refusal(RegExp(`cannot read .proofmark/${name}: .*size limit.*UTF-8`)));
});
