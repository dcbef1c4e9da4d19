// `node install.mjs [BIN-FOLDER]` in an unpacked bundle: links the command and chooses the bundled model.
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { operatorConfigPath } from "./dist/app/session.js";
import { home } from "./dist/cli/environment.js";

const root = fileURLToPath(new URL(".", import.meta.url));
const bin = resolve(process.argv[2] ?? join(homedir(), ".local/bin"));
const link = join(bin, "proofmark");
mkdirSync(bin, { recursive: true });
rmSync(link, { force: true });
symlinkSync(join(root, "dist/cli/main.js"), link);
console.log(`Linked ${link} to ${root}, which must stay in place.`);

const [weights] = readdirSync(join(root, "model")).sort();
if (weights) {
  const name = join(root, "model", weights);
  const config = operatorConfigPath(home());
  if (existsSync(config)) {
    console.log(`Kept ${config}. To use the bundled model, set model.name there to ${name}`);
  } else {
    mkdirSync(home(), { recursive: true, mode: 0o700 });
    writeFileSync(config, `${JSON.stringify({ model: { name } }, null, 2)}\n`, { mode: 0o600 });
    console.log(`Chose the bundled model in ${config}.`);
  }
}
