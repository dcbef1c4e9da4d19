import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { changeOf } from "../../../testing/change.js";
import { contextFor, groundingOf } from "../testing/hits.js";

describe("secrets", () => {
  const line = (tail: string) => `key = "${["ghp", `k3J9xQ2mV7pL4sT8wZ1nB6cY5dF0hR2gA${tail}`].join("_")}"\n`;

  // Snapshots in memory hand out masked text, so these need git.
  const found = async (base: Record<string, string>, head: Record<string, string>) =>
    (await groundingOf(await contextFor((await changeOf(base, head)).change))).findings;

  it("reports one without showing it", async () => {
    const findings = await found({}, { "a.py": line("9eU") });
    expect(findings).toMatchObject([{ severity: "critical", title: "A GitHub token is written into the repository" }]);
    expect(JSON.stringify(findings)).not.toContain("k3J9");
  });

  it("names a provider's token though a password stands before it", async () => {
    expect(await found({}, { "a.py": `password = "Xk3v9Qw7Lp2z"; ${line("9eU")}` })).toMatchObject([
      { severity: "critical", title: "A GitHub token is written into the repository" },
    ]);
  });

  it("reports a replaced one but not a moved one", async () => {
    expect(await found({ "a.py": line("9eU") }, { "a.py": line("7iO") })).toHaveLength(1);
    expect(await found({ "a.py": line("9eU") }, { "a.py": "x = 1\n", "b.py": line("9eU") })).toEqual([]);
  });

  it("reports a new one though a line that masks alike is removed elsewhere", async () => {
    const head = { "a.py": "x = 1\n", "b.py": line("7iO") };
    expect(await found({ "a.py": line("9eU") }, head)).toMatchObject([{ path: "b.py" }]);
  });

  it("reports a private key that begins like the one it replaces, and not one that moved", async () => {
    const row = (seed: string) => createHash("sha384").update(seed).digest("base64");
    const edge = (word: string) => `-----${word} OPENSSH ${"PRIVATE"} KEY-----`;
    const key = (seed: string) => [edge("BEGIN"), row("type"), row(seed), row(seed + seed), edge("END"), ""].join("\n");
    expect(await found({ id: key("a") }, { id: key("b") })).toMatchObject([{ fromLine: 3, severity: "critical" }]);
    expect(await found({ id: key("a"), keys: "#\n" }, { id: "#\n", keys: key("a") })).toEqual([]);
  });

  it("takes test code inside a source file for a test, and no more than that", async () => {
    const key = '"q7Xv2LmP9sKd4RtY8wBn3HcZ"';
    const tests = {
      "a.rs": `#[cfg(test)]\nmod tests {\n    fn a() { let api_key = ${key}; }\n}\n`,
      "b.rs": `#[cfg(test)]\nconst API_KEY: &str = ${key};\n`,
      "c.rs": `/// \`\`\`\n/// let api_key = ${key};\n/// \`\`\`\n`,
      "a.zig": `test "signs in" {\n    const api_key = ${key};\n}\n`,
      "a.ts": `if (import.meta.vitest) {\n  go({ apiKey: ${key} });\n}\n`,
      "a.py": `def test_login():\n    go(api_key=${key})\n`,
      "b.py": `"""\n>>> go(api_key=${key})\n"""\n`,
    };
    const secrets = async (files: Record<string, string>) =>
      (await found({}, files)).filter(({ ruleId }) => ruleId === "secret").map(({ path }) => path);
    expect(await secrets(tests)).toEqual([]);
    const followed = Object.entries(tests).map(([path, text]) => [path, `${text}real_api_key = ${key};\n`]);
    expect(await secrets(Object.fromEntries(followed))).toEqual(Object.keys(tests).sort());
  });

  it("leaves a provider's token in a test to the model", async () => {
    const { change } = await changeOf({}, { "a.py": `def test_login():\n    return dict(${line("9eU")})\n` });
    expect(await groundingOf(await contextFor(change))).toMatchObject({ findings: [], leads: [{ ruleId: "secret" }] });
  });
});
