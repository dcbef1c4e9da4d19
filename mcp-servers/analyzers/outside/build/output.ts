import { stripVTControlCharacters } from "node:util";
import { uniqueBy } from "../../../../util/index.js";
import { missingTypesCodes } from "../../ambient-types.js";
import type { Diagnostic } from "../reports/types.js";
import { buildRule } from "./rule.js";

const compilerErrors = [
  // Maven
  /^\[ERROR\] (?<path>.+?):\[(?<line>\d+)(?:,\d+)?\] (?<message>.+)$/gm,
  // GCC, Clang, javac, rustc
  /^(?<path>[^:\n]+):(?<line>\d+)(?::\d+)?: (?:fatal )?error(?:\[\w+\])?: (?<message>.+)$/gm,
  // tsc, C#
  /^ *(?<path>[^\n]+?)\((?<line>\d+),\d+\): error (?<message>(?:TS|CS)\d+: .+?)(?: \[.*proj\])?$/gm,
  // Kotlin
  /^(?:e:|\[ERROR\]) (?<path>.+?\.kts?):(?: \()?(?<line>\d+)(?::\d+|, \d+\):?) (?<message>.+)$/gm,
  // Go
  /^(?<path>[^:\n]+\.go):(?<line>\d+):\d+: (?<message>.+)$/gm,
  // Python
  /^ {2}File "(?<path>.+)", line (?<line>\d+)\n(?: {4}.*\n)*(?<message>SyntaxError: .+)$/gm,
  /^Sorry: (?<message>\w+Error: .+) \((?<path>.+), line (?<line>\d+)\)$/gm,
];

/** Narrower than what excuses a test, since a compiler also names `ECONNREFUSED` when the code lacks its header. */
const environmentTrouble = new RegExp(
  [
    "in offline mode|offline mode \\(|could not resolve|could not be resolved|non-resolvable|no cached version",
    "no matching package|failed to download|failed to load source|attempting to make an HTTP request",
    "GOPROXY=off|missing go\\.sum entry|no required module provides|GOTOOLCHAIN=local|error NU1\\d{3}|NETSDK1045",
    `error TS(${missingTypesCodes.join("|")})`,
    // A name in backticks is one that rustc misses in the code.
    "could not find (?!`)",
    "network is unreachable|UnknownHostException: |name resolution|connection refused",
    "(invalid (target|source) release|release version \\d+ not supported)",
    ": (command )?not found$|^make.*: No such file or directory$|cannot find -l",
    "no space left on device|read-only file system|cannot allocate memory|out of memory|OutOfMemoryError: ",
  ].join("|"),
  "i",
);

/** Names a header or package, which may be the change's own file or a dependency that the sandbox lacks. */
const missingFile =
  /fatal error: '?([^:']+)(?:: No such file|' file not found)|TS2307: Cannot find module '([^.][^']*)'/;

interface BuildOutput {
  errors: Diagnostic[];
  /** The lines that blame the network, a dependency or the machine. */
  troubles: string[];
  /** The line that best says why it failed. */
  cause: string;
}

export function readBuildOutput(output: string, isOwnFile: (name: string) => boolean): BuildOutput {
  // Compilers quote source lines, after their number or above a caret. Those may look like messages themselves.
  const lines = stripVTControlCharacters(output)
    .split(/\r?\n/)
    .filter((line, at, all) => !/^\s*\d+ \|/.test(line) && !/^\s*~*\^[~^]*$/.test(all[at + 1] ?? ""))
    .map((line) => line.slice(0, 1000));
  const text = lines.join("\n");
  const matches = compilerErrors.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => match.groups ?? {}));
  const distinct = uniqueBy(matches, (match) => JSON.stringify(match));
  const isTrouble = (line: string) => {
    const name = missingFile.exec(line)?.slice(1).find(Boolean);
    return name ? !isOwnFile(name) : environmentTrouble.test(line);
  };
  // What CMake missed on its way to a finished configuration was optional.
  const configured = lines.findIndex((line) => line.startsWith("-- Build files have been written"));
  return {
    errors: distinct.map(({ path, line, message = "" }) => ({
      ruleId: buildRule.id,
      severity: buildRule.severity,
      message,
      path,
      fromLine: Number(line),
    })),
    troubles: lines.slice(configured + 1).filter(isTrouble),
    cause: lines.find((line) => /error|undefined|fail/i.test(line)) ?? lines.findLast((line) => line.trim()) ?? "",
  };
}
