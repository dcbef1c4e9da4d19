import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Makes `folder` a repository whose checked-out branch holds the change in examples/shop. */
export function createExample(folder: string): void {
  const settings = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args: string[]) => execFileSync("git", [...settings, ...args], { cwd: folder });
  const commit = (version: string, message: string) => {
    cpSync(fileURLToPath(new URL(`../examples/shop/${version}`, import.meta.url)), folder, { recursive: true });
    git("add", "-A");
    git("commit", "-q", "--no-verify", "-m", message);
  };
  git("init", "-q", "-b", "main");
  commit("before", "Open the shop");
  git("checkout", "-q", "-b", "euros");
  commit("after", "Show prices in euros too, and tidy up shipping and stock");
}
