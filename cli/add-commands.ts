import { readdirSync } from "node:fs";
import type { Command } from "commander";

/**
 * Each module in the folder exports `register(parent)`. It imports the product only inside its action,
 * which keeps `--help` quick.
 */
export async function addCommands(parent: Command, folder: URL): Promise<void> {
  const files = readdirSync(folder).filter((file) => /^[\w-]+\.[jt]s$/.test(file));
  const modules = await Promise.all(files.sort().map((file) => import(new URL(file, folder).href)));
  for (const { register } of modules) await register(parent);
}
