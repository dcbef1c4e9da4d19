import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { mountedCache } from "../../sandbox/mounts.js";
import { findProgram } from "../../sandbox/programs.js";
import { capturesOf, goModuleCache, goModuleFolder, goOffline } from "../../symbols/index.js";
import type { RunLanguage, TestResult } from "./types.js";

/** With an empty cache, Go first compiles its whole standard library. It must be able to write to the cache. */
const linkBuilt = 'export GOCACHE=/tmp/go-build; [ -z "$BUILT" ] || cp -Rs "$BUILT" $GOCACHE; rm -f $GOCACHE/trim.txt';

function results(output: string): TestResult[] {
  const printed = new Map<string, string>();
  return output.split("\n").flatMap((line) => {
    const { Action: action, Test: name, Output: text } = /^\{.*\}$/.test(line) ? JSON.parse(line) : ({} as never);
    if (/^\s+\S+\.go:\d+|^panic:/.test(text)) printed.set(name, (printed.get(name) ?? "") + text);
    if (!name || (action !== "pass" && action !== "fail")) return [];
    if (action === "pass") printed.delete(name);
    // A test fails for the same cause as its subtests, which end first.
    const causes = [...printed].flatMap(([test, lines]) => (`${test}/`.startsWith(`${name}/`) ? lines : []));
    return { name, failure: action === "fail" ? causes.join("") || "failed" : undefined };
  });
}

export const go: RunLanguage = {
  name: "Go",
  files: /\.go$/,
  async install(_, project) {
    if (!(await findProgram("go"))) return undefined;
    const folders = [
      ...project.mounts.map((mount) => mountedCache([mount], goModuleFolder) ?? mount),
      ...[goModuleCache, ".cache/go-build"].flatMap((folder) => (project.home ? join(project.home, folder) : [])),
    ];
    const [modules = "", built = ""] = ["cache/download", "trim.txt"].map((mark) =>
      folders.find((folder) => existsSync(join(folder, mark))),
    );
    const env = { ...goOffline(modules), BUILT: built };
    return { programs: ["go"], mounts: [modules, built].filter(Boolean), env };
  },
  tests: {
    declared: /^\s*func Test/m,
    command({ text }) {
      const names = capturesOf(text, /^func (Test\w+)\(/gm);
      return names.length
        ? `${linkBuilt}; cd "$(dirname "$1")" && go test -json -count=1 -vet=off -run '^(${names.join("|")})$' .`
        : undefined;
    },
    results,
    sharesPackage: (test, source) => posix.dirname(test) === posix.dirname(source),
  },
};
