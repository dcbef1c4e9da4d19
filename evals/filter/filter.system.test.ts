import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { operatorDefaults } from "../../policies/index.js";
import { proofmark } from "../../testing/cli.js";
import { startModelServer } from "../../testing/model-server.js";
import { scratchFolder } from "../../testing/repo.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { meaningCases } from "../breakage/meaning.js";
import { reference, shopDataset } from "../testing/dataset.js";
import { generatedClaims } from "./claims.js";
import { areaUnderCurve, filterSummary, runFilter } from "./score.js";

it("counts what each setting keeps", () => {
  const claims: any = [
    ...[1, 0.6, 0.4, 0].map((confidence) => ({ group: "accepted", confidence })),
    ...[0.4, 0].map((confidence) => ({ group: "rejected", confidence })),
  ];
  const { rows } = filterSummary({ model: "m", claims, gaps: [] }).tables[0]!;
  expect(rows.map((row) => row.slice(1).map(Number.parseFloat))).toEqual([
    [4, 25, 50, 75],
    [2, 0, 0, 50],
  ]);
  // Of the 8 pairs, 5 are in order and 2 are ties.
  expect(areaUnderCurve([1, 0.6, 0.4, 0], [0.4, 0])).toBe(6 / 8);
});

it.each([
  ["verdicts", 300],
  ["none", undefined],
])("asks for verdicts as a review does when the model thinks before: %s", async (mode, tokens) => {
  const model = scriptedModel(() => ({ verdicts: ["yes"] }), { canThink: true, thinking: { mode, tokens: 300 } });
  const options = { model, trustModel: true, operator: operatorDefaults, folder: scratchFolder(), log() {} };
  await runFilter(generatedClaims(meaningCases().slice(0, 1)), options);
  expect(model.requests.map(({ thinking }) => thinking)).toEqual([tokens]);
});

it("keeps true claims and drops false ones, unlabelled and once, if the model judges by the code it is shown", async () => {
  const { folder, entries, save, flags } = shopDataset();
  save("negative", [{ ...entries[0], comments: [reference("This is not thread safe.", 2)] }]);
  // A case and its twin have the same diff and claim, so only the caller's line tells them apart.
  const evidence = new Map(entries[0]!.comments.map(({ note }) => [note, "const rate = 100"]));
  for (const { claim, broken, baseFiles } of meaningCases()) {
    for (const { path, fromLine } of broken) evidence.set(claim!, baseFiles![path]!.split("\n")[fromLine - 1]!);
  }
  const server = await startModelServer(({ messages }) => {
    const [code, question] = messages.at(-1)!.content.split("is each claim true?");
    const isBorneOut = (claim: string) =>
      [...evidence].some(([text, line]) => claim.includes(text) && code!.includes(line));
    return { verdicts: question!.match(/^\d+\. .*/gm)!.map((claim) => (isBorneOut(claim) ? "yes" : "no")) };
  });
  onTestFinished(server.close);
  const args = [
    "eval",
    "filter",
    ...flags,
    "--limit",
    "1",
    "--out",
    join(folder, "run"),
    "--model-url",
    server.url,
    "--trust-model",
    "--format",
    "json",
  ];
  const asked = [];
  for (const _ of ["first", "resumed"]) {
    const { exitCode, stdout } = await proofmark(args);
    expect(exitCode).toBe(0);
    const { claims } = JSON.parse(String(stdout));
    expect(claims.map(({ group, confidence }: any) => `${group} ${confidence}`).sort()).toEqual([
      "accepted 0.9",
      "accepted 0.9",
      "false 0.05",
      "rejected 0.05",
      "true 0.9",
    ]);
    asked.push(server.requests.length);
  }
  expect(asked[1]).toBe(asked[0]);
  expect(JSON.stringify(server.requests)).toContain("not thread safe");
  expect(JSON.stringify(server.requests)).not.toMatch(/rejected|accepted|twin/);
});
