import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Span } from "../../../../policies/index.js";
import { inScratchFolder, lineAt, memoize } from "../../../../util/index.js";
import { readLines, type Snapshot } from "../../../repo/index.js";
import { type Origin, pathResolver } from "./paths.js";
import type { Diagnostic, Report } from "./types.js";

/** A diagnostic with its place in one snapshot. */
export interface Placed extends Span {
  diagnostic: Diagnostic;
  /** The files that it may mean. Unless there is just one, `path` is as the tool wrote it. */
  candidates: string[];
  /** The text of its first line; absent when the snapshot has no such line. */
  code?: string;
  wholeFile: boolean;
  evidence: Span[];
}

export interface PlacedReport {
  placed: Placed[];
  failures: (Report["failures"][number] & { candidates: string[] })[];
}

/** The files that a report lists as read help to tell where its tool ran. */
export const pathsNamedIn = ({ files = [], diagnostics }: Report): string[] => [
  ...files,
  ...diagnostics.flatMap(({ path }) => path ?? []),
];

export async function placeReport(
  report: Report,
  snapshot: Snapshot,
  { files, ...origin }: Origin & { files?: string[] } = {},
): Promise<PlacedReport> {
  const { diagnostics, failures } = report;
  const resolve = pathResolver(files ?? (await snapshot.list()), pathsNamedIn(report), origin);
  const linesOf = memoize((file) => readLines(snapshot, file));
  const placed: Placed[] = [];
  for (const diagnostic of diagnostics) {
    const candidates = diagnostic.path ? resolve(diagnostic.path) : [];
    const file = candidates.length === 1 ? candidates[0] : undefined;
    const lines = file ? await linesOf(file) : [];
    const line =
      diagnostic.fromLine ?? (file && lines.length ? await lineAtOffset(diagnostic, snapshot, file) : undefined);
    // Tools put "unexpected end of file" on the line after the last.
    const fromLine = (line === lines.length + 1 && lines.length) || (line ?? 1);
    placed.push({
      diagnostic,
      candidates,
      path: file ?? diagnostic.path ?? "",
      fromLine,
      toLine: Math.max(fromLine, Math.min(diagnostic.toLine ?? 0, lines.length)),
      code: lines[fromLine - 1],
      wholeFile: line === undefined,
      evidence: (diagnostic.related ?? []).flatMap((step) => {
        const [path, ...others] = resolve(step.path);
        return path && !others.length ? [{ ...step, path }] : [];
      }),
    });
  }
  return { placed, failures: failures.map((each) => ({ ...each, candidates: each.path ? resolve(each.path) : [] })) };
}

/** An offset counts in the real file, with the carriage returns and secrets that a snapshot's text has lost. */
export const realBytes = (snapshot: Snapshot, path: string): Promise<Buffer> =>
  inScratchFolder(async (folder) => {
    await snapshot.writeTo(folder, [path]);
    return readFile(join(folder, path));
  });

async function lineAtOffset({ charOffset, byteOffset }: Diagnostic, snapshot: Snapshot, path: string) {
  if (charOffset === undefined && byteOffset === undefined) return undefined;
  const bytes = await realBytes(snapshot, path);
  if (charOffset !== undefined) return lineAt(new TextDecoder().decode(bytes), charOffset);
  return lineAt(bytes.toString("latin1"), Math.max(byteOffset ?? 0, 0));
}
