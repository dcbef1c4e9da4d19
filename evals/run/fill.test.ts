import { expect, it } from "vitest";
import { inScratchFolder } from "../../util/index.js";
import { fillRun } from "./fill.js";
import { startRun } from "./folder.js";

const model: any = { name: "small", info: async () => ({}) };
const system = { label: "plain", review: async () => ({ comments: [], failures: [] }) };
const fill = (folder: string, trustModel?: boolean) =>
  fillRun("aacr", [], () => Promise.reject(), { folder, system, model, trustModel, log() {} });

it.each([
  [undefined, true, "without"],
  [true, undefined, "with"],
])("does not resume a run whose trust was %s with %s", (first, second, word) =>
  inScratchFolder(async (folder) => {
    await fill(folder, first);
    await expect(fill(folder, second)).rejects.toThrow(`holds a run ${word} --trust-model`);
    expect(await fill(folder, first)).toBe(true);
  }),
);

it("resumes a folder that does not say whether its model was trusted", () =>
  inScratchFolder(async (folder) => {
    await startRun(folder, { suite: "aacr", system: "plain", model: "small" }, []);
    expect(await fill(folder, true)).toBe(true);
  }));
