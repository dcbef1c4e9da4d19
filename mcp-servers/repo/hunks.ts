import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inScratchFolder } from "../../util/index.js";
import { causeOf, runGit } from "./git.js";
import type { DiffLine, Hunk } from "./types.js";

/** Where a hunk starts on each side, and the sign of each of its lines. */
export interface HunkShape {
  oldStart: number;
  newStart: number;
  kinds: DiffLine["kind"][];
}

const hunkHeader = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** What an `@@` line says. Undefined for any other line. */
export function readHunkHeader(line: string): Omit<Hunk, "lines"> | undefined {
  const [header, oldStart, oldLines = 1, newStart, newLines = 1] = hunkHeader.exec(line) ?? [];
  if (!header) return undefined;
  return {
    oldStart: Number(oldStart),
    oldLines: Number(oldLines),
    newStart: Number(newStart),
    newLines: Number(newLines),
  };
}

/** In git, an empty side starts at the line before. */
const lagOf = (lines: number) => (lines ? 0 : 1);

/** Takes the text from whole files, which were masked as a whole: a hunk alone can show half a secret. */
export function fillHunk(shape: HunkShape, oldText: string[], newText: string[]): Hunk {
  let oldLine = shape.oldStart;
  let newLine = shape.newStart;
  const lines = shape.kinds.map((kind) => {
    const line = { kind, text: (kind === "-" ? oldText[oldLine - 1] : newText[newLine - 1]) ?? "", oldLine, newLine };
    if (kind !== "+") oldLine++;
    if (kind !== "-") newLine++;
    return line;
  });
  const oldLines = oldLine - shape.oldStart;
  const newLines = newLine - shape.newStart;
  const oldStart = shape.oldStart - lagOf(oldLines);
  const newStart = shape.newStart - lagOf(newLines);
  return { oldStart, oldLines, newStart, newLines, lines };
}

/**
 * Compares many pairs of texts in one run of git, so that hunks fall where forges put them. The result is keyed by
 * the index of the new text; `from` is that of the old one, which differs when git found a rename.
 * The texts go to a private folder under plain numbers, where no attribute, filter or config can reach them.
 */
export async function diffTexts(pairs: { before?: string; after?: string }[]) {
  const results = new Map<number, { from: number; shapes: HunkShape[] }>();
  const renames = pairs.some((p) => p.before && p.after === undefined) && pairs.some((p) => p.after && !p.before);
  const wanted = [...pairs.entries()].filter(
    ([, { before, after }]) => before !== after && (renames || (before !== undefined && after !== undefined)),
  );
  if (!wanted.length) return results;

  const output = await inScratchFolder(async (cwd) => {
    for (const side of ["a", "b"]) mkdirSync(join(cwd, side));
    for (const [index, { before, after }] of wanted) {
      if (before !== undefined) writeFileSync(join(cwd, "a", String(index)), before);
      if (after !== undefined) writeFileSync(join(cwd, "b", String(index)), after);
    }
    const flags = ["--no-index", "--text", "--no-prefix", "-U3", "--inter-hunk-context=0", "--diff-algorithm=myers"];
    const env = { GIT_DIR: "/dev/null", GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
    const args = ["diff", ...flags, "--indent-heuristic", "-M", "-l2000", "a", "b"];
    const { code, stdout, stderr } = await runGit(args, { cwd, env });
    if (code !== 1 || !stdout) throw new Error(`git diff failed: ${causeOf(stderr)}`);
    return stdout;
  });

  let shapes: HunkShape[] = [];
  for (const line of output.split("\n")) {
    const sign = line[0];
    const header = sign === "@" && readHunkHeader(line);
    if (sign === "+" || sign === "-" || sign === " ") shapes.at(-1)?.kinds.push(sign);
    else if (header) {
      const { oldStart, oldLines, newStart, newLines } = header;
      shapes.push({ oldStart: oldStart + lagOf(oldLines), newStart: newStart + lagOf(newLines), kinds: [] });
    } else if (line.startsWith("diff ")) {
      const [, from, to] = /^diff --git a\/(\d+) b\/(\d+)$/.exec(line) ?? [];
      shapes = [];
      if (to) results.set(Number(to), { from: Number(from), shapes });
    }
  }
  return results;
}
