import { createHmac, generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../../testing/repo.js";
import { checkOut } from "../clones.js";
import { startFakeForge } from "../testing/fake-forge.js";
import { forgeContract } from "../testing/forge-contract.js";
import { forgeKinds, forgeTypes, openForge } from "./index.js";

async function fake(type: "github" | "gitlab") {
  const forge = await startFakeForge(type);
  onTestFinished(forge.stop);
  return forge;
}

describe.each(["github", "gitlab"] as const)("%s", (type) => {
  forgeContract(() => fake(type));

  it("passes on a delay, never repeats a write, and follows no redirect", async () => {
    const stage = await fake(type);
    const forge = await openForge(stage.address);
    const pull = await forge.pull(await stage.open({ "a.txt": "a\n" }));
    const failing = async (status: number, headers = {}) => {
      stage.world.fault = () => ({ status, headers });
      stage.world.calls.length = 0;
      const error = await forge.comment(pull, "Hello").catch((error) => error);
      expect([error.status, stage.world.calls.length]).toEqual([status, 1]);
      return error.retryAt && Math.round((error.retryAt - Date.now()) / 10_000) * 10;
    };
    expect(await failing(429, { "retry-after": "120" })).toBe(120);
    const reset = String(Math.round(Date.now() / 1000) + 300);
    expect(await failing(403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset })).toBe(300);
    expect(await failing(429)).toBe(60);
    expect(await failing(403)).toBeUndefined();
    expect(await failing(502)).toBeUndefined();
    expect(await failing(301, { location: `${stage.world.url}/api/elsewhere` })).toBeUndefined();
  });
});

it("signs in as a GitHub App, for the API and for git", async () => {
  const stage = await fake("github");
  const pair = generateKeyPairSync("rsa", { modulusLength: 2048 });
  stage.world.appKey = pair.publicKey.export({ type: "spki", format: "pem" }).toString();
  const privateKey = pair.privateKey.export({ type: "pkcs1", format: "pem" }).toString();
  const forge = await openForge({ ...stage.address, token: undefined, app: { id: 1, privateKey } });
  stage.world.tokens.clear();
  const { change } = await checkOut(scratchFolder(), forge, await forge.pull(await stage.open({ "a.txt": "a\n" })));
  expect(await change.head.read("a.txt")).toBe("a\n");
  await change.close();
  const owner = openForge({ ...stage.address, repository: "team/*", token: undefined, app: { id: 1, privateKey } });
  expect(await owner.repositories()).toContain("Team/app");
});

it("does not merge where GitHub would then delete the branch", async () => {
  const stage = await fake("github");
  stage.world.deletesBranches = true;
  const forge = await openForge(stage.address);
  await expect(forge.merge(await forge.pull(await stage.open({ "a.txt": "a\n" })), "merge")).rejects.toThrow(/delete/);
  expect(stage.at(1).state).toBe("open");
});

it("takes GitHub's refusal of a hasty comment for a delay", async () => {
  const stage = await fake("github");
  const forge = await openForge(stage.address);
  const pull = await forge.pull(await stage.open({ "a.txt": "a\n" }));
  stage.world.fault = () => ({ status: 422, message: "Validation Failed: was submitted too quickly" });
  expect((await forge.postReview(pull, []).catch((error) => error)).retryAt).toBeGreaterThan(Date.now());
});

it("sees a request for changes on GitLab that opens no thread", async () => {
  const stage = await fake("gitlab");
  const forge = await openForge(stage.address);
  const pull = await forge.pull(await stage.open({ "a.txt": "a\n" }));
  Object.assign(stage.at(1), { reviewers: ["max", "rex"], objecting: ["rex"] });
  expect(await forge.objectors(pull)).toEqual(["rex"]);
});

it("runs no quick action on GitLab, even from inside a code block", async () => {
  const stage = await fake("gitlab");
  const forge = await openForge(stage.address);
  await forge.comment(await forge.pull(await stage.open({ "a.txt": "a\n" })), "````\n```\n/MERGE\n/cl\rose\n````");
  expect(stage.at(1).state).toBe("open");
});

describe("webhooks", () => {
  const body = Buffer.from("{}");
  const hex = createHmac("sha256", "secret").update(body).digest("hex");
  it.each([
    ["github", { "x-hub-signature-256": `sha256=${hex}` }, true],
    ["github", { "x-hub-signature-256": hex }, false],
    ["github", { "x-gitlab-token": "secret" }, false],
    ["gitea", { "x-gitea-signature": hex }, true],
    ["gitea", { "x-forgejo-signature": hex }, true],
    ["gitea", {}, false],
    ["gitlab", { "x-gitlab-token": "secret" }, true],
    ["gitlab", { "x-gitlab-token": "secre" }, false],
    ["gitlab", {}, false],
  ] as const)("%s with %j is authentic: %s", (type, headers, authentic) => {
    expect(forgeKinds[type].isAuthentic("secret", new Headers(headers), body)).toBe(authentic);
  });

  it("accepts GitLab's signing tokens", () => {
    const signature = createHmac("sha256", "key").update("id.1.{}").digest("base64");
    const headers = new Headers({
      "webhook-id": "id",
      "webhook-timestamp": "1",
      "webhook-signature": `v1,x v1,${signature}`,
    });
    expect(forgeKinds.gitlab.isAuthentic(`whsec_${btoa("key")}`, headers, body)).toBe(true);
    expect(forgeKinds.gitlab.isAuthentic(`whsec_${btoa("key")}`, headers, Buffer.from("[]"))).toBe(false);
  });

  const repository = { full_name: "a/b" };
  const gitlab = { project: { path_with_namespace: "a/b" }, repository: { name: "b" } };
  it.each([
    [{ repository, pull_request: { number: 3 } }, 3],
    [{ repository, issue: { number: 3, pull_request: {} } }, 3],
    [{ ...gitlab, object_kind: "merge_request", object_attributes: { iid: 3 } }, 3],
    [{ ...gitlab, object_kind: "note", object_attributes: { id: 9 }, merge_request: { iid: 3 } }, 3],
    [{ ...gitlab, object_kind: "pipeline", object_attributes: { iid: 9 }, merge_request: null }, undefined],
  ])("finds the request in %j", (payload, number) =>
    expect(forgeKinds["project" in payload ? "gitlab" : "github"].hintIn(payload)).toEqual({
      repository: "a/b",
      number,
    }),
  );

  it.each([
    null,
    [],
    {},
    { repository, issue: { number: 3 } },
    { repository, context: "proofmark" },
    { repository, context: "proofmark/main" },
  ])("ignores %j", (payload) => expect(forgeKinds.gitea.hintIn(payload)).toBeUndefined());
});

it("names no type of forge outside this folder", () => {
  const root = new URL("../../", import.meta.url);
  const named = RegExp(`["'\`](${forgeTypes.join("|")})["'\`]|forgeKinds\\.`);
  const sources = ["app", "bot", "cli"]
    .flatMap((folder) => readdirSync(new URL(folder, root), { recursive: true }).map((path) => `${folder}/${path}`))
    .filter((path) => path.endsWith(".ts") && !/\.test\.ts$|\/testing\/|^bot\/forges\//.test(path));
  expect(sources).toContain("bot/config.ts");
  expect(sources.filter((path) => named.test(readFileSync(new URL(path, root), "utf8")))).toEqual([]);
});
