import { expect, it } from "vitest";
import { installed } from "../../testing/installed.js";
import { postgresInstalled } from "../../testing/services.js";
import { storm } from "../testing/storm.js";

// `npm run bench -- webhook` runs the same with 100 requests.
const whole = { killedMidway: true, lost: 0, duplicates: 0, unrecorded: 0 };

it("loses no review or audit record, and posts no duplicate, across a SIGKILL and a restart", {
  timeout: 300_000,
}, async () => {
  expect(await storm("embedded", 9)).toMatchObject(whole);
});

it.runIf(installed("redis-server") && postgresInstalled())(
  "nor with two workers, one of them killed",
  { timeout: 300_000 },
  async () => {
    expect(await storm("spread", 12)).toMatchObject(whole);
  },
);
