import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

const checkout = fileURLToPath(new URL("..", import.meta.url));

/** Packs a clean clone in `folder`, so that nothing uncommitted or left over gets in. */
export async function packLastCommit(folder: string): Promise<{ clone: string; tarball: string }> {
  const clone = join(folder, "clone");
  await execa("git", ["clone", "--quiet", checkout, clone]);
  symlinkSync(join(checkout, "node_modules"), join(clone, "node_modules"));
  const { stdout } = await execa("npm", ["pack", "--loglevel=error", "--pack-destination", folder], { cwd: clone });
  return { clone, tarball: join(folder, stdout.split("\n").at(-1) as string) };
}
