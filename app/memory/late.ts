import { type Review, withWaived } from "../../agent/review/index.js";
import { type Change, splitLines } from "../../mcp-servers/repo/index.js";
import { functionId } from "../../mcp-servers/run/ran.js";
import type { Evidence, Finding } from "../../policies/index.js";
import { once } from "../../util/index.js";

/** What a trusted model read in one review. */
export interface Reading {
  /** A hash of the model and of all but the code that shaped its answers. */
  reader: string;
  /** Every changed file, with its text if the model read it. */
  texts: [path: string, text: string | null][];
  /** The functions in which it found something. */
  faulted: string[];
}

/** Code counts as unchanged when this many lines on each side of it are too: a fault can lie in a guard that went. */
const surroundings = 20;

export const isKeptText = (text?: string): text is string => text !== undefined && text.length <= 1_000_000;

export const functionOf = ({ path, symbol }: Finding): string => functionId(path, symbol ?? "");

export async function readingOf(review: Review, { head }: Change, reader: string): Promise<Reading> {
  const texts = await Promise.all(
    review.coverage.files.map(async ({ path, readBy }): Promise<[string, string | null]> => {
      const text = readBy === "model" ? await head.read(path) : undefined;
      return [path, isKeptText(text) ? text : null];
    }),
  );
  const claims = withWaived(review).filter(({ source }) => source === "model");
  return { reader, texts, faulted: claims.map(functionOf) };
}

/** The claims on code that the model had passed, and that has no tie to an edit since then. */
export async function lateAmong(findings: Finding[], reading: Reading, change: Change): Promise<Finding[]> {
  const late: Finding[] = [];
  const ties = once(async () => (await import("./edits.js")).tiesToEdits(new Map(reading.texts), change));
  const around = async (span: Evidence) => linesAround((await change.head.read(span.path)) ?? "", span);
  for (const finding of findings) {
    if (!(await wasPassed(finding, reading, change))) continue;
    const isTied = await ties();
    if (!isTied(finding, await Promise.all(finding.evidence.map(around)))) late.push(finding);
  }
  return late;
}

/** The marks make the start and the end of the file part of the surroundings. */
const marked = (text: string) => ["\0", ...splitLines(text), "\0"];

const linesAround = (text: string, { fromLine, toLine }: Evidence) =>
  marked(text)
    .slice(Math.max(0, fromLine - surroundings), toLine + surroundings + 1)
    .join("\n");

/** Whether the model had read all that a claim cites, as it is now, and found nothing in that function. */
async function wasPassed(finding: Finding, reading: Reading, change: Change): Promise<boolean> {
  if (finding.source !== "model" || finding.proof || reading.faulted.includes(functionOf(finding))) return false;
  const texts = new Map(reading.texts);
  if (!texts.get(finding.path)) return false;
  const isUnchanged = async (span: Evidence) => {
    const { path, side } = span;
    if (!texts.has(path)) return !change.files.some((file) => file.path === path || file.oldPath === path);
    const [before, now] = [texts.get(path), await change.head.read(path)];
    if (!before || now === undefined || side) return before === now;
    return marked(before).join("\n").includes(linesAround(now, span));
  };
  return (await Promise.all(finding.evidence.map(isUnchanged))).every(Boolean);
}
