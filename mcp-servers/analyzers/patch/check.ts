import type { Finding } from "../../../policies/index.js";
import { flatMapAsync } from "../../../util/index.js";
import { createSymbols, Resolver, Workspace } from "../../symbols/index.js";
import { knownRules } from "../checks.js";
import { applyEdits, repairEdit } from "../edits/apply.js";
import { checkSyntax, holdsSameCode } from "../edits/syntax.js";
import { type PatchedFile, Refusal } from "../edits/types.js";
import type { CheckContext, Grounding } from "../types.js";
import { checkCalls } from "./calls.js";
import { adviceIn, refuseEvasion } from "./guards.js";
import { checkNames } from "./names.js";
import { reanalyze } from "./reanalyze.js";
import type { Patch, PatchVerdict } from "./tool.js";

export async function checkPatch(patch: Patch, context: CheckContext, grounding: Grounding): Promise<PatchVerdict> {
  const finding = [...grounding.findings, ...grounding.leads].find((each) => each.fingerprint === patch.fingerprint);
  try {
    return await accept(patch, finding, context);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ok: false, reason: error.message, replacement: "", edits: [], reanalyzed: false, checked: [] };
  }
}

/** The cheap checks come first. */
async function accept(patch: Patch, finding: Finding | undefined, context: CheckContext): Promise<PatchVerdict> {
  const path = patch.path ?? finding?.path;
  if (!path) throw new Refusal("no finding has that fingerprint");
  if (finding?.side) throw new Refusal("its finding is on lines that the change removes");
  const edits = [{ ...patch, path }, ...(patch.edits ?? [])];
  const rewrites = await Promise.all(edits.map((edit) => repairEdit(edit, context.change)));
  const files = await applyEdits(rewrites, context.change.head);
  if (!files.length) throw new Refusal("it changes nothing");

  const about = finding ? `${finding.ruleId} ${finding.title} ${finding.fix}` : (patch.about ?? "");
  const rule = finding && knownRules(context.policy).find(({ id }) => id === finding.ruleId);
  const advice = rule?.advice ?? adviceIn(about);
  for (const rewrite of rewrites) refuseEvasion(rewrite, advice, finding);
  const syntax = checkSyntax(files);
  if (!advice.comments && files.every(holdsSameCode)) throw new Refusal("it changes only spacing or comments");

  const head = context.change.head.withFiles(new Map(files.map((file) => [file.path, file.after])));
  const resolved = await checkReferences(files, about, { ...context.change, head }, context);
  const reanalyzed = await reanalyze(files, head, finding, context);
  const [first, ...others] = rewrites.map(({ path, fromLine, toLine, patched }) => {
    return { path, fromLine, toLine, replacement: patched.join("\n") };
  });
  const checked = [syntax, ...resolved, ...(reanalyzed ? ["finding gone"] : [])];
  return { ok: true, replacement: first?.replacement ?? "", edits: others, reanalyzed, checked };
}

/** Refuses an undefined name or an unfit call, and says which of the two it could rule out in every file. */
async function checkReferences(
  files: PatchedFile[],
  about: string,
  patched: CheckContext["change"],
  { change, symbols }: CheckContext,
): Promise<string[]> {
  // A bare diff hides the imports and most declarations.
  if (change.partial) return [];
  const resolvers = {
    before: new Resolver(new Workspace(change.head, symbols)),
    after: new Resolver(new Workspace(patched.head, createSymbols(patched))),
  };
  const parsed = await flatMapAsync(files, async ({ path, rewrites }) => {
    const [before, after] = [await resolvers.before.workspace.file(path), await resolvers.after.workspace.file(path)];
    return before && after ? [{ before, after, rewrites }] : [];
  });
  const names = await Promise.all(parsed.map((file) => checkNames(file, resolvers)));
  const calls = await Promise.all(parsed.map((file) => checkCalls(file, resolvers, about)));
  const areDefined = parsed.length === files.length && names.every(Boolean);
  return [...(areDefined ? ["new names defined"] : []), ...(calls.some(Boolean) ? ["calls fit"] : [])];
}
