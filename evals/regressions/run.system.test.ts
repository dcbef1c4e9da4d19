import { expect, test } from "vitest";
import { sandboxed } from "../../mcp-servers/analyzers/outside/testing/context.js";
import { operatorConfigSchema } from "../../policies/index.js";
import { createRepo, scratchFolder } from "../../testing/repo.js";
import { runRegressions } from "./run.js";
import { regressionSummary } from "./summary.js";

test.runIf(sandboxed("node"))(
  "a case that could not run is a gap, and is run again in its own run's folder",
  async () => {
    const repo = createRepo();
    const parent = repo.commit({ "a.mjs": "export const half = (n) => n / 2;\n" }, "Start");
    const commit = repo.commit({ "a.mjs": "export const half = (n) => n >> 1;\n" }, "Simplify half");
    const cases = [{ kind: "twin", source: "a", repo: repo.dir, commit, parent, subject: "" }];
    const options = { folder: scratchFolder(), operator: operatorConfigSchema.parse({}), log() {} };
    const counts = ({ tables }) => tables[0].rows[0].slice(1, -1);

    const operator = { ...options.operator, runs: { ...options.operator.runs, seconds: 0 } };
    const failed = regressionSummary(await runRegressions(cases, { ...options, operator }));
    expect(counts(failed)).toEqual(["1", "0", "0", "1"]);
    expect(failed.notes[0]).toMatch(/^twin-a-\w+ is incomplete: Not run: half/);
    expect(counts(regressionSummary(await runRegressions(cases, options)))).toEqual(["1", "1", "0", "0"]);

    const model = { name: "other", info: async () => ({}) };
    await expect(runRegressions(cases, { ...options, model })).rejects.toThrow("holds another run");
  },
  60_000,
);
