import { operands } from "../../../../util/index.js";
import { addedLines, type ChangedFile, type Snapshot } from "../../../repo/index.js";
import type { CheckContext } from "../../types.js";
import type { lintable } from "../programs.js";
import type { Report } from "../reports/types.js";
import { isMisraRule } from "../rule-texts.js";
import { changedFunctionsOnly, headersOf, macrosEnabling, misraAddon, needsWholeProgram } from "./cppcheck.js";

/** One run of a linter. The change's own linter settings are never among the files. */
export interface Invocation {
  args: string[];
  /** More files that it reads. */
  support?: string[];
  /** Stands in for the text of its one file. */
  text?: string;
}

export interface Linter {
  name: keyof typeof lintable;
  /** Matches a report that it may have written, and a command that runs it. */
  sign: RegExp;
  /** Whether each file gets a process of its own. */
  oneByOne?: boolean;
  /** Whether code can make it read other files of the host, as `#include` does. */
  confined?: boolean;
  /** How to run it on these files of a snapshot, and what to try if it cannot parse them that way. */
  invocations(job: LintJob, snapshot: Snapshot, paths: string[]): Promise<[first: Invocation, fallback?: Invocation]>;
  refine?(report: Report): Report;
}

export interface LintJob {
  program: string;
  files: ChangedFile[];
  context: CheckContext;
  /** The repository's config asks for MISRA, and these are C files. */
  misra: boolean;
}

/** Each is set to look for faults only. Style is the team's own business, and other checks cover unused names. */
export const linters: Linter[] = [
  {
    name: "cppcheck",
    sign: /cppcheck/i,
    oneByOne: true,
    confined: true,
    async invocations({ program, files: [file], context, misra }, snapshot, paths) {
      const addon = misra ? misraAddon(program) : undefined;
      if (misra && !addon) throw new Error("its MISRA addon is not installed");
      const head = (file && (await context.change.head.read(file.path))) ?? "";
      const args = [
        ["--xml", "--quiet", "--inline-suppr", "--max-configs=1", "--enable=warning,portability,information"],
        macrosEnabling(head, file ? [...addedLines(file)] : []).map((macro) => `-D${macro}`),
        addon ? ["--enable=style", `--addon=${addon}`] : [],
        !misra && /\.h$/i.test(file?.path ?? "") ? ["--language=c++"] : [],
        operands(paths),
      ].flat();
      const { paths: support, folders } = await headersOf(paths[0] ?? "", snapshot);
      const text = file && !misra ? await changedFunctionsOnly(file, snapshot, context) : undefined;
      // A header may stop with #error for want of the real build's settings.
      const withHeaders = { args: [...folders.map((folder) => `-I${folder}`), ...args], support, text };
      return support.length ? [withHeaders, { args, text }] : [withHeaders];
    },
    refine: (report) => ({
      ...report,
      // The MISRA addon speaks only when style checks are on; cppcheck's own style remarks were not asked for.
      diagnostics: report.diagnostics.filter(({ ruleId, category }) =>
        isMisraRule(ruleId) ? !needsWholeProgram.test(ruleId) : !category,
      ),
    }),
  },
  {
    name: "shellcheck",
    // Its clean report does not name it.
    sign: /shellcheck|<checkstyle/i,
    invocations: async (_job, _snapshot, paths) => [
      {
        // Left out: what depends on sourced files or on the choice of shell, which it is not shown.
        args: [
          ["--norc", "--format=checkstyle", "--severity=warning"],
          ["--exclude=SC1008,SC1071,SC1090,SC1091,SC2034,SC2148,SC2154,SC2155", ...operands(paths)],
        ].flat(),
      },
    ],
  },
];
