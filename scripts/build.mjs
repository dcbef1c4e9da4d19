// Compiles the source and puts prompts and rule packs beside it, so code finds its data by a relative URL
// whether it runs from the source or from dist/.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isTestOnly } from "./test-only.mjs";

const compiler = "node_modules/typescript/bin/tsc";
if (!existsSync(compiler)) {
  // For `npm install --global GIT-URL`, npm 10 and 11 install no development dependencies before they build.
  console.error("The compiler is missing. In a clone, run: npm ci");
  console.error('To install globally from a git URL, run: npm install --global "./$(npm pack --silent GIT-URL)"');
  process.exit(1);
}

const out = process.argv[2] ?? "dist";
const { status } = spawnSync(process.execPath, [compiler, "--outDir", out], {
  stdio: "inherit",
});
const folders = ["prompts", ...JSON.parse(readFileSync("tsconfig.json", "utf8")).include];
for (const folder of folders) {
  cpSync(folder, join(out, folder), { recursive: true, filter: (path) => !path.endsWith(".ts") && !isTestOnly(path) });
}
// The YAML parser would cost a tenth of a review without a model.
const { parse } = await import("yaml");
for (const name of readdirSync("policies/rules").filter((one) => one.endsWith(".yml"))) {
  const pack = parse(readFileSync(join("policies/rules", name), "utf8"));
  writeFileSync(join(out, "policies/rules", name), JSON.stringify(pack, null, 2));
}
// What a deleted source left behind would still be packed.
for (const folder of folders) {
  for (const name of readdirSync(join(out, folder), { recursive: true })) {
    const source = join(folder, name).replace(/\.(d\.ts|js)$/, ".ts");
    if (!existsSync(source)) rmSync(join(out, folder, name), { recursive: true, force: true });
  }
}
const { joinCommand } = await import("./join-command.mjs");
await joinCommand(out);
process.exit(status ?? 1);
