import { expect, it } from "vitest";
import { ground } from "./ground.js";
import { contextOf, findingsOf } from "./testing/hits.js";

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

it.each([{}, { severity: "low" }])("a deviation %j for one function waives no place in another", async (more) => {
  const deviations = [{ rule: "lost-cause", path: "A.java", function: "f", rationale: "Old.", owner: "max", ...more }];
  const method = (name: string) => `void ${name}() { try { go(); } catch (Exception e) { throw new Failure(); } }\n`;
  const head = { "A.java": `class A {\n${["f", "g", "h"].map(method).join("")}}\n` };
  const found = await findingsOf("lost-cause", { ".proofmark/deviations.json": JSON.stringify({ deviations }) }, head);
  expect(found.map(({ symbol, evidence }) => [symbol, evidence.length])).toEqual([
    ["A.f", 1],
    ["A.g", 2],
  ]);
});
