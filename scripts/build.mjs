// Compiles the source and puts prompts and rule packs beside it, so code finds its data by a relative URL
// whether it runs from the source or from dist/.
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";

const out = process.argv[2] ?? "dist";
const { status } = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "--outDir", out], {
  stdio: "inherit",
});
for (const folder of ["prompts", "policies", "evals", "bot"]) {
  cpSync(folder, join(out, folder), { recursive: true, filter: (path) => !/\.ts$|\b(testing|fixtures)$/.test(path) });
}
chmodSync(join(out, "cli/main.js"), 0o755);
process.exit(status ?? 1);
