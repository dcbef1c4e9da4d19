import type { Check, CheckContext, CheckResult } from "../types.js";
import { buildRule } from "./build/rule.js";
import { lintable } from "./programs.js";
import { misraRule, misraSummaries, wantsMisra } from "./rule-texts.js";

export { headersOf } from "./linters/cppcheck.js";
export { installedAnalyzers } from "./programs.js";

/** Most reviews need none of these, so each is loaded when it has work. */
const when =
  (isWanted: (context: CheckContext) => unknown, load: () => Promise<Check["run"]>) =>
  async (context: CheckContext): Promise<CheckResult> =>
    isWanted(context) ? (await load())(context) : { hits: [] };

export const outsideChecks: Check[] = [
  {
    name: "report import",
    rules: () => [],
    run: when(
      ({ reports }) => reports?.length,
      async () => (await import("./reports/import.js")).importReports,
    ),
  },
  {
    name: "installed analyzers",
    rules: (policy) => (wantsMisra(policy) ? [...misraSummaries().keys()].flatMap((id) => misraRule(id) ?? []) : []),
    run: when(
      ({ change }) => change.files.some(({ path }) => Object.values(lintable).some((files) => files.test(path))),
      async () => (await import("./linters/check.js")).runLinters,
    ),
  },
  {
    name: "operator's analyzers",
    rules: () => [],
    run: when(
      ({ operator }) => operator.analyzers.commands.length,
      async () => (await import("./linters/commands.js")).runCommands,
    ),
  },
  {
    name: "build",
    rules: () => [buildRule],
    run: when(
      ({ build }) => build,
      async () => (await import("./build/check.js")).checkBuild,
    ),
  },
];
