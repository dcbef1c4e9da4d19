import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { changeOf } from "../../../testing/change.js";
import { scratchFolder, writeFiles } from "../../../testing/repo.js";
import { libraryTools } from "./library.js";

async function project(installed, tracked = {}) {
  const { repo, change } = await changeOf(tracked, { "app/main.txt": "x\n" });
  repo.write(installed);
  const [tool] = libraryTools(change);
  return {
    repo,
    tool,
    find: async (name, library) => (await tool.run({ name, library }, new AbortController().signal)).text,
  };
}

test("shows a definition with its documentation, from npm and from a virtual environment", async () => {
  const { find } = await project({
    "node_modules/@acme/wait/lib/index.js":
      "const x = 1;\n/** In seconds. */\nexport function pause(time) {\n  return time * 1000;\n}\n",
    "app/.venv/pyvenv.cfg": "",
    "app/.venv/lib/python3.12/site-packages/web/client.py":
      "class Pool:\n    def get(self):\n        pass\n\nclass Client:\n    def get(self):\n        return None\n",
  });
  expect(await find("pause", "@acme/wait/sub")).toBe(
    "wait/lib/index.js (a library's)\n2 /** In seconds. */\n3 export function pause(time) {\n4   return time * 1000;\n5 }",
  );
  expect(await find("Client.get", "web.client")).toMatch(/^web\/client.py .*\n6 def get\(self\):\n7 {5}return None/);
  expect(await find("absent", "web")).toBe("web has no definition of absent.");
});

test("shows the documentation that stands above a decorator", async () => {
  const { find } = await project({
    "node_modules/kit/index.ts": "export class Kit {\n  /** In seconds. */\n  @logged\n  pause(time) {}\n}\n",
  });
  expect(await find("pause", "kit")).toContain("In seconds.");
});

test("takes from Go's and Cargo's caches the version that the project names", async () => {
  const home = scratchFolder();
  vi.stubEnv("HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  writeFiles(home, {
    "go/pkg/mod/example.com/!acme/kit@v1.0.0/log/log.go": "package log\n\nfunc Print() int { return 1 }\n",
    "go/pkg/mod/example.com/!acme/kit@v1.2.0/log/log.go": "package log\n\nfunc Print() int { return 2 }\n",
    ".cargo/registry/src/index/my-crate-0.3.0/src/lib.rs": "pub fn run() -> u8 { 3 }\n",
  });
  const { find } = await project(
    {},
    {
      "go.mod": "module app\n\nrequire example.com/Acme/kit v1.2.0\n",
      "Cargo.lock": '[[package]]\nname = "my-crate"\nversion = "0.3.0"\n',
    },
  );
  expect(await find("log.Print", "example.com/Acme/kit/log")).toContain("return 2");
  expect(await find("run", "my_crate::run")).toContain("{ 3 }");
});

test("reads nothing outside the places for libraries, and is not served without one", async () => {
  const outside = scratchFolder();
  writeFiles(outside, { "canary.js": "function canary() {}\n" });
  const { repo, find } = await project({
    "node_modules/a/index.js": "",
    "private/canary.js": "function canary() {}\n",
  });
  symlinkSync(outside, join(repo.dir, "node_modules/linked"));
  symlinkSync(join(outside, "canary.js"), join(repo.dir, "node_modules/a/canary.js"));
  for (const library of ["linked", "..", "@x/../../private"])
    await expect(find("canary", library)).rejects.toThrow("not installed");
  expect(await find("canary", "a")).toContain("no definition");
  expect((await project({})).tool).toBeUndefined();
});
