import type { Span } from "../../../../policies/index.js";
import { type Snapshot, splitLines } from "../../../repo/index.js";
import { pathResolver } from "./paths.js";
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

export async function placeReport(
  { diagnostics, failures }: Report,
  snapshot: Snapshot,
  { files, root }: { files?: string[]; root?: string } = {},
): Promise<PlacedReport> {
  const reported = diagnostics.flatMap(({ path }) => path ?? []);
  const resolve = pathResolver(files ?? (await snapshot.list()), reported, root);
  const texts = new Map<string, string[]>();
  const placed: Placed[] = [];
  for (const diagnostic of diagnostics) {
    const candidates = diagnostic.path ? resolve(diagnostic.path) : [];
    const file = candidates.length === 1 ? candidates[0] : undefined;
    if (file && !texts.has(file)) texts.set(file, splitLines((await snapshot.read(file)) ?? ""));
    const lines = texts.get(file ?? "") ?? [];
    const { offset } = diagnostic;
    const line = diagnostic.fromLine ?? (offset === undefined ? undefined : lineAt(lines, offset));
    const fromLine = line ?? 1;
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
  // Tools put "unexpected end of file" on the line after the last.
  for (const each of placed) {
    const lines = texts.get(each.path) ?? [];
    if (lines.length === 0 || each.fromLine !== lines.length + 1) continue;
    Object.assign(each, { fromLine: lines.length, toLine: lines.length, code: lines.at(-1) });
  }
  return { placed, failures: failures.map((each) => ({ ...each, candidates: each.path ? resolve(each.path) : [] })) };
}

const lineAt = (lines: string[], offset: number) => lines.join("\n").slice(0, offset).split("\n").length;
