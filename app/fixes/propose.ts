import type { Model } from "../../agent/model/index.js";
import { accessForFixes } from "../../agent/review/fix/access.js";
import { explainAndFix } from "../../agent/review/fix/index.js";
import { standingOf } from "../../agent/review/index.js";
import { connectTools } from "../../agent/tools/index.js";
import { type Change, changeBetween, type Snapshot } from "../../mcp-servers/repo/index.js";
import { type Finding, hasFix, loadPolicy } from "../../policies/index.js";
import { closing, InputError } from "../../util/index.js";
import type { Session } from "../session.js";
import { findingNow } from "./locate.js";

/** Asks the model for the patches that a saved review lacks, at the lines where the findings now stand. */
export async function proposeFixes(
  findings: Finding[],
  { base, head, files, policyFiles, root }: Change,
  { model, store, trustModel, operator, run, signal }: Session & { model: Model; signal?: AbortSignal },
  reviewed?: Pick<Snapshot, "read">,
): Promise<Finding[]> {
  const now = await Promise.all(findings.map((one) => (hasFix(one) ? undefined : findingNow(one, head, reviewed))));
  const wanted = now.filter((finding) => finding !== undefined);
  if (!wanted.length) return findings;
  const policy = await loadPolicy(policyFiles);
  const standing = await standingOf({ model, store, trustModel, signal });
  const access = accessForFixes({ model, ...standing }, { signal, limits: policy.config.limits });
  if (typeof access === "string") throw new InputError(access);

  // The reviewed change may be long gone. Taken as new, its files give the same findings, but for those across files.
  const changed = files.flatMap(({ path, oldPath }) => [path, oldPath]);
  const gone = wanted.filter(({ path, scope }) => scope !== "repo" && !changed.includes(path)).map(({ path }) => path);
  const before = base.withFiles(new Map(gone.map((path) => [path, null])));
  const change = { ...(await changeBetween(before, head, [...changed, ...gone])), root };
  const rerun = run !== false && wanted.some(({ proof }) => proof);
  const options = { operator, store, build: false, run: rerun, ownOnly: true };
  await using tools = closing(await connectTools(change, policy, options));
  const fixed = await explainAndFix(wanted, { ...access, change, tools, maxGroups: wanted.length });
  return findings.map((finding, at) => (now[at] && fixed[wanted.indexOf(now[at])]) ?? finding);
}
