import { join } from "node:path";
import { z } from "zod";
import { Conversation, type ModelAccess } from "../../agent/conversation/index.js";
import { boundedText } from "../../agent/model/index.js";
import { prompt } from "../../agent/prompt.js";
import { holdsLines, readableFiles } from "../../mcp-servers/repo/index.js";
import { languageOf } from "../../mcp-servers/symbols/index.js";
import { shortCommit } from "../../util/index.js";
import type { PullCase } from "../aacr/clones.js";
import { type Origin, openRange, originOf } from "../commits.js";
import { fileName, loadAllJson, saveJson } from "../files.js";
import { showCode, withMargin } from "../judge/code.js";
import { headedDiff } from "../run/index.js";
import { type Trace, tracedFixes } from "./trace.js";

/** A change that brought a bug in. Its one reference is that bug, in the judge's words. */
interface HistoryCase extends PullCase {
  /** The commit that mended it. */
  fix: string;
  large: boolean;
}

export interface BuildOptions {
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
const isLarge = ({ bytes }: Trace) => bytes >= 35_000;
const largeShare = 1 / 3;
const longestDiff = 8000;

export const loadHistoryCases = (folder: string): Promise<HistoryCase[]> => loadAllJson<HistoryCase>(folder);

/** Adds cases from a repository to the folder until it has `count`, a third of them large if there are that many. */
export async function buildHistoryCases(given: string, options: BuildOptions): Promise<void> {
  const { folder, count, log } = options;
  const origin = await originOf(given, options.rev);
  const { repo, name } = origin;
  const cases = (await loadHistoryCases(folder)).filter((item) => item.repo === repo);
  const largeCount = Math.round(count * largeShare);
  const wanted = (large: boolean) => (large ? largeCount : count - largeCount);
  const add = async (trace: Trace) => {
    if (cases.some(({ targetCommit }) => targetCommit === trace.origin.head)) return;
    const item = await confirmed(trace, origin, options.judge);
    log(
      `${name}: ${shortCommit(trace.fix.head)} ${item ? "mends" : "mends no fault of"} ${shortCommit(trace.origin.head)}`,
    );
    if (!item) return;
    cases.push(item);
    await saveJson(join(folder, `${item.id}.json`), item);
  };

  const spare: Trace[] = [];
  for await (const trace of tracedFixes(origin, options)) {
    if (cases.length >= count) break;
    const large = isLarge(trace);
    if (cases.filter((item) => item.large === large).length < wanted(large)) await add(trace);
    else spare.push(trace);
  }
  for (const trace of spare) if (cases.length < count) await add(trace);
  if (cases.length < count)
    log(`${name}: only ${cases.length} of ${count} fixes could be traced to a fault of one change`);
}

/** Blame only says who last wrote a line. The judge says whether the line was wrong then, and how. */
async function confirmed(trace: Trace, { repo, name }: Origin, judge: ModelAccess): Promise<HistoryCase | undefined> {
  const { fix, origin, lines, bytes } = trace;
  await using before = await openRange(repo, origin.base, origin.head);
  await using after = await openRange(repo, fix.base, fix.head);
  const replaced = before.files.flatMap((file) => {
    const own = lines.filter(({ path }) => path === file.path);
    const hunks = file.hunks.filter((hunk) => hunk.oldLines && own.some((line) => holdsLines(hunk, line)));
    return hunks.length ? headedDiff(file, hunks) : [];
  });
  const mended = readableFiles(after).flatMap((file) => (file.role === "source" ? headedDiff(file) : []));
  const text = prompt("eval-history", {
    title: before.title,
    code: await showCode(before, lines.map(withMargin)),
    hunks: replaced.join("\n").slice(0, longestDiff),
    message: `${after.title}\n${after.description}`.slice(0, 1000).trim(),
    diff: mended.join("\n").slice(0, longestDiff),
  });
  const { answer } = await new Conversation(judge).ask({
    text,
    schema: z.object({ fault: boundedText(600), mends: z.enum(["yes", "no"]) }),
    maxTokens: 400,
  });
  const [at] = lines;
  if (answer.mends === "no" || !at) return undefined;
  const number = shortCommit(origin.head);
  const toLine = Math.max(...lines.flatMap(({ path, toLine }) => (path === at.path ? toLine : [])));
  return {
    id: fileName(`${name}-${number}`),
    repo,
    repository: name,
    number,
    fix: fix.head,
    sourceCommit: origin.base,
    targetCommit: origin.head,
    language: languageOf(at.path) ?? "unknown",
    size: bytes,
    large: isLarge(trace),
    comments: [{ at: { ...at, toLine }, text: answer.fault, category: "defect" }],
  };
}
