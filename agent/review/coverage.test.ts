import { expect, it } from "vitest";
import { openChange } from "../../mcp-servers/repo/index.js";
import { languages } from "../../mcp-servers/symbols/index.js";
import { configSchema } from "../../policies/index.js";
import { repoWithBranch } from "../../testing/repo.js";
import { sortFiles } from "./coverage.js";

it("leaves UTF-16 source of every language unreviewed, and skips only what is no source", async () => {
  const endings = [...Object.values(languages).flatMap(({ extensions }) => extensions), "vue", "sh", "yml"];
  const wide = Buffer.from("\uFEFFtotal = 1\n", "utf16le");
  const sources = Object.fromEntries(endings.map((ending) => [`a.${ending}`, wide]));
  const { dir } = repoWithBranch(
    { "mended.cs": wide, "gone.ps1": Buffer.from("\uFEFFexit\n", "utf16le") },
    { ...sources, "a.bin": wide, "mended.cs": "class A {}\n", "gone.ps1": null },
  );
  const change = await openChange({ repo: dir });
  const { files, toRead } = await sortFiles(change, configSchema.parse({})).finally(() => change.close());

  const unreviewed = files.filter(({ status, reason }) => status === "unreviewed" && reason?.includes("UTF-8"));
  expect(unreviewed.map(({ path }) => path)).toEqual(Object.keys(sources).sort());
  expect(files).toContainEqual({ path: "a.bin", status: "skipped", reason: "binary" });
  expect(files).toContainEqual({ path: "gone.ps1", status: "skipped", reason: "binary" });
  expect(toRead.map(({ path }) => path)).toEqual(["mended.cs"]);
});
