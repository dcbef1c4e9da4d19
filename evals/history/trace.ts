import { type Change, git, readableFiles } from "../../mcp-servers/repo/index.js";
import { looksLikeComment, looksLikeImport } from "../../mcp-servers/symbols/index.js";
import { lineSpan, type Span } from "../../policies/index.js";
import { commitIdPattern, dayMs, flatMapAsync, groupBy, sum } from "../../util/index.js";
import {
  type Commit,
  commitsOf,
  editedLines,
  hunkLines,
  isCode,
  mainLine,
  type Origin,
  openRange,
  saysFix,
} from "../commits.js";
import { recentCommits } from "../depth.js";
import { shuffled } from "../random.js";

/** A fix, and the change of the main line that wrote the lines which it mends. */
export interface Trace {
  fix: Commit;
  origin: Commit;
  /** Those lines, as that change left them. */
  lines: Span[];
  /** Of that change's diff. */
  bytes: number;
}

const blamedLine = new RegExp(String.raw`^(${commitIdPattern}) (\d+) \d+.*\n(?:.*\n)*?filename (.*)$`, "gm");
const impliesFix = /\b(bugfix|regression|crash(es)?|hotfix)\b/i;
const saysChore =
  /\b(typos?|spelling|lint\w*|docs?|readme|comments?|tests?|ci|build|deps|format\w*|style|warnings?|translations?|i18n|revert)\b/i;
/** A larger fix is a redesign, with no one fault to name. */
const largestFix = { files: 3, lines: 40 };
/** A larger change is an import or a sweep, which nobody reviews line by line. */
const largestOrigin = { files: 60, bytes: 120_000 };
/** Code that stood for longer was more likely outdated by later changes than wrong when written. */
const oldestDays = 365;

/** Fix commits of the main line in a seeded order, each traced to the change that it mends. No model is asked. */
export async function* tracedFixes(origin: Origin, { since, seed }: { since?: string; seed: number }) {
  const commits = await commitsOf(origin, [...mainLine, since ? `--since=${since}` : `-n${recentCommits}`]);
  const fixes = commits.filter(({ subject, body }) => {
    // A forge's merge commit has the request's title in its body.
    const title = /^Merge (pull|branch)/.test(subject) ? (body.split("\n")[0] ?? "") : subject;
    return (saysFix.test(title) || impliesFix.test(title)) && !saysChore.test(title);
  });
  for (const fix of shuffled(fixes, seed)) {
    // A partial clone may lack what a commit needs; there are others.
    const trace = await traceFix(origin.repo, fix).catch(() => undefined);
    if (trace) yield trace;
  }
}

async function traceFix(repo: string, fix: Commit): Promise<Trace | undefined> {
  await using fixing = await openRange(repo, fix.base, fix.head);
  const blamed = await flatMapAsync(mendedLines(fixing), (file) => blame(repo, fix.base, file));
  const [most] = [...groupBy(blamed, ({ commit }) => commit).values()].sort((a, b) => b.length - a.length);
  if (!most || most.length < blamed.length / 2) return undefined;

  const [origin] = await commitsOf({ repo, commit: most[0].commit }, ["-1"]);
  if (!origin?.base || (fix.time - origin.time) * 1000 > oldestDays * dayMs) return undefined;
  const stat = await git(["diff", "--name-only", origin.base, origin.head], { cwd: repo });
  if (stat.trim().split("\n").length > largestOrigin.files) return undefined;
  await using change = await openRange(repo, origin.base, origin.head);
  const bytes = sum(hunkLines(readableFiles(change)).map(({ text }) => text.length + 2));
  const lines = most.map(({ path, line }) => lineSpan(path, line));
  return bytes > largestOrigin.bytes ? undefined : { fix, origin, lines, bytes };
}

/** The lines of code that a small fix removes, or where it only adds, the lines on either side. */
function mendedLines({ files }: Change): { path: string; lines: number[] }[] {
  const code = files.filter(({ path, status }) => isCode(path) && status === "modified");
  const edits = editedLines(code);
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
  const flags = ["--first-parent", "-w", "--line-porcelain", ...ranges];
  const text = await git(["blame", ...flags, commit, "--", path], { cwd: repo });
  return [...text.matchAll(blamedLine)].map(([, commit = "", line, path = ""]) => ({
    commit,
    path,
    line: Number(line),
  }));
}
