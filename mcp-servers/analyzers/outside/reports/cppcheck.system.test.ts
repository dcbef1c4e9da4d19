import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { installed } from "../../../../testing/installed.js";
import { scratchFolder, writeFiles } from "../../../../testing/repo.js";
import { misraSummaries } from "../rule-texts.js";
import { parseReport } from "./parse.js";

async function cppcheck(files: Record<string, string>, ...args: string[]) {
  const cwd = scratchFolder();
  writeFiles(cwd, files);
  return (await execa("cppcheck", ["--quiet", ...args, "."], { cwd })).stderr;
}

describe.runIf(installed("cppcheck"))("real cppcheck", () => {
  const files = {
    "a.c": '#include <stdio.h>\nint f(void) {\n  int *p = 0;\n  if ("é" == "b") { int u = 1; }\n  return *p;\n}\n',
    "bad.c": "int g( {\n",
  };

  it.each(["--xml", "--xml-version=3", "--output-format=sarif"])("says the same with %s", async (format) => {
    const text = await cppcheck(files, "--enable=style,missingInclude", "--suppress=constVariablePointer", format);
    const { diagnostics, failures } = parseReport({ name: "report", text });
    expect(diagnostics.map((each) => `${each.fromLine} ${each.ruleId} ${each.severity}`).sort()).toEqual([
      "4 staticStringCompare medium",
      "4 unreadVariable low",
      "5 nullPointer high",
    ]);
    expect(diagnostics.map(({ category }) => category)).not.toContain("security");
    expect(failures).toMatchObject([{ path: "bad.c" }]);
  });

  it("has its escaped bytes read as text", async () => {
    const text = await cppcheck(files, "--enable=warning", "--xml");
    expect(JSON.stringify(parseReport({ name: "report", text }))).toContain("é");
  });

  it("knows the same MISRA guidelines as we do, in the same categories", async () => {
    // cppcheck classifies whatever an addon reports, so this one reports every conceivable number.
    const addon = `import json
for id in [f"c2012-{kind}{a}.{b}" for kind in ("", "dir-") for a in range(1, 25) for b in range(1, 30)]:
    print(json.dumps(dict(file="a.c", linenr=1, column=1, severity="style", message=id, addon="misra", errorId=id)))`;
    const flags = ["--xml", "--enable=style", "--addon=./all.py", "--report-type=misra-c-2012"];
    const text = await cppcheck({ "a.c": "int x;\n", "all.py": addon }, ...flags);
    const theirs = [...text.matchAll(/id="(misra-[^"]+)".*classification="(\w+)"/g)];
    expect(Object.fromEntries([...misraSummaries()].map(([id, { level }]) => [id, level]))).toEqual(
      Object.fromEntries(theirs.map(([, id, level]) => [id, level.toLowerCase()])),
    );
  });
});
