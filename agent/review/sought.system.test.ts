import { describe, expect, it, vi } from "vitest";
import { sandboxed } from "../../mcp-servers/analyzers/outside/testing/context.js";
import { changeOf } from "../../testing/change.js";
import { reviewChange } from "../run.js";
import { wasSought } from "./sought.js";

vi.setConfig({ testTimeout: 120_000 });

async function reviewOf(base, head) {
  const { change, operator } = await changeOf(base, head);
  return reviewChange(change, { operator, run: true, stages: { analyzers: false } });
}

describe.runIf(sandboxed("python3", "pytest"))("a failing test", () => {
  const calc = (y, z) => `def other():\n    return ${y}\ndef inner():\n    return ${z}\nalias = inner\n`;
  const tests = (mark = "") =>
    `import calc, pytest\ndef test_other():\n    assert calc.other()\n${mark}def test_alias():\n    assert calc.alias() == 1\n`;
  const base = { "calc.py": calc(1, 1), "test_calc.py": tests() };

  it("is sought only by a review in which it passes, or which no longer reaches its file", async () => {
    const [finding] = (await reviewOf(base, { "calc.py": calc(1, 2) })).findings;
    expect(finding.title).toBe("The test test_alias passed, and now fails");
    const soughtIn = async (head) => {
      const review = await reviewOf(base, head);
      expect(review).toMatchObject({ findings: [], ranInFull: true });
      return wasSought(finding, review);
    };
    // Now that one test names a changed function, only that one is chosen.
    expect(await soughtIn({ "calc.py": calc(2, 2) })).toBe(false);
    expect(await soughtIn({ "calc.py": calc(1, 2), "test_calc.py": tests("@pytest.mark.skip\n") })).toBe(false);
    expect(await soughtIn({ "calc.py": calc(1, "(1)") })).toBe(true);
    expect(await soughtIn({ "notes.txt": "Put back.\n" })).toBe(true);
  });

  it("rests on every file in which a test of its name fails", async () => {
    const { findings } = await reviewOf({ ...base, "test_more.py": tests() }, { "calc.py": calc(1, 2) });
    expect(findings).toMatchObject([
      { proof: { runs: [expect.stringMatching(/^test_calc.py::/), expect.stringMatching(/^test_more.py::/)] } },
    ]);
  });
});

it.runIf(sandboxed("python3"))(
  "a broken call is sought by its function's run, whatever callers are left out",
  async () => {
    const callers = [..."abcde"].map((name) => `def ${name}():\n    return outer(0)\n`).join("");
    const code = (value) => ({
      "stats.py": `def outer(n):\n    def inner():\n        return ${value}\n    return inner()\n`,
      "report.py": `from stats import outer\n${callers}`,
    });
    const [finding] = (await reviewOf(code("n"), code("1 / n"))).findings;
    expect(finding).toMatchObject({ ruleId: "run/call-breaks", symbol: "outer.inner" });
    const mended = await reviewOf(code("n"), code("n + 1"));
    expect(mended).toMatchObject({ findings: [], notes: ["Not run: 2 more callers (too many)."] });
    expect(wasSought(finding, mended)).toBe(true);
  },
);
