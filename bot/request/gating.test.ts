import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { installed } from "../../testing/installed.js";
import { scriptedReviewer } from "../../testing/reviewer.js";
import { freePort } from "../../testing/services.js";
import { eventually, sendWebhook, startBot } from "../testing/bot.js";
import { claims, faulty, fixed } from "../testing/shop.js";

async function startGated(type: "github" | "gitlab" = "github", found = [claims.discount]) {
  const alerts: any[] = [];
  const port = await freePort();
  const receiver = createServer(async (request, response) => response.end(String(alerts.push(await json(request)))));
  onTestFinished(() => void receiver.close());
  receiver.listen(port, "127.0.0.1");
  const bot = await startBot({
    ...{ type, model: scriptedReviewer(found), trustModel: true },
    config: { alerts: { webhookUrl: { env: `http://127.0.0.1:${port}/` }, repeatMinutes: 0.03 } },
    repository: { merge: { checks: ["tests"] } },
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
      if (deed === "deletes") request.notes = [];
      await bot.forge.resolveAll(number);
      await bot.forge.push(number, { "notes.txt": "Nothing much.\n" });
      await bot.forge.setCheck(request.head, "tests", true);
      await bot.hook(number);
      await eventually(() =>
        expect(bot.summary(number)).toMatch(/Approved[\s\S]*an earlier finding was not found again/),
      );
      expect(request.state).toBe("open");
    },
  );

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
