import { describe, expect, it, onTestFinished } from "vitest";
import { reviewerReply } from "../../testing/reviewer.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { eventually, sendWebhook, startBot } from "../testing/bot.js";
import { claims, faulty, fixed } from "../testing/shop.js";

/** The first request is at a commit that is clean by itself, so a twin into `side` passes whatever `files` holds. */
async function start(files: Record<string, string>, options: Parameters<typeof startBot>[0] = {}) {
  let gate = Promise.resolve();
  const model = scriptedModel((request) => gate.then(() => reviewerReply(request, [claims.discount])));
  const bot = await startBot({ model, trustModel: true, repository: { mode: "enforcing" }, ...options });
  const first = await bot.forge.open(files);
  await bot.forge.push(first, { "notes.js": "export const notes = [];\n" });
  const { head } = bot.forge.at(first);
  /** The model answers nothing until the returned function is called. */
  function holdModel() {
    let release = () => {};
    gate = new Promise((resolve) => {
      release = resolve;
    });
    onTestFinished(release);
    return release;
  }
  /** A worker is busy with another request until the returned function is called. */
  async function occupyWorker() {
    const release = holdModel();
    const slow = await bot.forge.open(faulty);
    await bot.hook(slow);
    await eventually(async () => expect(await bot.status(slow)).toBe("pending"));
    return release;
  }
  const shown = (name?: string) => bot.forge.statusOf(head, name);
  const history = () => bot.forge.world.statuses.flatMap(({ name, state }) => (name === "proofmark" ? state : []));
  const becomes = (state: string) => eventually(async () => expect(await shown()).toBe(state));
  return { ...bot, first, shown, history, becomes, holdModel, occupyWorker };
}

describe.each([
  ["github", "failure"],
  ["gitlab", "failed"],
] as const)("two requests at one commit on %s", (type, failure) => {
  it("never pass while one is unreviewed, even one that no webhook has named", async () => {
    const bot = await start(faulty, { type });
    const twin = await bot.forge.openTwin(bot.first);
    await bot.sync(twin);
    expect([bot.summary(twin), await bot.shown()]).toEqual([expect.stringContaining("no finding blocks"), failure]);
    expect(bot.history()).not.toContain("success");
    const byTarget = type === "gitlab" ? [undefined, undefined] : ["success", failure];
    expect([await bot.shown("proofmark/side"), await bot.shown("proofmark/main")]).toEqual(byTarget);
  });

  it.each(["closes", "moves on"])("pass once the failing one %s", async (deed) => {
    const bot = await start(faulty, { type });
    await bot.sync(await bot.forge.openTwin(bot.first));
    await (deed === "closes" ? bot.forge.close(bot.first) : bot.forge.push(bot.first, { "more.txt": "More.\n" }));
    await bot.sync(bot.first);
    expect(await bot.shown()).toBe("success");
  });
});

it("passes a commit when both requests pass, whichever ends last", async () => {
  const bot = await start(fixed);
  const twin = await bot.forge.openTwin(bot.first);
  await Promise.all([bot.sync(bot.first), bot.sync(twin)]);
  expect(await bot.shown()).toBe("success");
});

it("withdraws a pass while the second request waits for a worker, and gives it back if that one closes", async () => {
  const bot = await start(fixed, { config: { jobs: { concurrency: 1 } } });
  await bot.sync(bot.first);
  const release = await bot.occupyWorker();

  const twin = await bot.forge.openTwin(bot.first);
  await bot.hook(twin);
  await bot.becomes("pending");
  await bot.forge.close(twin);
  release();
  await bot.sync(twin);
  expect([await bot.shown(), bot.summary(twin)]).toEqual(["success", undefined]);
});

it("writes no status again and again while two requests at one commit wait for a worker", async () => {
  const bot = await start(fixed, { config: { jobs: { concurrency: 1 } } });
  await bot.sync(bot.first);
  await bot.occupyWorker();

  for (let twins = 0; twins < 2; twins++) await bot.hook(await bot.forge.openTwin(bot.first));
  await bot.becomes("pending");
  const unseen = bot.db.selectFrom("jobs").select("number").whereRef("checked", "<", "hints").where("claims", "=", 0);
  await eventually(async () => expect(await unseen.execute()).toEqual([]));
});

it("counts a request again that was closed and reopened between two of its jobs", async () => {
  const bot = await start(faulty);
  await bot.sync(bot.first);
  const twin = await bot.forge.openTwin(bot.first);
  await bot.forge.close(bot.first);
  await bot.sync(twin);
  expect(await bot.shown()).toBe("success");
  bot.forge.at(bot.first).state = "open";
  await bot.sync(bot.first);
  expect(await bot.shown()).toBe("failure");
});

it("withdraws a pass for a draft at the commit, until the draft closes", async () => {
  const bot = await start(fixed);
  await bot.sync(bot.first);
  const twin = await bot.forge.openTwin(bot.first);
  bot.forge.at(twin).draft = true;
  await bot.sync(twin);
  expect(await bot.shown()).toBe("error");
  await bot.forge.close(twin);
  await bot.sync(twin);
  expect(await bot.shown()).toBe("success");
});

it("withdraws a pass when a paused request gets another target", async () => {
  const bot = await start(fixed);
  await bot.sync(bot.first);
  await bot.forge.say(bot.first, "rex", "@proofmark pause");
  await bot.sync(bot.first);
  expect(await bot.shown()).toBe("success");
  bot.forge.at(bot.first).target = "release";
  await bot.sync(bot.first);
  expect(await bot.shown()).toBe("error");
});

it("polls for a request that no one asked it to review, if it shows a closed request's status", async () => {
  const bot = await start(faulty, { site: { webhookSecret: undefined, pollSeconds: 1 } });
  await bot.becomes("failure");
  await bot.forge.close(bot.first);
  await eventually(async () => expect(await bot.events("closed")).toHaveLength(1));
  await bot.forge.openTwin(bot.first);
  await bot.becomes("success");
});

describe("the target's status", () => {
  it("loses its pass when a later review of the commit does not pass", async () => {
    const bot = await start(fixed, { repository: { mode: "enforcing", reportKey: { env: "report-key" } } });
    await bot.sync(bot.first);
    expect(await bot.shown("proofmark/main")).toBe("success");
    const url = `${bot.url}/reports/work/team/app/${bot.forge.at(bot.first).head}/lint?failed`;
    await fetch(url, { method: "PUT", body: "", headers: { authorization: "Bearer report-key" } });
    await bot.idle();
    expect(await bot.shown("proofmark/main")).toBe("error");
    expect(bot.summary(bot.first)).toContain("No findings so far; the review is incomplete.");
  });

  it.each([{ target: "side" }, { state: "closed" }])(
    "loses its pass when %j cuts a later review short",
    async (deed) => {
      const bot = await start(fixed);
      await bot.sync(bot.first);
      bot.forge.world.repo.git("branch", "side", "main");
      bot.stored.clear();
      const release = bot.holdModel();
      await bot.forge.say(bot.first, "rex", "@proofmark review");
      await bot.hook(bot.first);
      await bot.becomes("pending");
      Object.assign(bot.forge.at(bot.first), deed);
      release();
      await bot.sync(bot.first);
      expect(await bot.shown("proofmark/main")).toBe("error");
    },
  );

  it("passes again once another request into that target, which held it back, closes", async () => {
    const bot = await start(fixed);
    await bot.sync(bot.first);
    const twin = await bot.forge.openTwin(bot.first);
    Object.assign(bot.forge.at(twin), { target: "main", draft: true });
    await bot.sync(twin);
    expect(await bot.shown("proofmark/main")).toBe("error");
    await bot.forge.close(twin);
    await bot.sync(twin);
    expect(await bot.shown("proofmark/main")).toBe("success");
  });
});

it("withdraws a pass for a queued request after a fault of the forge, and behind a request that always fails", async () => {
  const bot = await start(fixed, { config: { jobs: { concurrency: 1 } } });
  await bot.sync(bot.first);
  await bot.occupyWorker();

  const twin = await bot.forge.openTwin(bot.first);
  let writes = 0;
  bot.forge.world.fault = (call) =>
    call.endsWith("/pulls/99") || (/^POST.*statuses/.test(call) && !writes++) ? { status: 502 } : undefined;
  await bot.hook(99);
  await bot.hook(twin);
  await eventually(async () => expect(await bot.shown()).toBe("pending"), 15_000);
});

it("follows a change of mode on every open request, with no webhook and no new review", async () => {
  const bot = await start(faulty, { repository: {} });
  await bot.sync(bot.first);
  const unseen = await bot.forge.open(fixed);
  const both = async (name: string) => {
    await bot.idle();
    return [bot.first, unseen].map((number) => bot.shownOn(number, name)?.state);
  };
  expect(await both("proofmark")).toEqual(["success", undefined]);
  await bot.restart({ repository: { mode: "enforcing" } });
  expect(await both("proofmark/main")).toEqual(["failure", "success"]);
  await bot.restart({ repository: { mode: "advisory" } });
  expect(await both("proofmark/main")).toEqual(["success", "success"]);
  expect(await bot.events("review")).toHaveLength(2);
});

describe("on GitLab", () => {
  const jobsOf = (bot: any, pipeline: object) =>
    bot.forge.world.statuses.flatMap((one: any) => (one.pipeline === pipeline ? `${one.name} ${one.state}` : []));

  it("reviews a fork's request, whether it has no pipeline or one that is closed to us", async () => {
    const bot = await start(faulty, { type: "gitlab" });
    bot.forge.at(bot.first).fork = true;
    await bot.sync(bot.first);
    expect([bot.threads(bot.first).length, await bot.shown()]).toEqual([1, "failed"]);

    const other = await bot.forge.open(faulty);
    bot.forge.world.startPipeline(Object.assign(bot.forge.at(other), { fork: true }), { project_id: 2 });
    await bot.hook(other);
    await eventually(async () =>
      expect((await bot.events("error"))[0]).toMatchObject({
        number: other,
        data: { message: expect.stringContaining("403") },
      }),
    );
    expect(bot.threads(other)).toHaveLength(1);
  });

  it("joins the team's pipeline, waits for one that is late, and never makes one that could stand in for it", async () => {
    const bot = await start(fixed, { type: "gitlab" });
    const [{ world }, request] = [bot.forge, bot.forge.at(bot.first)];
    const first = world.startPipeline(request, { merged: true });
    await bot.sync(bot.first);
    expect(jobsOf(bot, first)).toEqual(["proofmark running", "proofmark success"]);

    await bot.forge.push(bot.first, { "more.txt": "More.\n" });
    await bot.sync(bot.first);
    expect([world.pipelines, jobsOf(bot, first).length]).toEqual([[first], 2]);
    const second = world.startPipeline(request);
    await sendWebhook(bot.url, { object_kind: "pipeline", object_attributes: { sha: request.head } });
    await bot.idle();
    expect([request.headPipeline, jobsOf(bot, second)]).toEqual([second, ["proofmark success"]]);
  });

  it("neither holds up nor fails the team's pipeline in advisory mode", async () => {
    const bot = await start(fixed, { type: "gitlab", repository: {} });
    await bot.forge.land({ ".proofmark/config.json": "{" });
    const pipeline = bot.forge.world.startPipeline(bot.forge.at(bot.first));
    await bot.sync(bot.first);
    expect(jobsOf(bot, pipeline)).toEqual(["proofmark skipped", "proofmark skipped"]);
  });
});
