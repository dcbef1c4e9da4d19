import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { loopback } from "../agent/model/testing/loopback.js";
import { startFakeForge } from "../bot/testing/fake-forge.js";
import { proofmark } from "../testing/cli.js";
import { installed } from "../testing/installed.js";
import { startModelServer } from "../testing/model-server.js";
import { repoWithBranch, scratchFolder } from "../testing/repo.js";
import { reviewerReply } from "../testing/reviewer.js";

/** A new authority, and a way to put TLS with its certificate in front of a server. */
async function privateAuthority() {
  const cwd = scratchFolder();
  const issue = (name: string, more: string) => {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    return execa("openssl", `req -x509 ${key} -subj /CN=${name} -out ${name}.pem ${more}`.split(" "), { cwd });
  };
  await issue("ca", "-days 1");
  await issue("site", "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false");
  const [key, cert] = ["site.key", "site.pem"].map((name) => readFileSync(join(cwd, name)));

  async function secured(url: string): Promise<string> {
    const server = createServer({ key, cert }, (socket) =>
      pipeline(socket, connect(Number(new URL(url).port), "127.0.0.1"), socket, () => {}),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }
  return { ca: join(cwd, "ca.pem"), secured };
}

const change = () => repoWithBranch({ "a.txt": "one\n" }, { "a.txt": "two\n" }).dir;
const untrusted = expect.stringMatching(/certificate/);

describe.runIf(installed("openssl"))("a private certificate authority is refused until it is named", () => {
  test("for a model server", async () => {
    const { ca, secured } = await privateAuthority();
    const model = await startModelServer((request) => reviewerReply(request));
    onTestFinished(model.close);
    const [args, cwd] = [["review", "--model-url", await secured(model.url)], change()];
    expect(await proofmark(args, { cwd })).toMatchObject({ exitCode: 3, stdout: untrusted });
    expect(model.requests).toEqual([]);
    expect((await proofmark(args, { cwd, env: { NODE_EXTRA_CA_CERTS: ca } })).stdout).toContain("Approved");
  });

  test("for a model download", async () => {
    const { ca, secured } = await privateAuthority();
    const hub = await loopback((_, response) => response.writeHead(200, { "content-length": 5 }).end("hello"));
    const [HF_ENDPOINT, cwd] = [await secured(hub.url), change()];
    const run = (env = {}) => proofmark(["review", "--model", "hf:a/b/m.gguf"], { cwd, env: { HF_ENDPOINT, ...env } });
    expect(await run()).toMatchObject({ exitCode: 3, stdout: untrusted });
    await run({ NODE_EXTRA_CA_CERTS: ca });
    expect(hub.received.map(({ method }) => method)).toEqual(["HEAD", "GET"]);
  });

  test.each(["github", "gitlab"] as const)("for %s and its git", async (type) => {
    const { ca, secured } = await privateAuthority();
    const forge = await startFakeForge(type);
    onTestFinished(forge.stop);
    const site = await secured(forge.world.url);
    forge.world.url = site;
    const number = await forge.open({ "a.txt": "one\n" });
    const { token } = forge.address;
    const access = { GITHUB_SERVER_URL: site, GITLAB_URL: site, GITHUB_TOKEN: token, GITLAB_TOKEN: token };
    const run = (env = {}) =>
      proofmark(["review", forge.urlOf(number), "--no-model", "--post"], { env: { ...access, ...env } });

    expect(await run()).toMatchObject({ exitCode: 2, stderr: untrusted });
    const onlyNode = await run({ NODE_EXTRA_CA_CERTS: ca });
    expect(onlyNode).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/cannot fetch.*certificate/) });
    expect((await run({ NODE_EXTRA_CA_CERTS: ca, GIT_SSL_CAINFO: ca })).exitCode).toBe(0);
    expect(await forge.statusOf(forge.at(number).head)).toBe("success");
  });
});
