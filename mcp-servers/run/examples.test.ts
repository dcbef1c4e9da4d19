import { expect, test } from "vitest";
import { loadPolicy, operatorConfigSchema } from "../../policies/index.js";
import { changeOf } from "../../testing/change.js";
import { createSymbols, Resolver, Workspace } from "../symbols/index.js";
import { examplesOf } from "./examples.js";
import { findTargets } from "./targets.js";

const samples = {
  py: { own: "def check(x):\n    return 1\n", caller: "from own import check\n" },
  js: { own: "export function check(x) {\n  return 1;\n}\n", caller: 'import { check } from "./own.js";\n' },
};

test.each([
  ["py", '"we require a name"', '"we require a name"', "caller"],
  ["py", 'x="this"', '"this"', "caller"],
  ["py", '"{name}"', '"{name}"', "caller"],
  ["py", "[1, # one\n  2]", "[1, 2]", "caller"],
  ["py", '"""a\nb"""', '"""a b"""', "example"],
  ["py", 'f"{name}"', "", "example"],
  ["js", '"await"', '"await"', "caller"],
  ["js", "`a\nb`", "`a b`", "example"],
  ["js", "await 1", "", "example"],
  ["js", "this.x", "", "example"],
  ["js", "{ name }", "{ name }", "example"],
] as const)("a call is a caller's only with its arguments as written: %s %j", async (ending, written, x, origin) => {
  const { own, caller } = samples[ending];
  const { change } = await changeOf(
    { [`own.${ending}`]: own, [`use.${ending}`]: `${caller}check(${written})\n` },
    { [`own.${ending}`]: own.replace("1", "2") },
  );
  const symbols = createSymbols(change);
  const policy = await loadPolicy(change.policyFiles);
  const { targets } = await findTargets({ change, symbols, policy, operator: operatorConfigSchema.parse({}) });
  const resolver = new Resolver(new Workspace(change.head, symbols));
  expect(await examplesOf(targets[0]!, change, resolver)).toMatchObject([{ args: { x }, origin }]);
});
