import { type Model, type ModelError, withComplete } from "../../agent/model/index.js";
import { rewritesOf } from "../../agent/report/patch.js";
import { explainAndFix } from "../../agent/review/fix/index.js";
import { applyEdits } from "../../mcp-servers/analyzers/edits/apply.js";
import { changeBetween, readLines, type Snapshot } from "../../mcp-servers/repo/index.js";
import { type Finding, overlaps } from "../../policies/index.js";
import { editedLines } from "../commits.js";
import { analyze } from "./analyze.js";
import { type SeededHunk, versionsOf } from "./seed.js";
import { type Variant, variants } from "./variants.js";

export interface HunkResult {
  /** The rule of each violation. */
  before: string[];
  after: string[];
  linesChanged: number;
  /** From the start of the analysis to the model's first reply. Absent when that came from a cache, or never. */
  firstFeedbackSeconds?: number;
  requests: number;
  tokens: number;
  /** Replies that were cut off or had the wrong form. Their violations stay. */
  badReplies: number;
  /** The function once patched, for people to read. */
  code: string;
}

/** As an author would: take one rule's checked patches, analyze again, go on to the next rule. */
export async function patchHunk(hunk: SeededHunk, variant: Variant, model: Model, ruleTexts: string[]) {
  const started = performance.now();
  const result: HunkResult = {
    before: [],
    after: [],
    linesChanged: 0,
    requests: 0,
    tokens: 0,
    badReplies: 0,
    code: "",
  };
  const counted = withComplete(model, async (request) => {
    const isFirst = result.requests++ === 0;
    const reply = await model.complete(request);
    if (isFirst && !reply.stored) result.firstFeedbackSeconds = (performance.now() - started) / 1000;
    result.tokens += reply.usage.promptTokens + reply.usage.outputTokens;
    return reply;
  });
  const onBadReply = (error: ModelError) => {
    if (error.kind === "timeout") throw error;
    result.badReplies++;
  };

  const tried = new Set<string | undefined>();
  const { path, base, head: original } = versionsOf(hunk);
  const linesAfter = (await readLines(original, path)).length - hunk.toLine;
  let head = original;
  for (;;) {
    await using analysis = await analyze({ path, base, head }, ruleTexts);
    const { change, tools, violations, failures } = analysis;
    if (failures.length) throw new Error(`${path}: ${failures[0]}`);
    result.after = violations.map(({ ruleId }) => ruleId ?? "");
    if (!tried.size) result.before = result.after;
    const next = violations.find(({ ruleId }) => !tried.has(ruleId));
    if (!next) break;
    tried.add(next.ruleId);
    const ofRule = violations.filter(({ ruleId }) => ruleId === next.ruleId);
    const findings = await explainAndFix(ofRule, { change, tools, model: counted, onBadReply, ...variants[variant] });
    head = await withPatches(head, findings);
  }
  result.linesChanged = editedLines((await changeBetween(original, head, [path])).files).length;
  const lines = await readLines(head, path);
  result.code = lines.slice(hunk.fromLine - 1, lines.length - linesAfter).join("\n");
  return result;
}

/** A patch is taken whole, unless it meets an earlier one. */
async function withPatches(head: Snapshot, findings: Finding[]): Promise<Snapshot> {
  const patches = findings.map(rewritesOf);
  const apart = patches.filter((patch, index) =>
    patches
      .slice(0, index)
      .flat()
      .every((other) => !patch.some((edit) => overlaps(edit, other))),
  );
  const files = await applyEdits(apart.flat(), head);
  return files.length ? head.withFiles(new Map(files.map(({ path, after }) => [path, after]))) : head;
}
