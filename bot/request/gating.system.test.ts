import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { installed } from "../../testing/installed.js";
import { scriptedReviewer } from "../../testing/reviewer.js";
import { freePort } from "../../testing/services.js";
import { eventually, sendWebhook, startBot } from "../testing/bot.js";
import { numbered } from "../testing/samples.js";
import { claims, faulty, fixed } from "../testing/shop.js";

async function startGated(type: "github" | "gitlab" = "github", found = [claims.discount], repository = {}) {
  const alerts: any[] = [];
  const port = await freePort();
  const receiver = createServer(async (request, response) => response.end(String(alerts.push(await json(request)))));
  onTestFinished(() => void receiver.close());
  receiver.listen(port, "127.0.0.1");
  const bot = await startBot({
    ...{ type, model: scriptedReviewer(found), trustModel: true },
    config: { alerts: { webhookUrl: { env: `http://127.0.0.1:${port}/` }, repeatMinutes: 0.03 } },
    repository: { merge: { checks: ["tests"] }, ...repository },
  });
  await bot.forge.land({ ".proofmark/config.json": JSON.stringify({ build: { commands: ["true"] } }) });
  return { ...bot, alerts };
}

describe.runIf(installed("bwrap"))("the merge gate", () => {
  it.each(["github", "gitlab"] as const)(
    "on %s waits, reviews again, and merges with the branch kept",
    async (type) => {
      const bot = await startGated(type);
      const number = await bot.forge.open(fixed);
      const request = bot.forge.at(number);
      bot.forge.world.add(request, { author: "rex", body: "Are you sure?", place: {} });
      await bot.sync(number);
      expect(bot.summary(number)).toMatch(/Merge gate: waiting[\s\S]*another reviewer/);

      await bot.forge.resolveAll(number);
      await bot.sync(number);
      expect(request.state).toBe("open");

      await bot.forge.land({ "other.txt": "moved\n" });
      await bot.forge.setCheck(request.head, "tests", true);
      await sendWebhook(bot.url, { context: "tests" });
      await eventually(async () => expect(await bot.events("closed")).toMatchObject([{ data: { merged: true } }]));
      expect([await bot.forge.hasBranchOf(number), bot.alerts]).toEqual([true, []]);
      const decisions = (await bot.events("gate")).map(({ data }) => data.action);
      expect(decisions).toEqual(["wait", "review-again", "wait", "review-again", "merge"]);
      // `--trust-model` does not count here.
      expect((await bot.events("review")).map(({ data }) => data.provenance.modelCheck)).toEqual([
        "passed",
        "passed",
        "passed",
      ]);
    },
  );

  it.each(["resolves", "deletes"])(
    "does not merge when the author %s a thread and the model then overlooks it",
    async (deed) => {
      const found = [claims.discount];
      const bot = await startGated("github", found);
      const number = await bot.forge.open(faulty);
      const request = bot.forge.at(number);
      await bot.hook(number);
      await eventually(() => expect(bot.summary(number)).toContain("a person must decide"));
      found.length = 0;
      bot.stored.clear();
      if (deed === "deletes") request.notes = [];
      await bot.forge.resolveAll(number);
      await bot.forge.push(number, { "notes.txt": "Nothing much.\n" });
      await bot.forge.setCheck(request.head, "tests", true);
      await bot.hook(number);
      await eventually(() =>
        expect(bot.summary(number)).toMatch(/no finding blocks[\s\S]*an earlier finding was not found again/),
      );
      expect(request.state).toBe("open");
    },
  );

  it("does not merge when the model overlooks a finding that never had a comment, until its code changes", async () => {
    const found = [claims.discount];
    const bot = await startGated("github", found, { comments: { max: 0 } });
    const long = faulty["price.js"] + numbered(9, "// note");
    const number = await bot.forge.open({ "price.js": long });
    await bot.hook(number);
    await eventually(() => expect(bot.summary(number)).toContain("a person must decide"));
    found.length = 0;
    bot.stored.clear();
    await bot.forge.push(number, { "price.js": `${long}// end\n` });
    await bot.hook(number);
    await eventually(() => expect(bot.summary(number)).toContain("an earlier finding was not found again"));
    await bot.forge.push(number, fixed);
    await bot.hook(number);
    await eventually(() => expect(bot.summary(number)).toContain("Merge gate: waiting"));
  });

  it("sees the jobs of a merged-results pipeline on GitLab", async () => {
    const bot = await startGated("gitlab");
    const number = await bot.forge.open(fixed);
    const { world } = bot.forge;
    const pipeline = world.startPipeline(bot.forge.at(number), { merged: true });
    for (const [state, outcome] of [
      ["failed", "open"],
      ["success", "merged"],
    ]) {
      world.statuses.push({ id: world.nextId(), commit: pipeline.sha, pipeline, name: "tests", state });
      await bot.sync(number);
      expect(bot.forge.at(number).state).toBe(outcome);
    }
  });

  it("waits for a required report without an alert", async () => {
    const bot = await startGated("github", [], { reportKey: { env: "key" }, requiredReports: ["lint"] });
    const number = await bot.forge.open(fixed);
    await bot.sync(number);
    expect(bot.summary(number)).toMatch(/Merge gate: waiting\*\*\s+- CI has yet to upload/);
    expect([await bot.status(number), bot.alerts]).toEqual(["pending", []]);
  });

  it("leaves a commit of its own to a person, even in another request", async () => {
    const bot = await startGated();
    const number = await bot.forge.open(fixed);
    bot.forge.world.repo.commit({}, "Apply a fix\n\nProofmark-Fix: 0123456789abcdef");
    await bot.forge.push(number, { "notes.js": "export const notes = [];\n" });
    await bot.forge.setCheck(bot.forge.at(number).head, "tests", true);
    await bot.hook(number);
    await eventually(() =>
      expect(bot.summary(number)).toMatch(/a person must decide\*\*\s+- Proofmark pushed a commit/),
    );
  });

  it("alerts until the request is closed when the author dismisses a finding", async () => {
    const bot = await startGated();
    const number = await bot.forge.open(faulty);
    await bot.forge.setCheck(bot.forge.at(number).head, "tests", true);
    await bot.hook(number);
    await eventually(() => expect(bot.summary(number)).toContain("a person must decide"));
    await bot.forge.say(number, "ada", "@proofmark dismiss discounts are negative", bot.threads(number)[0] as any);
    await bot.forge.resolveAll(number);
    await eventually(() =>
      expect(bot.alerts.filter(({ text }) => text.includes("author dismissed")).length).toBeGreaterThan(1),
    );
    expect(bot.forge.at(number).state).toBe("open");

    bot.forge.at(number).state = "closed";
    await eventually(async () =>
      expect(await bot.db.selectFrom("jobs").select("run_at").execute()).toEqual([{ run_at: null }]),
    );
  });
});
