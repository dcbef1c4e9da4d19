import { join } from "node:path";
import { expect, it } from "vitest";
import { operatorConfigSchema } from "../../policies/index.js";
import { writeFiles } from "../../testing/repo.js";
import { inScratchFolder } from "../../util/index.js";
import { fillRun } from "./fill.js";
import { startRun } from "./folder.js";
import { product } from "./product.js";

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

it("resumes a run of the product by what its rule texts say, wherever they are kept", () =>
  inScratchFolder(async (folder) => {
    const fillWith = (file: string, text: string) => {
      writeFiles(folder, { [file]: JSON.stringify({ "misra-c2012-14.4": text }) });
      const operator = operatorConfigSchema.parse({ analyzers: { ruleTexts: [join(folder, file)] } });
      const system = product({ operator, withModel: false });
      return fillRun("aacr", [], () => Promise.reject(), { folder, system, log() {} });
    };
    await fillWith("a.json", "Conditions are boolean.");
    expect(await fillWith("b.json", "Conditions are boolean.")).toBe(true);
    await expect(fillWith("a.json", "Compare with zero.")).rejects.toThrow("holds a run with other rule texts");
  }));
