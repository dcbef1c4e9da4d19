import { splitLines } from "../../repo/index.js";
import { wrongAmong } from "../rule-examples.js";
import { faultLine, linters } from "./linters.js";
import { entryFor, lintRules, ruleOf } from "./rules.js";
import { lint } from "./run.js";

/** Each rule of the bundled linters, with a way to list the examples that it gets wrong. */
export const lintedRules = () =>
  linters.flatMap((linter) => {
    const inputs = (codes: string[]) => codes.map((text) => ({ path: linter.exampleFile, text }));
    const all = lintRules(linter).flatMap(({ examples }) => [...examples.invalid, ...examples.valid]);
    return lintRules(linter).map((entry) => ({
      ...ruleOf(entry),
      examples: entry.examples,
      async failedExamples(): Promise<string[]> {
        // All in one run, whose results the other rules then find stored.
        const results = await lint(linter, inputs(all));
        const isReported = (code: string) =>
          results[all.indexOf(code)]?.some(
            (message) => entryFor(linter, message, splitLines(code)[faultLine(message) - 1] ?? "") === entry,
          );
        return wrongAmong(entry.examples, isReported);
      },
    }));
  });
