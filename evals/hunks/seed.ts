import { headersOf } from "../../mcp-servers/analyzers/outside/index.js";
import { joinLines, memorySnapshot, type Snapshot, splitLines } from "../../mcp-servers/repo/index.js";
import { createSymbols } from "../../mcp-servers/symbols/index.js";
import { overlaps, type Span } from "../../policies/index.js";
import { InputError, sha256 } from "../../util/index.js";
import { openRange, originOf, sourcesAmong } from "../commits.js";
import { shuffled } from "../random.js";
import { analyze } from "./analyze.js";

/** One real function, taken as newly added to its file. */
export interface SeededHunk extends Span {
  id: string;
  repository: string;
  commit: string;
  /** The file and the headers that it includes, so that a run needs no repository. */
  files: Record<string, string>;
}

/** The size of a usual hunk. Which rules a function breaks plays no part in the choice. */
const limits = { fileLines: 600, fewestLines: 5, mostLines: 30, mostViolations: 6, perFile: 2 };

export function versionsOf({ path, fromLine, toLine, files }: Span & Pick<SeededHunk, "files">) {
  const head = memorySnapshot("head", new Map(Object.entries(files)));
  const without = splitLines(files[path] ?? "").toSpliced(fromLine - 1, toLine - fromLine + 1);
  return { path, head, base: head.withFiles(new Map([[path, joinLines(without)]])) };
}

/** `source` is a repository's folder, with `@REVISION` to pin it. The same commit and seed give the same hunks. */
export async function seedHunks(source: string, count: number, seed: number, onHunk: () => void) {
  const [, folder = source, revision] = /^(.+)@([^@/]+)$/.exec(source) ?? [];
  const { name, repo, commit } = await originOf(folder, revision);
  await using pinned = await openRange(repo, commit);
  const origin = { repository: name, commit };
  const sources = sourcesAmong(await pinned.head.list(), /\.c$/);
  const hunks: SeededHunk[] = [];
  for (const path of shuffled(sources, seed)) {
    for await (const hunk of hunksIn(path, pinned.head, seed)) {
      hunks.push({ id: sha256([origin.commit, path, hunk.fromLine]).slice(0, 12), ...origin, ...hunk });
      onHunk();
      if (hunks.length === count) return hunks;
    }
  }
  throw new InputError(`${source} gives ${hunks.length} hunks with MISRA findings, not ${count}`);
}

async function* hunksIn(path: string, snapshot: Snapshot, seed: number) {
  const text = (await snapshot.read(path)) ?? "";
  const lineCount = splitLines(text).length;
  if (lineCount > limits.fileLines) return;
  const files = { [path]: text };
  for (const header of (await headersOf(path, snapshot)).paths) files[header] = (await snapshot.read(header)) ?? "";

  const fits = (count: number) => count >= 1 && count <= limits.mostViolations;
  await using whole = await analyze(versionsOf({ path, fromLine: 1, toLine: lineCount, files }));
  const candidates = (await createSymbols(whole.change).outline(path)).filter((each) => {
    const lines = each.toLine - each.fromLine + 1;
    const sized = each.kind === "function" && lines >= limits.fewestLines && lines <= limits.mostLines;
    return sized && fits(whole.violations.filter((violation) => overlaps(violation, each)).length);
  });
  for (const { fromLine, toLine } of shuffled(candidates, [seed, path]).slice(0, limits.perFile)) {
    const hunk = { path, fromLine, toLine, files };
    await using alone = await analyze(versionsOf(hunk));
    const { violations, failures } = alone;
    if (!failures.length && fits(violations.length) && violations.every((each) => overlaps(each, hunk))) yield hunk;
  }
}
