import { expect, it, onTestFinished } from "vitest";
import { type Files, repoWithBranch } from "../../../testing/repo.js";
import { openChange } from "../../repo/index.js";
import { runChecks } from "../ground.js";
import { contextFor } from "../testing/hits.js";
import { pastSecrets } from "./past.js";

const line = (tail: string) => `KEY = "${["AKIA", "Q7ZT4MXW9RBV", tail].join("")}"\n`;
const [key, otherKey, clean] = [line("2KLD"), line("8HNC"), 'KEY = os.environ["KEY"]\n'];

async function foundIn(repo: string) {
  const change = await openChange({ repo, base: "main", head: "topic" });
  onTestFinished(() => change.close());
  const context = await contextFor(change);
  const { findings, failures } = (await runChecks(context, [pastSecrets])).grounding;
  expect([failures, JSON.stringify(findings).includes("AKIA")]).toEqual([[], false]);
  return findings;
}

it.each<[string, Files, Files[], number[]]>([
  ["is replaced by a variable", {}, [{ "a.py": key }, { "a.py": clean }], [0]],
  ["goes with its file, after an edit", {}, [{ "a.py": key }, { "a.py": `${key}x = 1\n` }, { "a.py": null }], [0]],
  [
    "is replaced by another that looks the same when masked",
    {},
    [{ "a.py": key }, { "a.py": otherKey }, { "a.py": clean }],
    [0, 1],
  ],
  ["briefly replaced an older one", { "a.py": key }, [{ "a.py": otherKey }, { "a.py": key }], [0]],
  ["is still there, for the other check to find", {}, [{ "a.py": key }, { "a.py": `x = 1\n${key}` }], []],
  ["was in the base", { "a.py": key }, [{ "a.py": `${key}x = 1\n` }, { "a.py": clean }], []],
  ["was in the base, in a file that moved", { "a.py": key }, [{ "a.py": null, "b.py": key }, { "b.py": clean }], []],
])("when a key %s", async (_, base, [first, ...later], commits) => {
  const repo = repoWithBranch(base, first);
  const ids = [repo.git("rev-parse", "HEAD").trim(), ...later.map((files) => repo.commit(files))];
  const findings = await foundIn(repo.dir);
  expect(findings.map(({ commit }) => ids.indexOf(commit)).sort()).toEqual(commits);
  for (const finding of findings) {
    expect(finding).toMatchObject({
      ruleId: "secret",
      severity: "critical",
      evidence: [{ quote: 'KEY = "__MASKED_SECRET__"' }],
    });
  }
});

it("finds one that a merge commit brought in by itself", async () => {
  const repo = repoWithBranch({}, { "a.py": clean });
  repo.git("checkout", "-q", "main");
  repo.commit({ "b.py": "x = 1\n" });
  repo.git("checkout", "-q", "topic");
  repo.git("merge", "--no-commit", "main");
  const merge = repo.commit({ "né w.py": key });
  repo.commit({ "né w.py": null });
  expect(await foundIn(repo.dir)).toMatchObject([{ commit: merge, path: "né w.py" }]);
});
