import { createServer } from "node:http";
import { connect } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { forgeKinds } from "../bot/forges/index.js";
import { ownNotes } from "../bot/testing/bot.js";
import { startFakeForge } from "../bot/testing/fake-forge.js";
import { claims, faulty, unguarded } from "../bot/testing/shop.js";
import { proofmark } from "../testing/cli.js";
import { startModelServer } from "../testing/model-server.js";
import { reviewerReply } from "../testing/reviewer.js";
import { freePort } from "../testing/services.js";
import { locate } from "./pull-request.js";

const tokens = { GITHUB_TOKEN: "hub", GITLAB_TOKEN: "lab", GITEA_TOKEN: "tea" };

it.each([
  ["https://github.com/a/b/pull/1/files#x", {}, "github https://github.com a/b hub"],
  ["https://github.com.example.com/a/b/pull/1", {}, "github https://github.com.example.com a/b undefined"],
  ["http://github.com/a/b/pull/1", {}, "github http://github.com a/b undefined"],
  ["https://github.com@x.test/a/b/pull/1", {}, "github https://x.test a/b undefined"],
  ["https://github.com/a/b/pull/1", { GITHUB_SERVER_URL: "https://x.test" }, "github https://github.com a/b undefined"],
  ["https://X.test/a/b/pull/1", { GITHUB_SERVER_URL: "https://x.test/" }, "github https://x.test a/b hub"],
  ["https://gitlab.com/a/b/c/-/merge_requests/1/diffs", {}, "gitlab https://gitlab.com a/b/c lab"],
  [
    "https://x.test/git/a/b/-/merge_requests/1",
    { CI_SERVER_URL: "https://x.test/git" },
    "gitlab https://x.test/git a/b lab",
  ],
  ["https://x.test/a/b/pulls/1", {}, "gitea https://x.test a/b undefined"],
  ["https://x.test/git/a/b/pulls/1", { GITEA_URL: "https://x.test/git" }, "gitea https://x.test/git a/b tea"],
  ["https://x.test/other/a/b/pulls/1", { GITEA_URL: "https://x.test" }, "gitea https://x.test/other a/b undefined"],
])("locates %s with %j", (url, env, expected) => {
  const { type, url: site, repository, token } = locate(url, { ...tokens, ...env }, forgeKinds).address;
  expect(`${type} ${site} ${repository} ${token}`).toBe(expected);
});

it.each(["main", "https://x.test/a/b", "file:///a/b/pull/1"])("refuses %s", (url) =>
  expect(() => locate(url, {}, forgeKinds)).toThrow(/URL of a pull request/),
);

it("takes no forge for another whose URLs have the same shape", () => {
  const kinds = { ...forgeKinds, gogs: { link: { infix: "pulls", token: "GOGS_TOKEN", sites: ["GOGS_URL"] } } };
  const find = (env: object) => locate("https://x.test/a/b/pulls/1", { ...tokens, GOGS_TOKEN: "gog", ...env }, kinds);
  expect(find({ GOGS_URL: "https://x.test" }).address).toMatchObject({ type: "gogs", token: "gog" });
  expect(find({ GITEA_URL: "https://x.test" }).address).toMatchObject({ type: "gitea", token: "tea" });
  expect(() => find({})).toThrow("name its site in one of GITEA_URL, GOGS_URL");
});

describe.each(["github", "gitlab"] as const)("review --post on %s", (type) => {
  async function begin(found: object[] = [claims.discount, claims.refund]) {
    const forge = await startFakeForge(type);
    const model = await startModelServer((request) => reviewerReply(request, found as any));
    onTestFinished(() => forge.stop().finally(model.close));
    const number = await forge.open({ ...faulty, ...unguarded });
    const { url, token } = forge.address;
    const named = { GITHUB_SERVER_URL: url, GITLAB_URL: url, GITHUB_TOKEN: token, GITLAB_TOKEN: token };
    const run = (env = {}, more: string[] = []) =>
      proofmark(
        [
          "review",
          forge.urlOf(number),
          "--post",
          ...(found.length ? ["--model-url", model.url] : ["--no-model"]),
          "--format",
          "json",
          ...more,
        ],
        {
          env: { ...named, ...env },
        },
      );
    return { forge, number, run };
  }

  it("finds its earlier comments and the dismissals on the forge", async () => {
    const { forge, number, run } = await begin();
    let failures = 0;
    forge.world.fault = (call) =>
      /^POST.*(reviews|discussions)$/.test(call) && !failures++ ? { status: 502, stored: true } : undefined;
    expect((await run()).exitCode).toBe(1);
    const threads = ownNotes(forge, number, "finding");
    for (const thread of threads) await forge.say(number, "ada", "@proofmark dismiss nah", thread as any);
    const discount = threads.find(({ body }) => body.includes(claims.discount.title));
    await forge.say(number, "rex", "@proofmark dismiss it is fine", discount as any);
    for (const thread of threads) await forge.say(number, "guy", "@proofmark dismiss I agree", thread as any);
    const review = JSON.parse(String((await run()).stdout));
    expect([review.findings, review.suppressed]).toMatchObject([
      [{ category: "security" }],
      [{ category: "defect", waiver: { owner: "rex" } }],
    ]);
    expect(["finding", "summary", "reply"].map((kind) => ownNotes(forge, number, kind).length)).toEqual([2, 1, 4]);
    expect(await forge.statusOf(forge.at(number).head)).toMatch(/^fail/);
  });

  it("lets no earlier dismissal hide a security finding on the same line", async () => {
    const found: object[] = [claims.discount];
    const { forge, number, run } = await begin(found);
    await run();
    await forge.say(number, "rex", "@proofmark dismiss it is fine", ownNotes(forge, number, "finding")[0] as any);
    found[0] = { ...claims.discount, category: "security" };
    await forge.push(number, { "price.js": `// The caller sets both.\n${faulty["price.js"]}` });
    expect((await run()).exitCode).toBe(1);
    expect(ownNotes(forge, number, "finding")).toHaveLength(2);
    expect(await forge.statusOf(forge.at(number).head)).toMatch(/^fail/);
  });

  it("shows a finding that has outgrown its author's dismissal, whether or not it posts", async () => {
    const forge = await startFakeForge(type);
    onTestFinished(() => forge.stop());
    const rule = (severity: string) => ({
      ".proofmark/rules/send.yml": `id: team/send\nlanguage: python\ncategory: defect\nseverity: ${severity}\nrule: { pattern: send($A) }\n`,
    });
    await forge.land(rule("medium"));
    const number = await forge.open({ "mail.py": "from post import send\n\nsend(1)\n" });
    const { url, token } = forge.address;
    const env = { GITHUB_SERVER_URL: url, GITLAB_URL: url, GITHUB_TOKEN: token, GITLAB_TOKEN: token };
    const run = async (...more: string[]) => {
      const args = ["review", forge.urlOf(number), "--no-model", "--format", "json", ...more];
      const { exitCode, stdout } = await proofmark(args, { env });
      const { findings, suppressed } = JSON.parse(String(stdout));
      return [exitCode, findings.length, suppressed.length];
    };
    await run("--post");
    await forge.say(number, "ada", "@proofmark dismiss nah", ownNotes(forge, number, "finding")[0] as any);
    expect(await run()).toEqual([0, 0, 1]);
    await forge.land(rule("high"));
    expect([await run(), await run("--post")]).toEqual([
      [1, 1, 0],
      [1, 1, 0],
    ]);
  });

  it("calls the forge through the proxy that the environment names", async () => {
    const { forge, run } = await begin([]);
    let tunnelled = "";
    const proxy = createServer((_, response) => response.writeHead(502).end()).on("connect", (_, socket) => {
      const upstream = connect(Number(new URL(forge.world.url).port), "127.0.0.1", () =>
        socket.write("HTTP/1.1 200 OK\r\n\r\n"),
      );
      socket.on("data", (bytes) => (tunnelled += bytes)).on("error", () => {});
      socket.pipe(upstream).pipe(socket);
    });
    const port = await freePort();
    proxy.listen(port, "127.0.0.1");
    onTestFinished(() => void proxy.close());
    await run({ HTTP_PROXY: `http://127.0.0.1:${port}`, NO_PROXY: "", no_proxy: "" });
    expect(tunnelled).toMatch(/^GET \/api\//);
  });

  it("withdraws an earlier pass as it begins, and leaves an error if it cannot review", async () => {
    const { forge, run } = await begin([]);
    await run();
    await forge.land({ ".proofmark/config.json": "{" });
    expect((await run()).exitCode).toBe(2);
    const states = forge.world.statuses.flatMap(({ name, state }) => (name === "proofmark" ? state : []));
    expect(states.join(" ")).toMatch(/success (pending error|running failed)$/);
  });

  it("leaves an error in place of an earlier pass when an analyzer's report is missing", async () => {
    const { forge, number, run } = await begin([]);
    await run();
    expect(await forge.statusOf(forge.at(number).head)).toBe("success");
    expect((await run({}, ["--report", "missing.sarif"])).exitCode).toBe(2);
    expect(await forge.statusOf(forge.at(number).head)).toMatch(/^(error|failed)$/);
  });

  it("reads anonymously where the token is for another site, and prints a review that it cannot post", async () => {
    const { forge, run } = await begin();
    const elsewhere = { GITHUB_SERVER_URL: "https://x.test", GITLAB_URL: "https://x.test" };
    expect(await run(elsewhere)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("if it is private") });
    forge.world.isPublic = true;
    forge.world.fault = (call) => (/^GET|graphql/.test(call) ? undefined : { status: 403 });
    const printed = expect.stringContaining(claims.discount.title);
    expect(await run(elsewhere)).toMatchObject({
      exitCode: 2,
      stdout: printed,
      stderr: expect.stringContaining("to post"),
    });
    expect(await run()).toMatchObject({ exitCode: 3, stdout: printed, stderr: expect.stringContaining("read-only") });
    expect(forge.world.statuses).toEqual([]);
  });
});
