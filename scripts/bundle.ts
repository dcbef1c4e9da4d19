// Builds one archive of the last commit, its dependencies and a model, for machines like this one that have no network.

import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { chmod, copyFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { Command } from "commander";
import { execa } from "execa";
import { findSource, partsOf } from "../agent/model/embedded/source.js";
import { defaultModel, openModel } from "../agent/model/index.js";
import { version } from "../agent/version.js";
import { home, modelChoice } from "../cli/environment.js";
import { hashFiles, inScratchFolder, messageOf } from "../util/index.js";
import { packLastCommit } from "./pack.js";

const command = new Command("npm run bundle --")
  .option("--model <name>", "a Qwen by name, FILE.gguf or hf:USER/REPO/FILE.gguf", defaultModel(undefined).name)
  .option("--no-model", "include no model, for use with a model server")
  .option("--gpu", "include the CUDA and Vulkan builds of llama.cpp")
  .option("--out <dir>", "where to write the archive", ".")
  .parse();
const flags = command.opts<{ model: string | false; gpu?: boolean; out: string }>();

/** Downloads the model if need be, and makes sure that it is whole. */
async function modelFiles(): Promise<string[]> {
  const choice = modelChoice(flags);
  if (!choice) return [];
  const options = { home: home(), ...choice };
  const model = await openModel(options);
  await model.info().finally(model.close);
  return partsOf((await findSource(options)).path);
}

function removeUnwantedEngines(root: string): void {
  const engines = join(root, "node_modules/@node-llama-cpp");
  for (const name of readdirSync(engines)) {
    // npm also installs the builds that a machine could cross-compile for.
    const fits = name.split("-")[1]?.replace("armv7l", "arm") === process.arch;
    if (!fits || (!flags.gpu && /cuda|vulkan/.test(name))) rmSync(join(engines, name), { recursive: true });
  }
}

async function bundle(scratch: string): Promise<string> {
  const models = await modelFiles();
  const { clone, tarball } = await packLastCommit(scratch);
  const name = `proofmark-${version}-${process.platform}-${process.arch}`;
  const root = join(scratch, name);
  mkdirSync(join(root, "model"), { recursive: true });
  await execa("tar", ["-xzf", tarball, "--strip-components=1", "-C", root]);
  cpSync(join(clone, "package-lock.json"), join(root, "package-lock.json"));
  cpSync(join(clone, "scripts/bundle-install.mjs"), join(root, "install.mjs"));
  const only = ["--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"];
  await execa("npm", ["ci", "--prefix", root, ...only], { cwd: root });
  removeUnwantedEngines(root);
  for (const file of models) {
    const target = join(root, "model", basename(file));
    await copyFile(file, target);
    // Downloads are private to their owner, but a bundle may serve all users of a machine.
    await chmod(target, 0o644);
  }

  // Not compressed: most of it is weights, which do not shrink.
  mkdirSync(flags.out, { recursive: true });
  const archive = resolve(flags.out, `${name}.tar`);
  await execa("tar", ["-cf", archive, "-C", scratch, name]);
  writeFileSync(`${archive}.sha256`, `${await hashFiles([archive])}  ${basename(archive)}\n`);
  return archive;
}

try {
  console.log(await inScratchFolder(bundle));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
