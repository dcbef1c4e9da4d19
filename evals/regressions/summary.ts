import { groupBy, median } from "../../util/index.js";
import type { Summary } from "../report/summary.js";
import { idOf, isGap, type RegressionResult } from "./run.js";

export function regressionSummary(results: RegressionResult[]): Summary {
  const rows = [...groupBy(results, ({ kind, source }) => `${kind}s of ${source}`)].map(([name, group]) => {
    const having = (key: "behaviour" | "findings") => group.filter((result) => result[key].length).length;
    const seconds = median(group.map((result) => result.seconds)) ?? 0;
    const gaps = group.filter(isGap).length;
    return [name, group.length, having("behaviour"), having("findings"), gaps, seconds.toFixed(1)].map(String);
  });
  return {
    title: "What runs show",
    tables: [{ head: ["", "Cases", "With a difference", "With a finding", "Incomplete", "Median seconds"], rows }],
    notes: [
      ...results.filter(isGap).map((gap) => `${idOf(gap)} is incomplete: ${gap.notes.join(" ")}`),
      "Whether a difference is the bug's own takes reading. Each case's file holds its diff and its differences.",
    ],
  };
}
