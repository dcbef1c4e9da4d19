import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { createExample } from "../scripts/example.js";
import { startModelServer } from "../testing/model-server.js";
import { scratchFolder, writeFiles } from "../testing/repo.js";
import { reviewerReply } from "../testing/reviewer.js";
import { InputError, review } from "./index.js";

const project = fileURLToPath(new URL("..", import.meta.url));

function shop() {
  const repo = scratchFolder();
  createExample(repo);
  return repo;
}

/** Another project that has this one installed. */
function dependent() {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(project, join(cwd, "node_modules/proofmark"));
  return cwd;
}

async function serve(script) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  return server.url;
}

test("the example runs through the package's name, with and without a model", async () => {
  const [cwd, repo] = [dependent(), shop()];
  copyFileSync(join(project, "examples/library.mjs"), join(cwd, "library.mjs"));
  const run = (...args) =>
    execa("node", ["library.mjs", repo, ...args], { cwd, env: { HOME: cwd, XDG_DATA_HOME: cwd } });

  const plain = await run();
  expect(plain.stdout).toMatch(/^shop\/receipt.py:5 .*currency.*\ncomplete, needs-human$/);
  expect(plain.stderr).toBe("ground…");
  const claim = { path: "shop/prices.py", on: "SHIPPING_CENTS if", title: "The branches are swapped" };
  const { stdout } = await run(await serve((request) => reviewerReply(request, [claim])));
  expect(stdout).toContain("shop/prices.py:12 The branches are swapped");
});

test("a dependent project gets the types", async () => {
  const cwd = dependent();
  writeFiles(cwd, {
    "use.mts": `import { review } from "proofmark";
      export const line: number | undefined = (await review({ staged: true })).findings[0]?.fromLine;
      // @ts-expect-error
      await review({ staged: "yes" });`,
  });
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "use.mts"];
  const { stdout, exitCode } = await execa(join(project, "node_modules/.bin/tsc"), flags, { cwd, reject: false });
  expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 0 });
});

test("an abort gives an incomplete review that holds what was found", async () => {
  const controller = new AbortController();
  const url = await serve(() => new Promise(() => controller.abort()));
  const result = await review({ repo: shop() }, { model: { url }, home: scratchFolder(), signal: controller.signal });
  expect(result).toMatchObject({ status: "incomplete", findings: [{ path: "shop/receipt.py" }] });
});

test("bad input rejects with an InputError", async () => {
  const options = { model: false, home: scratchFolder() } as const;
  await expect(review({ repo: shop(), base: "nowhere" }, options)).rejects.toBeInstanceOf(InputError);
});
