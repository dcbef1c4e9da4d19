import { type Change, git, roleOf } from "../../mcp-servers/repo/index.js";
import { languageOf, looksLikeComment, looksLikeImport } from "../../mcp-servers/symbols/index.js";
import type { Span } from "../../policies/index.js";
import { groupBy } from "../../util/index.js";
import { openRange } from "../aacr/clones.js";
import { shuffled } from "../random.js";
import { readableFiles } from "../run/index.js";
import { sum } from "../score/index.js";

interface Commit {
  head: string;
  base: string;
}

/** A fix, and the change of the main line that wrote the lines which it mends. */
export interface Trace {
  fix: Commit;
  origin: Commit;
  /** Those lines, as that change left them. */
  lines: Span[];
  /** Of that change's diff. */
  bytes: number;
}

const saysFix = /\b(fix(e[sd])?|bug(fix)?|regression|crash(es)?|hotfix)\b/i;
const saysChore =
  /\b(typos?|spelling|lint\w*|docs?|readme|comments?|tests?|ci|build|deps|format\w*|style|warnings?|translations?|i18n|revert)\b/i;
/** A larger fix is a redesign, with no one fault to name. */
const largestFix = { files: 3, lines: 40 };
/** A larger change is an import or a sweep, which nobody reviews line by line. */
const largestOrigin = { files: 60, bytes: 120_000 };
/** Code that stood for longer was more likely overtaken by events than wrong when written. */
const oldestDays = 365;

const isCode = (path: string) => Boolean(languageOf(path)) && roleOf(path) === "source";

/** Fix commits of the main line in a seeded order, each traced to the change that it mends. No model is asked. */
export async function* tracedFixes(
  repo: string,
  options: { rev: string; since?: string; seed: number },
): AsyncGenerator<Trace> {
  const range = [options.since ? `--since=${options.since}` : "-n3000", "--end-of-options", options.rev];
  const log = await git(["log", "--first-parent", "--min-parents=1", "--format=%x00%H %P%n%ct%n%s%n%b", ...range], {
    cwd: repo,
  });
  const fixes = log
    .split("\0")
    .slice(1)
    .flatMap((entry) => {
      const [hashes = "", time, subject = "", firstOfBody = ""] = entry.split("\n");
      const [head = "", base = ""] = hashes.split(" ");
      // A forge's merge commit has the request's title in its body.
      const title = /^Merge (pull|branch)/.test(subject) ? firstOfBody : subject;
      return saysFix.test(title) && !saysChore.test(title) ? { head, base, time: Number(time) } : [];
    });
  for (const { time, ...fix } of shuffled(fixes, options.seed)) {
    // A partial clone may lack what a commit needs; there are others.
    const trace = await traceFix(repo, fix, time).catch(() => undefined);
    if (trace) yield trace;
  }
}

async function traceFix(repo: string, fix: Commit, time: number): Promise<Trace | undefined> {
  const mended = await within(repo, fix, mendedLines);
  const blamed = (await Promise.all(mended.map((file) => blame(repo, fix.base, file)))).flat();
  const [most] = [...groupBy(blamed, ({ commit }) => commit).values()].sort((a, b) => b.length - a.length);
  if (!most?.[0] || most.length < blamed.length / 2) return undefined;

  const head = most[0].commit;
  const [written = "", base] = (await git(["log", "-1", "--format=%ct %P", head], { cwd: repo })).trim().split(" ");
  if (!base || time - Number(written) > oldestDays * 86_400) return undefined;
  const stat = await git(["diff", "--name-only", base, head], { cwd: repo });
  if (stat.trim().split("\n").length > largestOrigin.files) return undefined;
  const bytes = await within(repo, { base, head }, (change) =>
    sum(
      readableFiles(change).flatMap(({ hunks }) =>
        hunks.flatMap(({ lines }) => lines.map(({ text }) => text.length + 2)),
      ),
    ),
  );
  const lines = most.map(({ path, line }) => ({ path, fromLine: line, toLine: line }));
  return bytes > largestOrigin.bytes ? undefined : { fix, origin: { base, head }, lines, bytes };
}

export async function within<T>(
  repo: string,
  { base, head }: Commit,
  use: (change: Change) => T | Promise<T>,
): Promise<T> {
  const change = await openRange(repo, base, head);
  try {
    return await use(change);
  } finally {
    await change.close();
  }
}

/** The lines of code that a small fix removes, or where it only adds, the lines on either side. */
function mendedLines({ files }: Change): { path: string; lines: number[] }[] {
  const code = files.filter(({ path, status }) => isCode(path) && status === "modified");
  const edits = code.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind !== " ")));
  if (code.length > largestFix.files || edits.length > largestFix.lines) return [];
  const isTelling = ({ text }: { text: string }) =>
    /\w/.test(text) && !looksLikeComment(text) && !looksLikeImport(text);
  const removes = edits.some((line) => line.kind === "-" && isTelling(line));
  return code.flatMap(({ oldPath: path, hunks }) => {
    const lines = hunks.flatMap(({ lines }) =>
      lines.filter(
        (line, at) =>
          isTelling(line) &&
          (removes
            ? line.kind === "-"
            : line.kind === " " && [lines[at - 1], lines[at + 1]].some((next) => next?.kind === "+")),
      ),
    );
    return lines.length ? { path, lines: lines.map(({ oldLine }) => oldLine) } : [];
  });
}

/** Along first parents, so that a merged branch counts as the one change that was reviewed. */
async function blame(repo: string, commit: string, { path, lines }: { path: string; lines: number[] }) {
  const ranges = lines.flatMap((line) => ["-L", `${line},${line}`]);
  const text = await git(
    ["-c", "core.quotePath=false", "blame", "--first-parent", "-w", "--line-porcelain", ...ranges, commit, "--", path],
    { cwd: repo },
  );
  return [...text.matchAll(/^([0-9a-f]{40,64}) (\d+) \d+.*\n(?:.*\n)*?filename (.*)$/gm)].map(
    ([, commit = "", line, path = ""]) => ({ commit, path, line: Number(line) }),
  );
}
