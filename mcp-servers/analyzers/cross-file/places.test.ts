import { expect, test } from "vitest";
import { findings } from "./testing/check.js";

const user = "from tax import rate\nrate(1)\n";
const base = { "tax.py": "def rate(a): ...\n", "a.py": user, "b.py": user, "old/c.py": user };
const head = { "tax.py": "def rate(a, b): ...\n" };

test("one signature change is one finding, which lists its places", async () => {
  const [finding, ...others] = await findings(base, head);
  expect(others).toEqual([]);
  expect(finding.title).toBe("This call lacks the argument `b` that `rate` now needs (and 2 more places)");
  expect(finding.why).toContain("The same holds at b.py:2, old/c.py:2.");
  expect(finding.evidence.map(({ path }) => path)).toEqual(["a.py", "tax.py", "tax.py", "b.py", "old/c.py"]);
  expect(finding.evidence.filter(({ alike }) => alike).map(({ path }) => path)).toEqual(["b.py", "old/c.py"]);
  const [alone] = await findings({ "tax.py": base["tax.py"], "a.py": user }, head);
  expect(finding.fingerprint).toBe(alone.fingerprint);
});

test("places under a deviation stay apart, and ignored ones are left out", async () => {
  const deviation = { rule: "cross-file/broken-call", path: "a.py", rationale: "Unused.", owner: "Team" };
  const settings = {
    ".proofmark/deviations.json": JSON.stringify({ deviations: [deviation] }),
    ".proofmark/config.json": JSON.stringify({ ignore: ["old/**"] }),
  };
  const found = await findings({ ...base, ...settings }, head);
  expect(found.map(({ path, evidence }) => [path, evidence.length])).toEqual([
    ["a.py", 3],
    ["b.py", 3],
  ]);
});

test("a deviation that names one place by its fingerprint waives no other", async () => {
  const [{ ruleId: rule, path, fingerprint }] = await findings(base, head);
  const deviations = [{ rule, path, fingerprint, rationale: "Unused.", owner: "Team" }];
  const found = await findings({ ...base, ".proofmark/deviations.json": JSON.stringify({ deviations }) }, head);
  expect(found.map((one) => [one.path, one.fingerprint === fingerprint])).toEqual([
    ["a.py", true],
    ["b.py", false],
  ]);
});
