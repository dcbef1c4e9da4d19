import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { proofmark } from "../../testing/cli.js";
import { startModelServer } from "../../testing/model-server.js";
import { reference, shopDataset } from "../testing/dataset.js";
import { areaUnderCurve, filterSummary } from "./score.js";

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

it("puts the dataset's comments and the twins' claims to the real filter, unlabelled and once", async () => {
  const { folder, entries, save, flags } = shopDataset();
  save("negative", [{ ...entries[0], comments: [reference("This is not thread safe.", 2)] }]);
  const server = await startModelServer(({ messages }) => {
    const claims = messages
      .at(-1)!
      .content.split("is each claim true?")[1]!
      .match(/^\d+\. .*/gm)!;
    return { verdicts: claims.map((claim) => (claim.includes("not thread safe") ? "no" : "yes")) };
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
    expect(claims.map(({ group }: any) => group).sort()).toEqual(["accepted", "accepted", "false", "rejected", "true"]);
    const kept = (group: string) =>
      claims.filter((claim: any) => claim.group === group).map(({ confidence }: any) => confidence);
    expect([kept("accepted"), kept("rejected")]).toEqual([[0.9, 0.9], [0.05]]);
    asked.push(server.requests.length);
  }
  expect(asked[1]).toBe(asked[0]);
  expect(JSON.stringify(server.requests)).toContain("not thread safe");
  expect(JSON.stringify(server.requests)).not.toMatch(/rejected|accepted|twin/);
});
