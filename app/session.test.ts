import { mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { operatorConfigSchema } from "../policies/index.js";
import { inScratchFolder } from "../util/index.js";
import { modelOptions } from "./session.js";

test("only a name that is clearly a file's passes over the configured server", () =>
  inScratchFolder(async (home) => {
    const [file, folder] = [join(home, "qwen"), join(home, "served")];
    writeFileSync(file, "");
    mkdirSync(folder);
    const operator = operatorConfigSchema.parse({ model: { url: "http://127.0.0.1:8080" } });
    const goesToServer = (name) => Boolean(modelOptions(home, operator, { name }).url);
    expect(["a.GGUF", "hf:a/b/c.gguf", file, `./${relative(".", file)}`].filter(goesToServer)).toEqual([]);
    const served = ["qwen3.5:9b", "Qwen/Qwen3.5-9B", folder, join(file, "below"), "package.json", "app/session.ts"];
    expect(served.filter(goesToServer)).toEqual(served);
  }));
