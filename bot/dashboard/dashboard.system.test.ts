import { expect, it } from "vitest";
import { installed } from "../../testing/installed.js";
import { scriptedReviewer } from "../../testing/reviewer.js";
import { append } from "../audit/index.js";
import { shippedRules } from "../publish/index.js";
import { eventually, startBot } from "../testing/bot.js";
import { openPage, screenshot } from "../testing/browser.js";
import { claims, faulty, fixed, unguarded } from "../testing/shop.js";

it("needs the key for all but its health and the shipped rules", async () => {
  const bot = await startBot();
  const statuses = (key: string) =>
    Promise.all(
      [
        "/",
        "/metrics",
        "/reviews",
        "/errors",
        "/request",
        "/reviews/x",
        "/healthz",
        `/rules/${shippedRules()[0]!.id}`,
      ].map(async (path) => (await fetch(bot.url + path, { headers: { authorization: `Bearer ${key}` } })).status),
    );
  expect(await statuses("wrong")).toEqual([401, 401, 401, 401, 401, 401, 200, 200]);
  expect(await statuses("admin-key")).toEqual([200, 200, 200, 200, 404, 404, 200, 200]);
  for (const path of ["/retry", "/forget"]) {
    const fromAnotherSite = {
      method: "POST",
      headers: { authorization: "Bearer admin-key" },
      body: new URLSearchParams({ repo: "work/team/app" }),
    };
    expect((await fetch(bot.url + path, fromAnotherSite)).status).toBe(403);
  }
  const keyless = await startBot({ config: { adminKey: undefined } });
  expect((await fetch(keyless.url, { headers: { authorization: "Bearer " } })).status).toBe(404);
});

it.runIf(installed("chromium"))(
  "shows what is true now, and leads to every review and its trace, in a browser",
  { timeout: 180_000 },
  async () => {
    const bot = await startBot({ model: scriptedReviewer([claims.discount, claims.refund]) });
    const number = await bot.forge.open({ ...faulty, ...unguarded });
    const title = "Add discounts <script>alert(1)</script>";
    bot.forge.at(number).title = title;
    await bot.sync(number);
    const discount = bot.threads(number).find(({ body }) => body.includes(claims.discount.title));
    for (const text of ["dismiss discounts are negative", "remember"])
      await bot.forge.say(number, "rex", `@proofmark ${text}`, discount as any);
    await bot.sync(number);
    await bot.forge.push(number, fixed);
    const refund = bot.threads(number).find(({ body }) => body.includes(claims.refund.title));
    await bot.forge.say(number, "rex", "@proofmark dismiss checked upstream", refund as any);
    await bot.sync(number);
    await bot.hook(99);
    await eventually(async () => expect(await bot.events("error")).not.toEqual([]));

    const page = await openPage({ httpCredentials: { username: "anyone", password: "admin-key" } });
    await page.goto(bot.url);
    await screenshot(page, "dashboard");
    const textOf = async (name: string) =>
      (await page.getByLabel(name, { exact: true }).innerText()).replace(/\s+/g, " ");
    expect(await textOf("Findings by rule")).toContain("model 1 1 0 2");
    expect(await textOf("Dismissed")).toContain("Dismissed 1 of 2 findings");
    expect(await Promise.all(["Workers", "Model", "Forge work"].map(textOf))).toEqual([
      "Workers up 1 running",
      "Model up",
      "Forge work up",
    ]);
    expect(await textOf("Latest reviews")).toContain(title);
    expect(await textOf("Time to first feedback")).toMatch(/commits: 2.*Running the code.*Model reading \d/);
    expect(await textOf("Cache hit rates")).toMatch(/Finished steps \d+%/);
    expect([await textOf("What waits"), await textOf("Waiting")]).toEqual([
      expect.stringMatching(/#99/),
      expect.stringMatching(/^Waiting 1 /),
    ]);
    expect(await textOf("Latest errors")).toContain("404");

    async function fitsAPhone(name: string) {
      await page.setViewportSize({ width: 390, height: 800 });
      await screenshot(page, `${name}-narrow`);
      const overflowing = await page.$$eval(
        "html, section, table, .tile",
        (all) => all.filter((one) => one.scrollWidth > Math.min(390, one.clientWidth + 1)).length,
      );
      expect([name, overflowing]).toEqual([name, 0]);
      await page.setViewportSize({ width: 1280, height: 900 });
    }
    await fitsAPhone("dashboard");

    expect(await textOf("Standing notes")).toContain("discounts are negative");
    await page.getByRole("button", { name: "Remove" }).click();
    await eventually(async () => expect(await textOf("Standing notes")).toContain("There are none"));

    await page.getByRole("link", { name: "work/team/app #1" }).first().click();
    await page.getByRole("button", { name: "Review again" }).click();
    await eventually(async () =>
      expect((await bot.events("retry", "review")).slice(-2)).toMatchObject([{ kind: "retry" }, { kind: "review" }]),
    );
    await page.reload();
    expect(await textOf("History")).toMatch(/asked for by the operator.*rex: @proofmark remember/);
    await fitsAPhone("history");
    await page
      .getByLabel("History")
      .getByRole("link", { name: /findings: / })
      .first()
      .click();
    await page.getByRole("link", { name: "an earlier review" }).first().click();
    expect(await page.locator(":target").innerText()).toContain("tokens read");

    const [oldest] = await bot.events("review");
    const filler = { kind: "review" as const, review: "x", data: { ...oldest!.data, title: "Filler" } };
    await append(bot.db, { repo: "work/team/other", number: 2 }, Array(40).fill(filler));
    await page.goto(`${bot.url}/reviews`);
    expect(await textOf("Reviews")).not.toContain(title);
    await page.getByRole("link", { name: "Older" }).click();
    await eventually(async () => expect(await textOf("Reviews")).toContain(title));
    await fitsAPhone("reviews");
    await page.getByLabel("Search reviews").fill("DISCOUNTS team/app#1");
    await Promise.all([page.waitForURL(/q=DISC/), page.keyboard.press("Enter")]);
    expect(await textOf("Reviews")).not.toContain("Filler");

    await page.getByRole("link", { name: title }).last().click();
    await page.getByLabel("Findings").getByText(claims.discount.title).click();
    for (const call of await page.getByLabel("Trace").getByText("tokens read").all()) await call.click();
    await fitsAPhone("trace");
    await screenshot(page, "trace");
    expect(await textOf("Findings")).toContain(claims.discount.why);
    expect(await textOf("Findings")).toContain("Subtract discount from price.");
    expect(await textOf("Trace")).toMatch(/Model reading.* system .*price \+ discount/);

    const metrics = await (
      await fetch(`${bot.url}/metrics`, { headers: { authorization: "Bearer admin-key" } })
    ).text();
    expect(metrics).toContain('proofmark_findings{rule="model",outcome="accepted"} 1');
  },
);
