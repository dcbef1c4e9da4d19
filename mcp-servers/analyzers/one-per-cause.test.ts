import { expect, it } from "vitest";
import { ground } from "./ground.js";
import { contextOf } from "./testing/hits.js";

it.each([
  [5, [2, 2, 2, 2, 2]],
  [6, [7]],
])("%i uses of a removed name give findings with %j quotes", async (uses, quotes) => {
  const base = {
    "go.mod": "module shop\n",
    "rate.go": "package shop\n\nfunc Rate() int { return 1 }\n",
    "order.go": `package shop\n\nfunc Order() {\n${"\tRate()\n".repeat(uses)}}\n`,
  };
  const { findings } = await ground(await contextOf(base, { "rate.go": "package shop\n" }));
  expect(findings.map(({ evidence }) => evidence.length)).toEqual(quotes);
});
