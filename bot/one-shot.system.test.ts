import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../testing/repo.js";
import { withoutMarker } from "./marker.js";
import { openRequest } from "./one-shot.js";
import { ownNotes } from "./testing/bot.js";
import { startFakeForge } from "./testing/fake-forge.js";
import { findingAt, reviewOf } from "./testing/samples.js";
import { fixed } from "./testing/shop.js";

async function start() {
  const forge = await startFakeForge("github");
  onTestFinished(forge.stop);
  const first = await forge.open(fixed);
  await forge.push(first, { "notes.js": "export const notes = [];\n" });
  const { head } = forge.at(first);
  /** Starts a run, which the test then ends in one of two ways. */
  async function begin(number: number) {
    const request = await openRequest(scratchFolder(), forge.address, number, { willPost: true });
    return { pass: () => request.post(reviewOf(head, [])).finally(request.close), fail: request.close };
  }
  const pass = async (number: number) => (await begin(number)).pass();
  const shown = (...names: string[]) => Promise.all(names.map((name) => forge.statusOf(head, name)));
  return { forge, first, begin, pass, shown };
}

it("revives no pass of a request whose new run is under way or has failed", async () => {
  const { forge, first, begin, pass, shown } = await start();
  const summary = () => withoutMarker(ownNotes(forge, first, "summary")[0]!.body);
  const twin = await forge.openTwin(first);
  await pass(first);
  const before = summary();
  const rerun = await begin(first);
  await pass(twin);
  expect(await shown("proofmark", "proofmark/main")).toEqual(["pending", "pending"]);
  await rerun.fail();
  await pass(twin);
  expect(await shown("proofmark", "proofmark/main")).toEqual(["error", "error"]);
  expect(summary()).toBe(`> **The review did not finish.** What follows is from an earlier review.\n\n${before}`);
  await pass(first);
  expect(await shown("proofmark", "proofmark/main")).toEqual(["success", "success"]);
});

it("revives no pass of a run that could not post in full", async () => {
  const { forge, first, begin, pass, shown } = await start();
  const twin = await forge.openTwin(first);
  const run = await begin(first);
  forge.world.fault = (call) => (/^POST.*statuses/.test(call) ? { status: 403 } : undefined);
  await expect(run.pass()).rejects.toThrow("not posted in full");
  forge.world.fault = undefined;
  await pass(twin);
  expect(await shown("proofmark")).toEqual(["error"]);
});

it("drops the author's dismissal of a finding that has come to block the merge", async () => {
  const { forge, first, shown } = await start();
  const dismissed = (owner: string, severity: string, line: number) =>
    findingAt(
      { path: "price.js", fromLine: line, toLine: line },
      { ruleId: "r", severity, waiver: { kind: "dismissal", owner, rationale: "nah" } },
    );
  const suppressed = [dismissed("ada", "high", 1), dismissed("ada", "medium", 2), dismissed("rex", "high", 3)];
  const request = await openRequest(scratchFolder(), forge.address, first, { willPost: true });
  const given = reviewOf(forge.at(first).head, ["price.js"], { suppressed, summary: "It rounds. No findings." });
  const review = request.vetted(given, []);
  await request.post(review).finally(request.close);
  expect(request.vetted(given, [{ ...suppressed[0], by: "ada", reason: "Dismissed at my desk" }])).toEqual(given);
  const { findings, summary } = review;
  expect(summary).toBe("It rounds. 1 finding.");
  expect([findings.map(({ fromLine }) => fromLine), await shown("proofmark")]).toEqual([[1], ["failure"]]);
});

it("tells whoever dismissed a finding that its id has changed, and takes a dismissal of the new one", async () => {
  const { forge, first, shown } = await start();
  const fingerprint = "0123456789abcdef";
  async function run(more: object) {
    const request = await openRequest(scratchFolder(), forge.address, first, { willPost: true });
    const findings = [findingAt({ path: "price.js", fromLine: 1, toLine: 1 }, more)];
    await request.post(reviewOf(forge.at(first).head, ["price.js"], { findings })).finally(request.close);
    return request.dismissals.map((one) => one.fingerprint);
  }
  await run({});
  const thread = ownNotes(forge, first, "finding")[0] as any;
  await forge.say(first, "rex", "@proofmark dismiss checked upstream", thread);
  await run({ fingerprint });
  const replies = ownNotes(forge, first, "reply").map(({ body }) => body);
  expect([await shown("proofmark"), replies]).toEqual([
    ["failure"],
    [expect.stringContaining(`does not cover it. Its id is now \`${fingerprint}\``)],
  ]);
  await forge.say(first, "rex", `@proofmark dismiss ${fingerprint} checked upstream`, thread);
  expect(await run({ fingerprint })).toContain(fingerprint);
});

it("leaves no pass when the request cannot be checked out", async () => {
  const { forge, first, pass, shown } = await start();
  await pass(first);
  const notAFolder = join(scratchFolder(), "home");
  writeFileSync(notAFolder, "");
  await expect(openRequest(notAFolder, forge.address, first, { willPost: false })).rejects.toThrow(
    "cannot read the pull request",
  );
  expect(await shown("proofmark", "proofmark/main")).toEqual(["success", "success"]);
  await expect(openRequest(notAFolder, forge.address, first, { willPost: true })).rejects.toThrow(
    "cannot read the pull request",
  );
  expect(await shown("proofmark", "proofmark/main")).toEqual(["error", "error"]);
});

it.each(["pass", "fail"] as const)(
  "keeps the new target's outcome when the old target's run ends last, with a %s",
  async (end) => {
    const { forge, first, begin, pass, shown } = await start();
    const old = await begin(first);
    forge.world.repo.git("branch", "side", "main");
    forge.at(first).target = "side";
    await pass(first);
    await old[end]();
    expect(await shown("proofmark", "proofmark/side", "proofmark/main")).toEqual(["success", "success", "error"]);
  },
);
