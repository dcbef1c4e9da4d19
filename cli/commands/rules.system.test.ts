import { expect, it } from "vitest";
import { proofmark } from "../../testing/cli.js";
import { createRepo, scratchFolder } from "../../testing/repo.js";

it("lists and explains rules outside a repository", async () => {
  const cwd = scratchFolder();
  expect((await proofmark(["rules"], { cwd })).stdout).toMatch(/^unused-import +low +certain +An import is not used$/m);
  expect((await proofmark(["rules", "explain", "c/gets"], { cwd })).stdout).toMatch(
    /CWE-242[\s\S]*Reported:\n.*gets\(line\)/,
  );
  expect(await proofmark(["rules", "explain", "c/get"], { cwd })).toMatchObject({
    exitCode: 2,
    stderr: 'proofmark: there is no rule "c/get"; the nearest is "c/gets"',
  });
  expect((await proofmark(["rules", "explain", "memleak"], { cwd })).stderr).toContain("that analyzer's manual");
});

it("tests a team's rule before it is committed", async () => {
  const repo = createRepo();
  repo.commit({ ".proofmark/config.json": '{"rules": {"team/*": "off"}}' });
  const run = (...args: string[]) => proofmark(["rules", ...args, "--repo", repo.dir]);
  const write = (example: string) =>
    repo.write({
      ".proofmark/rules/a.yml": `id: team/a\nlanguage: js\nrule: { pattern: alert($A) }\nexamples: { invalid: ${example} }\n`,
    });
  write("alert(1)");
  expect(await run("test", "team/a")).toMatchObject({
    exitCode: 0,
    stdout: "1 passed, 0 failed (1 of the team's own)",
  });
  expect(JSON.parse(String((await run("list", "team/a", "--format", "json")).stdout))).toMatchObject([
    { severity: "off" },
  ]);
  write("warn(1)");
  expect(await run("test", "team/a")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("misses the invalid example"),
  });
});

it("does not take a repository that git refuses for none, which would skip the team's rules", async () => {
  const repo = createRepo();
  repo.commit({ "a.txt": "a\n" });
  const result = await proofmark(["rules", "test"], { cwd: repo.dir, env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" } });
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("git cannot open") });
});
