import { type Finding, overlaps, type Span } from "../../../../policies/index.js";
import { type Change, changeBetween, type Snapshot } from "../../../repo/index.js";
import { createSymbols } from "../../../symbols/index.js";
import { ground } from "../../ground.js";
import type { CheckContext, Grounding } from "../../types.js";

/** The span is that of the new lines. */
interface Edit extends Span {
  /** The whole patched file. */
  text: string;
}

/** Head's own result serves every patch to the same files. */
const baselines = new WeakMap<Change, Map<string, Promise<Grounding>>>();

/** Runs the checks again on the files that the finding concerns, with and without the patch. */
export async function reanalyze(
  edit: Edit,
  finding: Finding | undefined,
  context: CheckContext,
): Promise<{ reason?: string; reanalyzed: boolean }> {
  const { change } = context;
  const { path } = edit;
  const paths = [...new Set([path, ...(finding?.evidence.map((each) => each.path) ?? [])])];
  const oldPath = change.files.find((file) => file.path === path)?.oldPath ?? path;
  const base =
    oldPath === path
      ? change.base
      : change.base.withFiles(new Map([[path, (await change.base.read(oldPath)) ?? null]]));
  const analyze = async (head: Snapshot) => {
    const narrowed = { ...(await changeBetween(base, head, paths)), partial: change.partial };
    // A report cannot be run again, and a build for each patch would take minutes.
    return ground({ ...context, change: narrowed, symbols: createSymbols(narrowed), reports: [], build: false });
  };

  const known = baselines.get(change) ?? new Map<string, Promise<Grounding>>();
  baselines.set(change, known);
  const key = JSON.stringify(paths);
  const baseline = known.get(key) ?? analyze(change.head);
  known.set(key, baseline);
  baseline.catch(() => known.delete(key));
  const before = await baseline;
  const after = await analyze(change.head.withFiles(new Map([[path, edit.text]])));

  // An analyzer that gave up on the patched file reports nothing, which is no proof.
  const gaps = ({ failures, notes }: Grounding) => [...failures, ...notes];
  const gap = gaps(after).length > gaps(before).length && gaps(after).find((each) => !gaps(before).includes(each));
  if (gap) return { reason: `it could not be analyzed (${gap})`, reanalyzed: false };

  const ofRule = ({ findings, leads }: Grounding, ruleId?: string) =>
    [...findings, ...leads].filter((each) => each.ruleId === ruleId);
  const grown = after.findings.filter(({ ruleId }) => ofRule(after, ruleId).length > ofRule(before, ruleId).length);
  const earlier = new Set(before.findings.map(({ fingerprint }) => fingerprint));
  const added = grown.find(({ fingerprint }) => !earlier.has(fingerprint)) ?? grown[0];
  const codeOf = ({ evidence }: Finding) => `\`${evidence[0]?.quote.split("\n")[0]?.trim()}\``;
  if (added) return { reason: `it adds ${added.ruleId} at ${codeOf(added)}: ${added.title}`, reanalyzed: true };

  const own = finding ? ofRule(before, finding.ruleId) : [];
  if (!finding || !own.some((each) => overlaps(each, finding))) return { reanalyzed: false };
  const left = ofRule(after, finding.ruleId);
  const still = left.find((each) => overlaps(each, edit)) ?? (left.length < own.length ? undefined : left[0]);
  return { reason: still && `${still.ruleId} is still reported at ${codeOf(still)}`, reanalyzed: true };
}
