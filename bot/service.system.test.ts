import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { ModelError } from "../agent/model/index.js";
import { checkAnswer } from "../agent/model/testing/check-answer.js";
import { scratchFolder, writeFiles } from "../testing/repo.js";
import { emptyReply, reviewerReply, scriptedReviewer } from "../testing/reviewer.js";
import { scriptedModel } from "../testing/scripted-model.js";
import { pruneClones } from "./clones.js";
import { eventually, sendWebhook, startBot } from "./testing/bot.js";
import { startFakeForge } from "./testing/fake-forge.js";
import { claims, faulty, fixed } from "./testing/shop.js";

const writes = (calls: string[]) => calls.filter((call) => !/^GET|graphql/.test(call));

describe.each(["github", "gitlab"] as const)("on %s", (type) => {
  it("comments, repeats nothing, and marks what a push fixes", async () => {
    const model = scriptedReviewer([claims.discount]);
    const bot = await startBot({ type, model, repository: { mode: "enforcing" } });
    const number = await bot.forge.open(faulty);
    await bot.sync(number);
    expect(bot.threads(number)).toHaveLength(1);
    expect(bot.threads(number)[0]!.body).toContain(claims.discount.title);
    expect(bot.summary(number)).toMatch(/high defect.*price\.js:2.*\[thread\]/);
    expect(await bot.status(number)).toMatch(/^fail/);

    const calls = model.requests.length;
    bot.forge.world.calls.length = 0;
    await Promise.all([1, 2, 3].map(() => bot.sync(number)));
    expect([writes(bot.forge.world.calls), model.requests.length]).toEqual([[], calls]);

    await bot.forge.push(number, fixed);
    await bot.sync(number);
    expect(bot.forge.at(number).notes).toHaveLength(2);
    expect(bot.threads(number)[0]!.body).toContain("> **Addressed**");
    expect(await bot.status(number)).toBe("success");
    expect((await bot.events("posted", "addressed")).map(({ kind }) => kind)).toEqual(["posted", "addressed"]);
  });

  it("says that a deviation waives a finding, until the deviation goes", async () => {
    const bot = await startBot({ type });
    const number = await bot.forge.open({ "cart.py": "def add(item, to=[]):\n    to.append(item)\n" });
    const commentUnder = async (deviations: object[]) => {
      await bot.forge.land({ ".proofmark/deviations.json": JSON.stringify({ deviations }) });
      await bot.forge.say(number, "rex", "@proofmark review please");
      await bot.sync(number);
      return bot.threads(number)[0]!.body;
    };
    await bot.sync(number);
    const deviation = { rule: "python/mutable-default", path: "cart.py", rationale: "A cache.", owner: "max" };
    expect(await commentUnder([deviation])).toContain("> **Waived** by a deviation");
    expect(await commentUnder([])).not.toContain("Waived");
  });

  it("posts nothing twice when every write is stored but first answered with 502", async () => {
    const model = scriptedReviewer([claims.discount]);
    const bot = await startBot({ type, model });
    const failed = new Set<string>();
    bot.forge.world.fault = (call) => {
      if (!/^POST.*(reviews|comments|discussions|notes)$/.test(call) || failed.has(call)) return undefined;
      failed.add(call);
      return { status: 502, stored: true };
    };
    const number = await bot.forge.open(faulty);
    await bot.sync(number);
    expect([failed.size, bot.forge.at(number).notes.length, await bot.status(number)]).toEqual([2, 2, "success"]);
    expect(await bot.events("review")).toHaveLength(1);
    expect(await bot.events("posted")).toHaveLength(1);
  });
});

describe("forge trouble", () => {
  it.each([503, 403])("delivers after a time of %s answers without asking the model again", async (status) => {
    const model = scriptedReviewer([claims.discount]);
    const bot = await startBot({ model });
    // 403 stands for a read-only token, which is refused from the start.
    bot.forge.world.fault = (call) =>
      (status === 403 ? writes([call]).length : model.requests.length) ? { status } : undefined;
    const number = await bot.forge.open(faulty);
    await bot.hook(number);
    await eventually(async () =>
      expect((await bot.events("review", "error")).slice(0, 2)).toMatchObject([{ kind: "review" }, { kind: "error" }]),
    );
    expect(bot.forge.at(number).notes).toEqual([]);

    const calls = model.requests.length;
    bot.stored.clear();
    bot.forge.world.fault = undefined;
    await bot.idle();
    expect([bot.threads(number).length, await bot.status(number), model.requests.length]).toEqual([
      1,
      "success",
      calls,
    ]);
  });

  it("reviews and comments although every status is refused, and sets it once it can", async () => {
    const bot = await startBot({ model: scriptedReviewer([claims.discount]) });
    bot.forge.world.fault = (call) => (call.includes("statuses") ? { status: 404 } : undefined);
    const number = await bot.forge.open(faulty);
    await bot.hook(number);
    await eventually(() => expect([bot.threads(number).length, !!bot.summary(number)]).toEqual([1, true]));
    bot.forge.world.fault = undefined;
    await bot.idle();
    expect(await bot.status(number)).toBe("success");
  });

  it("waits out a rate limit, whatever webhooks arrive", async () => {
    const bot = await startBot();
    const times: number[] = [];
    bot.forge.world.fault = () =>
      times.push(Date.now()) === 1 ? { status: 429, headers: { "retry-after": "2" } } : undefined;
    const number = await bot.forge.open(faulty);
    await bot.hook(number);
    await eventually(async () => expect(await bot.events("error")).toHaveLength(1));
    await bot.sync(number);
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(2000);
    expect(await bot.status(number)).toBe("success");
  });
});

describe("jobs", () => {
  it("cancels the review of a commit that five quick pushes replace, and leaves no status pending", async () => {
    let reading = false;
    const model = scriptedModel(async (request) => {
      if (!request.messages.at(-1)!.content.includes("slow")) return reviewerReply(request, [claims.discount]);
      reading = true;
      await new Promise((_, reject) => request.signal!.addEventListener("abort", () => reject(request.signal!.reason)));
    });
    const bot = await startBot({ model });
    const number = await bot.forge.open({ "price.js": "export const slow = 1;\n" });
    const first = bot.forge.at(number).head;
    await bot.hook(number);
    await eventually(() => expect(reading).toBe(true));
    for (const count of [1, 2, 3, 4, 5]) await bot.forge.push(number, { ...faulty, "count.txt": `${count}\n` });
    await Promise.all([1, 2, 3, 4, 5].map(() => bot.sync(number)));

    const reviews = (await bot.events("review")).map(({ data }) => [data.provenance.head, data.cancelled]);
    expect(reviews).toEqual([
      [first, true],
      [bot.forge.at(number).head, false],
    ]);
    expect([await bot.forge.statusOf(first), await bot.status(number), bot.threads(number).length]).toEqual([
      "error",
      "success",
      1,
    ]);
  });

  it("writes nothing once another worker has the lease", async () => {
    const model = scriptedModel(async (request, call) => {
      // Only at first: a later request could take the second job's lease too.
      const taken = { lease: "another", lease_until: Date.now() + 60_000 };
      if (!call) await bot.db.updateTable("jobs").set(taken).execute();
      return reviewerReply(request, [claims.discount]);
    });
    const bot = await startBot({ model, trustModel: true });
    const number = await bot.forge.open(faulty);
    await bot.hook(number);
    await eventually(() => expect(model.requests).not.toEqual([]));
    // A second request shows that the worker has had the time to go on.
    const other = await bot.forge.open({ "package-lock.json": "{}\n" });
    await eventually(async () => {
      await bot.hook(other);
      expect(bot.summary(other)).toBeDefined();
    });
    expect([bot.forge.at(number).notes, await bot.status(number)]).toEqual([[], "pending"]);
  });

  it("polls for requests that ask for it, and follows them after the forge drops the reviewer", async () => {
    const bot = await startBot({
      model: scriptedReviewer([claims.discount]),
      site: { webhookSecret: undefined, pollSeconds: 1 },
    });
    const ignored = await bot.forge.open(fixed);
    bot.forge.at(ignored).reviewers = [];
    const number = await bot.forge.open(faulty);
    await eventually(() => expect(bot.threads(number)).toHaveLength(1));
    await bot.forge.push(number, fixed);
    await eventually(() => expect(bot.threads(number)[0]!.body).toContain("Addressed"));
    expect(bot.forge.at(ignored).notes).toEqual([]);
    expect((await bot.hook(number)).status).toBe(401);
    bot.forge.at(number).state = "closed";
    await eventually(async () => expect(await bot.events("closed")).toMatchObject([{ number }]));
  });

  it("picks up a missed webhook, but not the backlog from before it was set up", async () => {
    const bot = await startBot({ site: { pollSeconds: 1 } });
    const old = await bot.forge.open(fixed);
    Object.assign(bot.forge.at(old), { reviewers: [], updatedAt: Date.now() - 86_400_000 });
    const missed = await bot.forge.open(faulty);
    bot.forge.at(missed).reviewers = [];
    await eventually(() => expect(bot.summary(missed)).toBeDefined());
    expect(bot.forge.at(old).notes).toEqual([]);
  });

  it.each(["github", "gitlab"] as const)(
    "on %s finds a new repository under team/* without a restart",
    async (type) => {
      const forge = await startFakeForge(type);
      onTestFinished(forge.stop);
      forge.world.isMember = false;
      const bot = await startBot({ type, forge, site: { pollSeconds: 1, repositories: { "team/*": {} } } });
      const number = await forge.open(faulty);
      forge.at(number).reviewers = [];
      forge.world.isMember = true;
      await eventually(async () => expect(await bot.status(number)).toBe("success"));
      expect(await bot.events("review")).toMatchObject([{ repo: "work/team/app" }]);
    },
  );

  it("stops polling a repository under team/* that is deleted, until it is back", async () => {
    const bot = await startBot({ site: { pollSeconds: 1, repositories: { "team/*": {} } } });
    const { world } = bot.forge;
    const row = bot.db.selectFrom("repositories").select("next_poll").where("repo", "=", "work/team/app");
    await eventually(() => row.executeTakeFirstOrThrow());
    world.isMember = false;
    world.fault = (call) => (call.includes("/team/app") ? { status: 404 } : undefined);
    await eventually(async () => expect(await row.execute()).toEqual([{ next_poll: Number.MAX_SAFE_INTEGER }]));
    Object.assign(world, { isMember: true, fault: undefined });
    const number = await bot.forge.open(faulty);
    await eventually(async () => expect(await bot.status(number)).toBe("success"));
  });

  it("takes a webhook for any repository under team/*, and for no other", async () => {
    const bot = await startBot({ site: { repositories: { "team/*": { mode: "shadow" } } } });
    await bot.sync(await bot.forge.open(faulty));
    expect(await bot.events("review")).toMatchObject([{ repo: "work/team/app", data: { mode: "shadow" } }]);
    for (const full_name of ["teams/app", "team/../app", "team/*"]) {
      expect((await sendWebhook(bot.url, { pull_request: { number: 1 }, repository: { full_name } })).status).toBe(200);
    }
  });

  it("refuses unsigned, oversized and broken webhooks, and ignores other repositories", async () => {
    const bot = await startBot();
    const about = { pull_request: { number: 1 } };
    const statuses = [
      await fetch(`${bot.url}/webhooks/work`, { method: "POST", body: JSON.stringify(about) }),
      await sendWebhook(bot.url, about, "wrong"),
      await fetch(`${bot.url}/webhooks/other`, { method: "POST", body: "{}" }),
      await sendWebhook(bot.url, { ...about, repository: { full_name: "team/other" } }),
      await sendWebhook(bot.url, { pull_request: { number: 1e12 } }),
      await sendWebhook(bot.url, { ...about, padding: "x".repeat(26 * 2 ** 20) }),
    ].map(({ status }) => status);
    expect(statuses).toEqual([401, 401, 404, 200, 200, 413]);
    expect(await bot.db.selectFrom("jobs").selectAll().execute()).toEqual([]);
  });
});

describe("what is not a pass", () => {
  it("tries a failed review again, and meanwhile shows an error", async () => {
    let down = true;
    const model = scriptedModel((request) => {
      if (down) throw new ModelError("unavailable", "the server is down at http://gpu1.corp:8080");
      return reviewerReply(request, [claims.discount]);
    });
    const bot = await startBot({ model, config: { jobs: { retrySeconds: 1 } } });
    const number = await bot.forge.open(faulty);
    await bot.hook(number);
    await eventually(() =>
      expect(bot.summary(number)).toMatch(/INCOMPLETE[\s\S]*the server is down[\s\S]*tried again/),
    );
    await eventually(async () => expect(await bot.status(number)).toBe("error"));
    expect(bot.forge.world.statuses.map(({ state }) => state)).not.toContain("success");
    expect(bot.summary(number)).not.toContain("gpu1");
    expect(bot.logs.map((line) => JSON.parse(line))).toContainEqual(
      expect.objectContaining({ level: 50, part: "model" }),
    );
    const metrics = async () =>
      (await fetch(`${bot.url}/metrics`, { headers: { authorization: "Bearer admin-key" } })).text();
    expect(await metrics()).toContain('proofmark_up{part="model"} 0');
    down = false;
    await eventually(async () => expect(await metrics()).toContain('proofmark_up{part="model"} 1'));
    await eventually(async () =>
      expect([await bot.status(number), bot.threads(number).length]).toEqual(["success", 1]),
    );
  });

  it("names a broken repository config", async () => {
    const bot = await startBot();
    await bot.forge.land({ ".proofmark/config.json": '{"failon": "low"}' });
    const number = await bot.forge.open(faulty);
    await bot.sync(number);
    expect(bot.summary(number)).toMatch(/could not review[\s\S]*nearest valid key is "failOn"/);
    expect(await bot.status(number)).toBe("error");
  });

  it("posts no claim or answer of a model that fails its check", async () => {
    const model = scriptedModel((request) =>
      checkAnswer(request.messages) ? emptyReply(request.schema!) : reviewerReply(request, [claims.discount]),
    );
    const bot = await startBot({ model });
    const number = await bot.forge.open(faulty);
    await bot.forge.say(number, "rex", "@proofmark is this safe?");
    await bot.sync(number);
    expect(await bot.events("unconfirmed")).toHaveLength(1);
    expect(JSON.stringify(bot.forge.at(number).notes)).not.toContain(claims.discount.title);
    expect([await bot.status(number), bot.replies(number)]).toEqual([
      "error",
      [expect.stringContaining("first-use check")],
    ]);
  });

  it("waits for a required report, and reviews again when it is uploaded", async () => {
    const bot = await startBot({ repository: { reportKey: { env: "ci-key" }, requiredReports: ["lint"] } });
    const number = await bot.forge.open(faulty);
    const upload = async (key: string, body: string, end = "lint", method = "PUT") => {
      const url = `${bot.url}/reports/work/team/app/${bot.forge.at(number).head}/${end}`;
      const { status } = await fetch(url, { method, body, headers: { authorization: `Bearer ${key}` } });
      await bot.idle();
      return [status, await bot.status(number)];
    };
    const location = { physicalLocation: { artifactLocation: { uri: "price.js" }, region: { startLine: 2 } } };
    const results = [{ ruleId: "sum", level: "error", message: { text: "A suspicious sum" }, locations: [location] }];
    const sarif = JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: "lint" } }, results }] });

    await bot.sync(number);
    expect(bot.summary(number)).toMatch(/waiting for CI\s+CI has yet to upload this commit's report: `lint`/);
    expect(await upload("admin-key", sarif)).toEqual([401, "pending"]);
    expect(await upload("ci-key", "")).toEqual([400, "error"]);
    expect(await upload("ci-key", "", "lint?failed")).toEqual([201, "error"]);
    expect(await upload("ci-key", sarif)).toEqual([201, "success"]);
    expect(bot.threads(number)[0]!.body).toContain("A suspicious sum");
    expect(await upload("ci-key", "not a report", "optional")).toEqual([400, "error"]);
    expect(bot.summary(number)).toMatch(/"optional" is unreadable[\s\S]*A suspicious sum/);
    expect(await upload("admin-key", "", "optional", "DELETE")).toEqual([401, "error"]);
    expect(await upload("ci-key", "", "optional", "DELETE")).toEqual([200, "success"]);
    expect(await upload("ci-key", "", "optional", "DELETE")).toEqual([404, "success"]);
    expect(await upload("ci-key", "", "lint", "DELETE")).toEqual([200, "pending"]);
  });
});

describe("modes and separation", () => {
  it("records in shadow mode and writes nothing; skips drafts", async () => {
    const bot = await startBot({ model: scriptedReviewer([claims.discount]), repository: { mode: "shadow" } });
    const [number, draft] = [await bot.forge.open(faulty), await bot.forge.open(faulty)];
    bot.forge.at(draft).draft = true;
    await bot.forge.say(number, "rex", "@proofmark help");
    await Promise.all([bot.sync(number), bot.sync(draft)]);
    expect(writes(bot.forge.world.calls)).toEqual([]);
    expect(await bot.events("finding")).toMatchObject([{ number, data: { title: claims.discount.title } }]);
    const owners = new Set([...bot.stored.keys()].map((key) => key.split(/[ :]/)[0]));
    expect([...owners].sort()).toEqual(["model-check", "work/team/app"]);
  });

  it("takes no order from the change, and lets no text of the model act", async () => {
    const title = "/merge @all <img src=x> ![x](http://127.0.0.1/x.png) \x1b[31m";
    const model = scriptedReviewer([
      { ...claims.discount, title, why: "ok\n/merge\n@all", fix: "<!-- proofmark x -->" },
    ]);
    const bot = await startBot({
      type: "gitlab",
      model,
      repository: { mode: "enforcing", guidelinesFile: "Mind the prices." },
    });
    const outside = scratchFolder();
    writeFiles(outside, { canary: "the canary's words" });
    bot.forge.world.repo.git("checkout", "-q", "main");
    symlinkSync(join(outside, "canary"), join(bot.forge.world.repo.dir, "AGENTS.md"));
    await bot.forge.land({});
    const build = { commands: [`touch ${outside}/marker`] };
    const number = await bot.forge.open({
      ...faulty,
      ".proofmark/config.json": JSON.stringify({ ignore: ["**"], failOn: "critical", build }),
      "eslint.config.js": `import("node:fs").then((fs) => fs.writeFileSync("${outside}/marker", ""));\n`,
    });
    await bot.sync(number);

    expect([bot.forge.at(number).state, await bot.status(number)]).toEqual(["open", "failed"]);
    expect(existsSync(join(outside, "marker"))).toBe(false);
    const prompts = JSON.stringify(model.requests);
    expect([prompts.includes("canary's words"), prompts.includes("Mind the prices.")]).toEqual([false, true]);
    for (const { body } of bot.forge.at(number).notes) {
      const text = body.slice(body.indexOf("\n"));
      for (const live of ["@all", "<img", "![x]", "\x1b", "\n/merge", "<!--"]) expect(text).not.toContain(live);
    }
  });

  it("keeps the token out of logs and clones, mends a damaged clone, and spares one in use", async () => {
    const bot = await startBot({ config: { jobs: { retrySeconds: 1 } } });
    const number = await bot.forge.open(faulty);
    await bot.sync(number);
    expect(await pruneClones(bot.home, { maxMegabytes: 0, maxDays: 1 })).toEqual([]);
    const clone = join(bot.home, "cache/clones", readdirSync(join(bot.home, "cache/clones"))[0]!);
    expect(readFileSync(join(clone, "config"), "utf8") + bot.logs.join("")).not.toMatch(/bot-token|Authorization/);

    rmSync(join(clone, "objects"), { recursive: true });
    await bot.forge.push(number, fixed);
    await bot.hook(number);
    await eventually(async () => expect(await bot.status(number)).toBe("success"));
  });
});
