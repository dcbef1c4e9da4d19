import { oneLine } from "../../agent/report/inert.js";
import type { Estimate, Gap, Metric } from "../score/index.js";

/** What the terminal and the page both show. */
export interface Summary {
  title: string;
  tables: Table[];
  notes: string[];
}

export interface Table {
  head: string[];
  rows: string[][];
}

export function figure(estimate: Estimate | undefined, unit: Metric["unit"] = "share", signed = false): string {
  if (!estimate) return "-";
  const digits = unit === "share" ? 1 : Math.abs(estimate.value) >= 100 ? 0 : 2;
  const format = new Intl.NumberFormat("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: signed ? "exceptZero" : "auto",
  });
  const show = (value: number) => format.format(unit === "share" ? value * 100 : value);
  const value = `${show(estimate.value)}${unit === "share" && !signed ? "%" : ""}`;
  // Resampling one case, or cases that all agree, gives an interval of no width, which would pass for certainty.
  return estimate.low === estimate.high ? value : `${value} (${show(estimate.low)} to ${show(estimate.high)})`;
}

export function gapNotes(name: string, gaps: Gap[]): string[] {
  const waiting = gaps.filter(({ status }) => status === "not run").map(({ id }) => id);
  return [
    ...gaps
      .filter(({ status }) => status !== "not run")
      .map(
        ({ id, status, reason }) =>
          `${name}: ${id} ${status === "unbuilt" ? "could not be rebuilt and is left out" : "is incomplete"}: ${reason}`,
      ),
    ...(waiting.length ? [`${name}: ${waiting.length} not run yet and left out: ${waiting.join(", ")}`] : []),
  ];
}

export const wilsonNote = "Brackets hold 95% Wilson intervals.";

export const tokenNote = (source: string): string =>
  `Tokens are those read once (a perfect prefix cache) plus those written, ${source}.`;

export function summaryText({ title, tables, notes }: Summary): string {
  const blocks = tables.map(({ head, rows }) => {
    const lines = [head, ...rows].map((row) => row.map(oneLine));
    const widths = head.map((_, column) => Math.max(...lines.map((row) => row[column]?.length ?? 0)));
    const rule = widths.map((width) => "-".repeat(width));
    const padded = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
    return lines
      .toSpliced(1, 0, rule)
      .map((row) => padded(row).trimEnd())
      .join("\n");
  });
  return `${[oneLine(title), ...blocks, notes.map(oneLine).join("\n")].join("\n\n")}\n`;
}
