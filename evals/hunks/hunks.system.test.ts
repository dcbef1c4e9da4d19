import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ModelError } from "../../agent/model/index.js";
import { installed } from "../../testing/installed.js";
import { createRepo, scratchFolder } from "../../testing/repo.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { evaluateHunks, loadHunks } from "./index.js";
import { scoreHunks } from "./score.js";

it("counts a rule that grew in one hunk even when it shrank in another", () => {
  const rest = { linesChanged: 3, requests: 1, tokens: 10, badReplies: 0, code: "" };
  const scores = scoreHunks([
    { before: ["a", "a", "b"], after: ["b"], firstFeedbackSeconds: 2, ...rest },
    { before: ["c"], after: ["a", "c"], ...rest },
  ]);
  expect(scores).toMatchObject({
    ...{ violations: 4, introduced: 1, reduction: 0.5, netReduction: 0.25, ruleCoverage: 1 / 3 },
    ...{ rulesIntroduced: 1 / 3, linesPerViolation: 3, medianFirstFeedbackSeconds: 2 },
  });
});

it.runIf(installed("cppcheck"))("seeds from a pinned commit, patches rule by rule, and resumes", async () => {
  const repo = createRepo();
  const source = "static int f(int n) {\n  if (n) {\n    return 1;\n  }\n  return 0;\n}\n";
  const commit = repo.commit({ "a.c": `static int g(void) { return 0; }\n${source}` });
  repo.commit({ "a.c": null });
  const folder = scratchFolder();
  const log = () => {};
  const hunks = await loadHunks(folder, { sources: [`${repo.dir}@${commit}`], count: 1, seed: 1 }, log);
  expect(hunks).toMatchObject([{ commit, path: "a.c", fromLine: 2, toLine: 7 }]);
  expect(await loadHunks(folder, { sources: [], count: 1, seed: 1 }, log)).toEqual(hunks);
  await expect(loadHunks(folder, { sources: [], count: 1, seed: 2 }, log)).rejects.toThrow("use another --out");

  const texts = join(scratchFolder(), "texts.json");
  writeFileSync(texts, '{"misra-c2012-14.4": "Conditions are boolean."}');
  const run = (model) =>
    evaluateHunks(hunks, { folder, model, variants: ["full"], concurrency: 2, ruleTexts: [texts], log });
  const down = scriptedModel(() => Promise.reject(new ModelError("unavailable", "down")));
  await expect(run(down)).rejects.toThrow("down");

  const said = { why: "", cites: [3], fix: "", dispute: "" };
  const replies = [
    { ...said, from: 3, to: 3, code: "  if (n != 0U) {" },
    { from: 3, to: 3, code: "  if (n != 0) {" },
  ];
  const scores = await run(scriptedModel((_, call) => replies[call] ?? "not JSON"));
  expect(scores.full).toMatchObject({ violations: 2, reduction: 0.5, introduced: 0, requests: 5, badReplies: 1 });
  expect(await run(down)).toEqual(scores);

  writeFileSync(texts, '{"misra-c2012-14.4": "Compare with zero."}');
  await expect(run(down)).rejects.toThrow("holds a run with other rule texts");
});
