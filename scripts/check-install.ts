// Installs the last commit as users do, outside the checkout, and uses each copy. Arguments choose among the ways.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { startFakeForge } from "../bot/testing/fake-forge.js";
import { startModelServer } from "../testing/model-server.js";
import { reviewerReply } from "../testing/reviewer.js";
import { inScratchFolder } from "../util/index.js";
import { chosenFrom } from "./chosen.js";
import { createExample } from "./example.js";
import { packLastCommit } from "./pack.js";
import { isTestOnly } from "./test-only.mjs";

const chosen = chosenFrom(["pack-local", "pack-global", "git-local", "git-global"]);

/** What `npm run` sets would point the installs back at the checkout. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(\w+_)?prefix$/.test(name)),
);

function checkLock(clone: string): void {
  const text = readFileSync(join(clone, "package-lock.json"), "utf8");
  assert(!text.includes('"resolved"'), "the lock file names a registry host");
  const { packages } = JSON.parse(text);
  // Each platform's binary is a package of its own.
  for (const native of ["node-llama-cpp", "oxlint"]) {
    for (const name of Object.keys(packages[`node_modules/${native}`].optionalDependencies)) {
      assert(packages[`node_modules/${name}`], `the lock file lacks ${name}`);
    }
  }
}

async function checkContents(tarball: string): Promise<void> {
  const { stdout: paths } = await execa("tar", ["-tzf", tarball], { lines: true });
  assert.deepEqual(paths.filter(isTestOnly), [], "the package holds test files");
}

async function install(way: string, source: string, folder: string): Promise<string> {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  const isGlobal = way.endsWith("global");
  const where = isGlobal ? ["--global", "--prefix", folder] : [];
  const npm = (...args: string[]) =>
    execa("npm", [...args, "--prefer-offline"], { cwd: folder, env, extendEnv: false, stderr: "inherit" });
  // npm cannot build a package from git during a global install.
  const built = way === "git-global" ? `./${(await npm("pack", "--silent", source)).stdout}` : source;
  await npm("install", ...where, "--no-audit", "--no-fund", built);
  if (!isGlobal)
    await execa("node", ["--input-type=module", "-e", 'import { review } from "proofmark"'], { cwd: folder });
  return join(folder, isGlobal ? "bin" : "node_modules/.bin", "proofmark");
}

async function use(command: string, folder: string): Promise<void> {
  const cwd = join(folder, "shop");
  createExample(cwd);
  async function run(exitCode: number, args: string[], more = {}): Promise<string> {
    const env = { PROOFMARK_HOME: join(folder, "home"), NODE_PATH: "", ...more };
    const result = await execa(command, args, { cwd, env, reject: false, stdin: "ignore" });
    assert.equal(result.exitCode, exitCode, `proofmark ${args.join(" ")}\n${result.message ?? result.stdout}`);
    return result.stdout;
  }

  const model = await startModelServer((request) => reviewerReply(request));
  const forge = await startFakeForge("github");
  try {
    const review = JSON.parse(await run(1, ["review", "--model-url", model.url, "--format", "json"]));
    assert.equal(review.status, "complete");
    assert(review.usage.modelCalls > 0, "no prompt was sent");
    assert(review.findings.some(({ path }: { path: string }) => path === "shop/receipt.py"));

    // Users do not get our `overrides`, so their GitHub client is not the one that the tests run.
    const url = forge.urlOf(await forge.open({ "notes.txt": "A note.\n" }));
    const access = { GITHUB_SERVER_URL: forge.address.url, GITHUB_TOKEN: forge.address.token };
    await run(0, ["review", url, "--no-model", "--post"], access);
    assert(forge.world.statuses.length, "no status was posted");
  } finally {
    model.close();
    await forge.stop();
  }
  // Every pack's examples, and so every grammar and both linters.
  await run(0, ["rules", "test"]);
  await run(0, ["init", "--hook", "none", "--ci", "github"]);
  assert(existsSync(join(cwd, ".github/workflows/proofmark.yml")));
  const page = join(folder, "eval.html");
  const cases = ["--kinds", "meaning", "--limit", "1", "--out", join(folder, "run")];
  await run(0, ["eval", "breakage", ...cases, "--no-model", "--html", page]);
  assert(existsSync(page));
}

await inScratchFolder(async (scratch) => {
  const { clone, tarball } = await packLastCommit(scratch);
  checkLock(clone);
  await checkContents(tarball);
  for (const way of chosen) {
    const folder = join(scratch, way);
    await use(await install(way, way.startsWith("git") ? `git+${pathToFileURL(clone)}` : tarball, folder), folder);
    rmSync(folder, { recursive: true });
    console.log(`${way}: review, a posted review, rules, init and eval work`);
  }
});
