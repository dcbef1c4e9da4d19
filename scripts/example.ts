import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createRepo } from "../testing/repo.js";

/** Makes `folder` a repository whose checked-out branch holds the change in examples/shop. */
export function createExample(folder: string): void {
  const { git } = createRepo(folder);
  const commit = (version: string, message: string) => {
    cpSync(fileURLToPath(new URL(`../examples/shop/${version}`, import.meta.url)), folder, { recursive: true });
    git("add", "-A");
    git("commit", "-q", "--no-verify", "-m", message);
  };
  commit("before", "Open the shop");
  git("checkout", "-q", "-b", "euros");
  commit("after", "Show prices in euros too, and tidy up shipping and stock");
}
