import { expect, it, vi } from "vitest";
import { reviewChange } from "../../agent/run.js";
import { startBot } from "../testing/bot.js";
import { reviewOf } from "../testing/samples.js";
import { fixed } from "../testing/shop.js";

vi.mock("../../agent/run.js", () => ({ reviewChange: vi.fn(async ({ head }) => reviewOf(head.id, [])) }));

it("runs the changed code only once the operator says so", async () => {
  const bot = await startBot();
  await bot.sync(await bot.forge.open(fixed));
  await bot.restart({ repository: { run: true } });
  await bot.idle();
  expect(vi.mocked(reviewChange).mock.calls.map(([, { run }]) => run)).toEqual([false, true]);
});
