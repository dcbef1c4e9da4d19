import { type Finding, overlaps, quoteOf } from "../../../policies/index.js";
import { getOrCompute, memoize, unique } from "../../../util/index.js";
import { type Change, changeBetween, type Snapshot } from "../../repo/index.js";
import { createSymbols } from "../../symbols/index.js";
import { type PatchedFile, Refusal } from "../edits/types.js";
import { ground } from "../ground.js";
import type { CheckContext, Grounding } from "../types.js";

/** Head's own result serves every patch to the same files. */
const baselinesOf = memoize((_: Change) => new Map<string, Promise<Grounding>>(), new WeakMap());

/**
 * Runs the checks again on the files that the finding concerns, with and without the patch.
 * True when that shows the finding gone; false when no check that can run again had reported it.
 */
export async function reanalyze(
  files: PatchedFile[],
  patched: Snapshot,
  finding: Finding | undefined,
  context: CheckContext,
): Promise<boolean> {
  const { change } = context;
  const paths = unique([...files, ...(finding?.evidence ?? [])].map(({ path }) => path)).sort();
  const renamed = change.files.filter(({ path, oldPath }) => path !== oldPath && paths.includes(path));
  const oldTexts = renamed.map(async ({ path, oldPath }) => [path, (await change.base.read(oldPath)) ?? null] as const);
  const base = change.base.withFiles(new Map(await Promise.all(oldTexts)));
  const analyze = async (head: Snapshot) => {
    const narrowed = { ...(await changeBetween(base, head, paths)), partial: change.partial };
    // A report cannot be run again, and a build for each patch would take minutes.
    return ground({ ...context, change: narrowed, symbols: createSymbols(narrowed), reports: [], build: false });
  };

  const [known, key] = [baselinesOf(change), JSON.stringify(paths)];
  const baseline = getOrCompute(known, key, () => analyze(change.head));
  baseline.catch(() => known.delete(key));
  const before = await baseline;
  const after = await analyze(patched);

  // An analyzer that gave up on the patched file reports nothing, which is no proof.
  const gaps = ({ failures, notes }: Grounding) => [...failures, ...notes];
  const gap = gaps(after).length > gaps(before).length && gaps(after).find((each) => !gaps(before).includes(each));
  if (gap) throw new Refusal(`it could not be analyzed (${gap})`);

  const ofRule = ({ findings, leads }: Grounding, ruleId?: string) =>
    [...findings, ...leads].filter((each) => each.ruleId === ruleId);
  const grown = after.findings.filter(({ ruleId }) => ofRule(after, ruleId).length > ofRule(before, ruleId).length);
  const earlier = new Set(before.findings.map(({ fingerprint }) => fingerprint));
  const added = grown.find(({ fingerprint }) => !earlier.has(fingerprint)) ?? grown[0];
  const codeOf = (found: Finding) => `\`${quoteOf(found).split("\n")[0]?.trim()}\``;
  if (added) throw new Refusal(`it adds ${added.ruleId} at ${codeOf(added)}: ${added.title}`);

  const own = finding ? ofRule(before, finding.ruleId) : [];
  if (!finding || !own.some((each) => overlaps(each, finding))) return false;
  const left = ofRule(after, finding.ruleId);
  const written = files.flatMap(({ rewrites }) => rewrites.map(({ now }) => now));
  const inPatch = left.find((each) => written.some((span) => overlaps(each, span)));
  const still = inPatch ?? (left.length < own.length ? undefined : left[0]);
  if (still) throw new Refusal(`${still.ruleId} is still reported at ${codeOf(still)} in ${still.path}`);
  return true;
}
