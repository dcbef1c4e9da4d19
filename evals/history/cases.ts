import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { Conversation, type ModelAccess } from "../../agent/conversation/index.js";
import { boundedText } from "../../agent/model/index.js";
import { prompt } from "../../agent/prompt.js";
import { git } from "../../mcp-servers/repo/index.js";
import { languageOf } from "../../mcp-servers/symbols/index.js";
import { InputError, messageOf, plural } from "../../util/index.js";
import type { PullCase } from "../aacr/clones.js";
import { fileName, loadAllJson, saveJson } from "../files.js";
import { showCode } from "../judge/code.js";
import { headedDiff, readableFiles } from "../run/index.js";
import { type Trace, tracedFixes, within } from "./trace.js";

/** A change that brought a bug in. Its one reference is that bug, in the judge's words. */
export interface HistoryCase extends PullCase {
  /** The commit that mended it. */
  fix: string;
  large: boolean;
}

interface BuildOptions {
  folder: string;
  /** Cases from each repository. */
  count: number;
  rev: string;
  since?: string;
  seed: number;
  judge: ModelAccess;
  log(line: string): void;
}

/** From about this size a change is read in parts. */
const largeBytes = 35_000;
const largeShare = 1 / 3;
const margin = 15;
const longestDiff = 8000;

export const loadHistoryCases = (folder: string): Promise<HistoryCase[]> => loadAllJson<HistoryCase>(folder);

/** Adds cases from a repository to the folder until it has `count`, a third of them large if there are that many. */
export async function buildHistoryCases(given: string, options: BuildOptions): Promise<void> {
  const { folder, count, log } = options;
  const repo = resolve(given);
  await git(["rev-parse", "--verify", "--end-of-options", `${options.rev}^{commit}`], { cwd: repo }).catch((error) => {
    throw new InputError(`cannot read the history of ${given}: ${messageOf(error)}`);
  });
  const name = basename(basename(repo) === ".git" ? dirname(repo) : repo, ".git");
  const cases = (await loadHistoryCases(folder)).filter((item) => item.repo === repo);
  const wanted = (large: boolean) => (large ? Math.round(count * largeShare) : count - Math.round(count * largeShare));
  const add = async (trace: Trace) => {
    if (cases.some(({ targetCommit }) => targetCommit === trace.origin.head)) return;
    const item = await confirmed(trace, repo, name, options.judge);
    log(
      `${name}: ${trace.fix.head.slice(0, 10)} ${item ? "mends" : "mends no fault of"} ${trace.origin.head.slice(0, 10)}`,
    );
    if (!item) return;
    cases.push(item);
    await saveJson(join(folder, `${item.id}.json`), item);
  };

  const spare: Trace[] = [];
  for await (const trace of tracedFixes(repo, options)) {
    if (cases.length >= count) break;
    const large = trace.bytes >= largeBytes;
    if (cases.filter((item) => item.large === large).length < wanted(large)) await add(trace);
    else spare.push(trace);
  }
  for (const trace of spare) if (cases.length < count) await add(trace);
  if (cases.length < count)
    log(`${name}: only ${plural(cases.length, "fix")} could be traced to a fault of one change`);
}

/** Blame only says who last wrote a line. The judge says whether the line was wrong then, and how. */
async function confirmed(
  { fix, origin, lines, bytes }: Trace,
  repo: string,
  name: string,
  judge: ModelAccess,
): Promise<HistoryCase | undefined> {
  const around = lines.map((span) => ({ ...span, fromLine: span.fromLine - margin, toLine: span.toLine + margin }));
  const before = await within(repo, origin, async (change) => {
    const removed = change.files.flatMap((file) => {
      const hunks = file.hunks.filter(
        ({ newStart, newLines, oldLines }) =>
          oldLines &&
          lines.some(
            ({ path, fromLine }) => path === file.path && newStart <= fromLine && fromLine < newStart + newLines,
          ),
      );
      return hunks.length ? headedDiff(file, hunks) : [];
    });
    return {
      title: change.title,
      code: await showCode(change, around),
      hunks: removed.join("\n").slice(0, longestDiff),
    };
  });
  const after = await within(repo, fix, (change) => ({
    message: `${change.title}\n${change.description}`.slice(0, 1000).trim(),
    diff: readableFiles(change)
      .filter(({ role }) => role === "source")
      .map((file) => headedDiff(file))
      .join("\n")
      .slice(0, longestDiff),
  }));
  const { answer } = await new Conversation(judge).ask({
    text: prompt("eval-history", { ...before, ...after }),
    schema: z.object({ fault: boundedText(600), mends: z.enum(["yes", "no"]) }),
    maxTokens: 400,
  });
  const [at] = lines;
  if (answer.mends === "no" || !at) return undefined;
  const number = origin.head.slice(0, 10);
  const toLine = Math.max(...lines.flatMap(({ path, toLine }) => (path === at.path ? toLine : [])));
  return {
    id: fileName(`${name}-${number}`),
    ...{ repo, repository: name, number, fix: fix.head, sourceCommit: origin.base, targetCommit: origin.head },
    language: languageOf(at.path) ?? "unknown",
    size: bytes,
    large: bytes >= largeBytes,
    comments: [{ at: { ...at, toLine }, text: answer.fault, category: "defect" }],
  };
}
