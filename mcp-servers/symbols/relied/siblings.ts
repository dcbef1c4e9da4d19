import { posix } from "node:path";
import { lineSpan } from "../../../policies/index.js";
import { unique } from "../../../util/index.js";
import { splitLines } from "../../repo/index.js";
import { providersIn } from "../contracts/forms.js";
import { routes } from "../contracts/routes.js";
import { nearestFirst } from "../paths.js";
import type { Workspace } from "../resolve/workspace.js";
import type { Declaration } from "../source/declarations.js";
import type { SourceFile } from "../source/source-file.js";
import { wordsOf } from "../source/words.js";
import type { ChangedUses } from "../types.js";

const limits = { openingLines: 8, otherFiles: 5, minPeers: 2, share: 0.6 };

const guardWords =
  /^(auth\w*|permi\w+|require[sd]?|ensure|assert|check|verify|validate|guards?|can|allowed|access|admin|superuser|roles?|login|csrf|throttle|limiter|lock|atomic|transactional|sanitize|escape|secured|protect\w*)$/;

/** A function or a route. */
interface Job {
  name: string;
  file: SourceFile;
  line: number;
  lastLine: number;
  /** Jobs that share one of these are of a kind. */
  marks: string[];
  /** The guards among its first lines, each with its line. */
  guards: Map<string, number>;
}

/** Names that are called, that decorate, or that are handed over as middleware or as a parameter's type. */
function guardsIn(file: SourceFile, from: number, to: number): Map<string, number> {
  const guards = new Map<string, number>();
  for (let line = to; line >= from; line--) {
    for (const [name] of file.codeOfLines(line).matchAll(/(?<=[@[])\w+|\w+(?=[!?]?\()|(?<=[(,:] ?)\w+(?=[,)])/g)) {
      if (wordsOf(name).some((word) => guardWords.test(word))) guards.set(name, line);
    }
  }
  return guards;
}

function functionJob(one: Declaration): Job {
  const { file, name, line, firstLine, parameters = [] } = one;
  const { toLine } = file.spanOf(one);
  const kind = /^\s*(?:@|#?\[)(?:(\w+)\.|\w*?(Mapping|Http|Get|Post|Put|Patch|Delete))/im.exec(
    file.text.slice(file.rangeOfLine(firstLine).start, one.nameAt),
  );
  const inputs = parameters.filter(({ role }) => role !== "self").map((parameter) => parameter.name);
  const isHandler = kind || inputs.some((input) => /^\$?(req|request|r|c)$/.test(input));
  const verb = wordsOf(name).length > 1 ? wordsOf(name)[0] : undefined;
  return {
    name: one.qualifiedName,
    file,
    line,
    lastLine: toLine,
    marks: [`named ${name}`, `${one.owner} ${isHandler ? `handles ${kind?.[1] ?? ""}` : (verb ?? name)}`],
    guards: guardsIn(file, firstLine, Math.min(file.lineAt(one.headerEnd) + limits.openingLines, toLine)),
  };
}

/** Routes that are registered by a call. One that a decorator declares is its function's. */
function routeJobs(file: SourceFile): Job[] {
  const lines = splitLines(file.text);
  const all = providersIn(routes.providers, file.path, file.text).filter(
    ({ open, line }) =>
      !open && /^\s*[\w$]/.test(lines[line - 1] ?? "") && !/^\s*(import|export|package)\b/.test(lines[line - 1] ?? ""),
  );
  return all.map(({ name, line }) => {
    const next = Math.min(...all.map((other) => (other.line > line ? other.line : Infinity)));
    const lastLine = /[)];?$/.test(lines[line - 1] ?? "") ? line : Math.min(next - 1, line + limits.openingLines);
    return { name, file, line, lastLine, marks: ["route"], guards: guardsIn(file, line, lastLine) };
  });
}

const jobsIn = (file: SourceFile): Job[] => [
  ...file.declarations
    .filter((one) => one.kind === "function" && !one.local && !one.isConstructor && !file.inTests(one.start))
    .map(functionJob),
  ...routeJobs(file),
];

/** Where each file holds one handler, the siblings are in the files of the same name nearby. */
async function jobsBeside({ path }: SourceFile, workspace: Workspace): Promise<Job[]> {
  const others = (await workspace.filesNamed(posix.basename(path))).filter((other) => other !== path);
  return (await workspace.files(nearestFirst(others, path).slice(0, limits.otherFiles))).flatMap(jobsIn);
}

/** For each new function or route, a guard that most of its older siblings open with and it lacks. */
export async function missingGuards(
  file: SourceFile,
  isNew: (path: string, line: number) => boolean,
  workspace: Workspace,
): Promise<ChangedUses[]> {
  const isWritten = ({ file: { path }, line, lastLine }: Job) =>
    isNew(path, line) && isNew(path, (line + lastLine) >> 1);
  const own = jobsIn(file);
  const fresh = own.filter(isWritten);
  if (!fresh.length) return [];
  const pool = own.length - fresh.length < limits.minPeers ? [...own, ...(await jobsBeside(file, workspace))] : own;
  return fresh.flatMap((job): ChangedUses[] => {
    const peers = pool.filter((other) => !isWritten(other) && other.marks.some((mark) => job.marks.includes(mark)));
    const whole = file.codeOfLines(job.line, job.lastLine);
    const [best] = unique(peers.flatMap(({ guards }) => [...guards.keys()]))
      .filter((guard) => !job.guards.has(guard) && !whole.includes(guard) && !job.name.endsWith(guard))
      .map((guard) => ({ guard, having: peers.filter(({ guards }) => guards.has(guard)) }))
      .filter(({ having }) => having.length >= Math.max(limits.minPeers, peers.length * limits.share))
      .sort((a, b) => b.having.length - a.having.length);
    const [nearest] = best?.having.sort((a, b) => Math.abs(a.line - job.line) - Math.abs(b.line - job.line)) ?? [];
    if (!best || !nearest) return [];
    const line = nearest.guards.get(best.guard) ?? nearest.line;
    const text = nearest.file.textOfLines(line).trim();
    return [
      {
        name: job.name,
        change: `new; lacks ${best.guard}, which ${best.having.length} of its ${peers.length} siblings have`,
        at: lineSpan(file.path, job.line),
        uses: [{ path: nearest.file.path, line, text, within: nearest.name }],
        total: 1,
      },
    ];
  });
}
