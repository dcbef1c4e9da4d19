import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { proofmark } from "../../testing/cli.js";
import { startModelServer } from "../../testing/model-server.js";
import { createRepo, scratchFolder } from "../../testing/repo.js";
import { reviewerReply } from "../../testing/reviewer.js";
import { originOf } from "../commits.js";
import { tracedFixes } from "./trace.js";

const rates = (tax, fee) => `def tax(net):\n    return net * ${tax}\n\n\ndef fee(net):\n    return ${fee}\n`;

/** A bug comes in on a merged branch, lines move, and it is fixed. Another "fix" is a new wish. */
function shop() {
  const repo = createRepo();
  repo.commit({ "rates.py": rates("0.2", "1") }, "Start");
  repo.git("checkout", "-q", "-b", "topic");
  repo.commit({ "rates.py": rates("19", "1") }, "Lower the tax");
  repo.commit({ "notes.md": "Tax is lower.\n" }, "Note it");
  repo.git("checkout", "-q", "main");
  repo.git("merge", "-q", "--no-ff", "-m", "Merge pull request #1", "topic");
  const origin = repo.git("rev-parse", "HEAD").trim();
  repo.commit({ "rates.py": `import math\n\n${rates("19", "2")}` }, "Raise the fee");
  repo.commit({ "rates.py": `import math\n\n${rates("0.19", "2")}` }, "Fix the tax, a hundred times too high");
  repo.commit({ "rates.py": `import math\n\n${rates("0.19", "3")}` }, "Fix the fee for next year");
  repo.commit({ "rates.py": `import math\n\n${rates("0.190", "3")}` }, "Fix formatting");
  return { repo, origin };
}

test("a fix is traced to the whole merged change, at the lines that it then had", async () => {
  const { repo, origin } = shop();
  const traces = [];
  for await (const trace of tracedFixes(await originOf(repo.dir), { seed: 1 })) traces.push(trace);
  expect(traces).toHaveLength(2);
  expect(traces.find((trace) => trace.origin.head === origin).lines).toEqual([
    { path: "rates.py", fromLine: 2, toLine: 2 },
  ]);
});

test("the command builds cases that the judge confirms, reviews them with nothing later in view, and counts the caught", async () => {
  const { repo } = shop();
  const reviewer = await startModelServer((request) =>
    reviewerReply(request, [{ path: "rates.py", on: "* 19", title: "Not a fraction" }]),
  );
  const judge = await startModelServer(({ messages, schema }) =>
    schema.properties.mends
      ? { fault: "The rate is a percentage.", mends: messages[0].content.includes("hundred times") ? "yes" : "no" }
      : {
          read: [],
          search: [],
          verdicts: [{ comment: 1, reason: "So it is.", rating: "serious", references: [1], repeats: 0 }],
        },
  );
  onTestFinished(() => [reviewer, judge].forEach((server) => void server.close()));
  const folder = scratchFolder();
  const [cases, out, page] = ["cases", "run", "page.html"].map((name) => join(folder, name));
  const args = [
    "eval",
    "history",
    "--repo",
    repo.dir,
    "--cases",
    cases,
    "--out",
    out,
    "--html",
    page,
    "--model-url",
    reviewer.url,
    "--trust-model",
  ];
  const run = (...more) => proofmark([...args, ...more], { env: { PROOFMARK_HOME: folder } });

  expect(await run()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("needs a judge") });
  const { stdout, exitCode } = await run("--judge-url", judge.url, "--trust-judge");
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/Changes +1\n.*Bugs caught +100\.0%.*Tokens per change/s);
  expect(JSON.stringify(reviewer.requests)).toContain("notes.md");
  expect(JSON.stringify(reviewer.requests)).not.toMatch(/0\.19|hundred times|import math/);
  expect(readFileSync(page, "utf8")).toContain("The rate is a percentage.");
});
