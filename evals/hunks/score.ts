import { tableMarkdown } from "../../agent/report/index.js";
import { median, sum, unique } from "../../util/index.js";
import type { HunkResult } from "./patch-hunk.js";

const ratio = (part: number, whole: number) => (whole ? part / whole : undefined);

/** Violations are counted for each rule in each hunk, so that a fix in one hunk never hides harm in another. */
export function scoreHunks(results: HunkResult[]) {
  const changes = results.flatMap(({ before, after }) =>
    unique([...before, ...after]).map((rule) => {
      const count = (rules: string[]) => rules.filter((each) => each === rule).length;
      return { rule, was: count(before), removed: count(before) - count(after) };
    }),
  );
  const rules = (some: typeof changes) => new Set(some.map(({ rule }) => rule)).size;
  const improved = changes.filter(({ removed }) => removed > 0);
  const worsened = changes.filter(({ removed }) => removed < 0);
  const violations = sum(changes.map(({ was }) => was));
  const removed = sum(improved.map((each) => each.removed));
  const introduced = sum(worsened.map((each) => -each.removed));
  const waits = results.flatMap(({ firstFeedbackSeconds }) => firstFeedbackSeconds ?? []);
  return {
    hunks: results.length,
    violations,
    removed,
    introduced,
    reduction: ratio(removed, violations),
    netReduction: ratio(removed - introduced, violations),
    ruleCoverage: ratio(rules(improved), rules(changes.filter(({ was }) => was > 0))),
    rulesIntroduced: ratio(rules(worsened), rules(changes)),
    linesPerViolation: ratio(sum(results.map(({ linesChanged }) => linesChanged)), removed),
    medianFirstFeedbackSeconds: median(waits),
    requests: sum(results.map(({ requests }) => requests)),
    badReplies: sum(results.map(({ badReplies }) => badReplies)),
    tokens: sum(results.map(({ tokens }) => tokens)),
  };
}

export type HunkScores = ReturnType<typeof scoreHunks>;

/** A Markdown table with one column for each variant. */
export function scoresTable(scores: Record<string, HunkScores>): string {
  const columns = Object.values(scores);
  const label = (key: string) => key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const figure = (value?: number) => (value === undefined ? "n/a" : Number.isInteger(value) ? value : value.toFixed(3));
  const keys = Object.keys(columns[0] ?? {}) as (keyof HunkScores)[];
  const rows = keys.map((key) => [label(key), ...columns.map((column) => `${figure(column[key])}`)]);
  return tableMarkdown(["", ...Object.keys(scores)], rows);
}
